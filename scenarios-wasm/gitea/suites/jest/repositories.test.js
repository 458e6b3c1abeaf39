const { anonymous, createName, createUser, deleteUser } = require("./api.js");

let owner;
let repository;
let path;

beforeAll(async () => {
  owner = await createUser();
  repository = await owner.api.post("/user/repos", { name: "service", description: "Billing" });
  path = `/repos/${repository.full_name}`;
});

afterAll(() => deleteUser(owner));

describe("a new repository", () => {
  test("has the requested fields", () => {
    expect(repository).toMatchObject({
      id: expect.any(Number),
      full_name: `${owner.username}/service`,
      description: "Billing",
      empty: true,
      owner: { login: owner.username },
      clone_url: expect.stringMatching(/\/service\.git$/),
      created_at: expect.toBeRecent(),
    });
  });

  test.each(["stars_count", "forks_count", "open_issues_count"])("has a %s of 0", (field) => {
    expect(repository).toHaveProperty(field, 0);
  });

  test("grants its owner everything", () => {
    expect(repository.permissions).toMatchInlineSnapshot(`
      {
        "admin": true,
        "pull": true,
        "push": true,
      }
    `);
  });

  test("is public", () => expect(anonymous.get(path)).resolves.toHaveProperty("permissions.push", false));

  test("is listed for its owner", async () => {
    expect(await owner.api.get("/user/repos")).toContainEqual(expect.objectContaining({ id: repository.id }));
  });

  test("fails an outdated snapshot", () => {
    expect(repository.description).toMatchInlineSnapshot(`"Shipping"`);
  });
});

describe("creating a repository", () => {
  test.each`
    name           | status
    ${"service"}   | ${409}
    ${""}          | ${422}
    ${"two words"} | ${422}
    ${"name.git"}  | ${422}
  `("named $name returns $status", async ({ name, status }) => {
    expect(await owner.api.send("POST", "/user/repos", { name })).toHaveStatus(status);
  });

  test("needs a token", async () => {
    await expect(anonymous.post("/user/repos", { name: createName("denied") })).rejects.toThrow(/returned 401$/);
  });

  test.todo("from a template");
  test.skip("as a mirror", () => expect(owner.api.post("/repos/migrate", {})).resolves.toBeDefined());
});

describe("settings", () => {
  afterEach(() => owner.api.patch(path, { private: false }));

  it("hide a private repository", async () => {
    await owner.api.patch(path, { private: true });
    await expect(anonymous.get(path)).rejects.toMatchObject({ status: 404 });
  });

  it("are restored between tests", async () => {
    expect(await anonymous.send("GET", path)).not.toHaveStatus(404);
  });

  it("normalize topics", async () => {
    await owner.api.put(`${path}/topics`, { topics: ["Billing", "api"] });
    const { topics } = await anonymous.get(`${path}/topics`);
    expect(new Set(topics)).toEqual(new Set(["api", "billing"]));
  });

  it("cannot be changed anonymously", async () => {
    expect.assertions(1);
    try {
      await anonymous.patch(path, { description: "changed" });
    } catch (error) {
      expect(error.status).toBe(401);
    }
  });

  it("fails when the expected error does not occur", async () => {
    expect.assertions(1);
    try {
      await owner.api.patch(path, { website: "https://example.com" });
    } catch (error) {
      expect(error.status).toBe(403);
    }
  });
});

test("counts a star", async () => {
  const send = jest.spyOn(owner.api, "send");
  await owner.api.put(`/user/starred/${repository.full_name}`);
  expect(send).toHaveBeenCalledTimes(1);
  expect(send).toHaveBeenLastCalledWith("PUT", expect.stringContaining("/starred/"), undefined);
  await expect(anonymous.get(path)).resolves.toEqual(expect.objectContaining({ stars_count: 1 }));
});

test("has no spy left from the previous test", () => {
  expect(jest.isMockFunction(owner.api.send)).toBe(false);
});
