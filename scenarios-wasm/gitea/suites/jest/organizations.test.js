const { admin, anonymous, createName, createUser, deleteUser } = require("./api.js");

describe("an organization", () => {
  const name = createName("org");
  let owner;
  let member;

  beforeAll(async () => {
    [owner, member] = await Promise.all([createUser(), createUser()]);
    await owner.api.post("/orgs", { username: name, full_name: "Société Exemple" });
  });

  afterAll(async () => {
    await admin.delete(`/orgs/${name}`);
    await deleteUser(owner);
    await deleteUser(member);
  });

  it("is public by default", async () => {
    await expect(anonymous.get(`/orgs/${name}`)).resolves.toMatchObject({
      full_name: "Société Exemple",
      visibility: "public",
    });
  });

  it("starts with a team of owners", async () => {
    const teams = await owner.api.get(`/orgs/${name}/teams`);
    expect(teams).toHaveLength(1);
    expect(teams).toHaveProperty("[0].name", "Owners");
  });

  it("cannot be deleted by another user", (done) => {
    member.api.send("DELETE", `/orgs/${name}`).then((response) => {
      expect(response).toHaveStatus(403);
      done();
    }).catch(done);
  });

  describe.each(["read", "write"])("with a team that may %s", (permission) => {
    let team;

    beforeEach(async () => {
      team = await owner.api.post(`/orgs/${name}/teams`, {
        name: "developers",
        units_map: { "repo.code": permission },
      });
    });

    afterEach(() => owner.api.delete(`/teams/${team.id}`));

    it("stores the permission", () => {
      expect(team.units_map).toHaveProperty(["repo.code"], permission);
    });

    it("has no members at first", () => expect(owner.api.get(`/teams/${team.id}/members`)).resolves.toStrictEqual([]));

    it("makes a team member a member of the organization", async () => {
      await owner.api.put(`/teams/${team.id}/members/${member.username}`);
      const members = await owner.api.get(`/orgs/${name}/members`);
      expect(members.map(({ login }) => login)).toEqual(expect.arrayContaining([owner.username, member.username]));
    });
  });

  describe("labels", () => {
    it.each([
      ["#ff0000", "ff0000"],
      ["00AA00", "00aa00"],
      ["#00f", "0000ff"],
    ])("store the color %s as %s", async (color, expected) => {
      const label = await owner.api.post(`/orgs/${name}/labels`, { name: createName("label"), color });
      expect(label.color).toBe(expected);
      expect(label.id).toBeGreaterThan(0);
    });

    it("reject an invalid color", async () => {
      const response = await owner.api.send("POST", `/orgs/${name}/labels`, { name: "invalid", color: "red" });
      expect(response).toHaveStatus(422);
      expect(response.headers.get("content-type")).toContain("application/json");
    });

    it("fails on a field that the response lacks", async () => {
      const label = await owner.api.post(`/orgs/${name}/labels`, { name: "priority", color: "#123456" });
      expect(label).toStrictEqual({ ...label, weight: undefined });
    });
  });

  describe.skip("webhooks", () => {
    it("are listed", () => expect(owner.api.get(`/orgs/${name}/hooks`)).resolves.toEqual([]));
  });

  it("fails in a custom matcher", async () => {
    expect(await anonymous.send("GET", `/orgs/${name}/teams`)).toHaveStatus(200);
  });
});
