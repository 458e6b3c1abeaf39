const { anonymous } = require("./api.js");

describe.each([
  { path: "/gitignore/templates", expected: "Node" },
  { path: "/label/templates", expected: "Default" },
])("$path", ({ path, expected }) => {
  test(`lists ${expected}`, () => expect(anonymous.get(path)).resolves.toContain(expected));

  test("has no template of an unknown name", async () => {
    await expect(anonymous.get(`${path}/unknown`)).rejects.toHaveProperty("status", 404);
  });
});

test("a license has its text", async () => {
  const license = await anonymous.get("/licenses/MIT");
  expect(license.body).toMatch("Permission is hereby granted");
  expect(license).not.toHaveProperty("message");
});

test.concurrent.each(["api", "attachment", "repository", "ui"])("the %s settings are public", async (section) => {
  const response = await anonymous.send("GET", `/settings/${section}`);
  expect(response).toHaveStatus(200);
  expect(Object.keys(response.data)).not.toHaveLength(0);
});

test("a page is smaller than the largest response", async () => {
  const settings = await anonymous.get("/settings/api");
  expect(settings.default_paging_num).toBeLessThanOrEqual(settings.max_response_items);
});

test.failing("the version has a build date", async () => {
  expect(await anonymous.get("/version")).toHaveProperty("date");
});

test("fails when a rejected request is expected to resolve", async () => {
  await expect(anonymous.get("/licenses/unknown")).resolves.toBeDefined();
});

test("fails on a TypeError", async () => {
  const { release } = await anonymous.get("/version");
  expect(release.major).toBe(1);
});
