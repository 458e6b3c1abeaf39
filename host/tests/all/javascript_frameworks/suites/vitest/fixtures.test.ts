import { expect, test as base } from "vitest";

const events: string[] = [];
async function createUser({ database }, use) {
  events.push("user");
  await use(`ann in ${database}`);
  events.push("user teardown");
}
const test = base.extend({
  host: "local",
  database: [async ({}, use) => {
    events.push("database");
    await use("shop");
  }, { scope: "file" }],
  user: createUser,
  async audit({ task }, use) {
    await use(task.name);
    throw new Error("no teardown");
  },
  idle: async ({}, _use) => {},
  left: ({ right }, use) => use(right),
  right: ({ left }, use) => use(left),
});

test("passes by using a fixture", async ({ user, host: renamedHost }) => {
  expect([user, renamedHost]).toEqual(["ann in shop", "local"]);
});
test.for([1])("passes by using a fixture in row %i", async (_, { user }) => expect(user).toBe("ann in shop"));
test("passes without the fixtures that it does not name", () => {
  expect(events).toEqual(["database", "user", "user teardown", "user", "user teardown"]);
});
test.extend({ user: ({ user }, use) => use(`${user}!`) })("passes by overriding a fixture", ({ user }) => {
  expect(user).toBe("ann in shop!");
});
test.extend({ marker: [({}, use) => use(events.push("automatic")), { auto: true }] })("passes automatically", () => {
  expect(events.at(-1)).toBe("automatic");
});
test.extend("url", ({ host }) => `http://${host}`)("passes by a returned value", ({ url }) => {
  expect(url).toBe("http://local");
});
test("fails with no teardown", ({ audit }) => expect(audit).toBe("fails with no teardown"));
test("fails with without calling `use`", ({ idle }) => expect(idle).toBeUndefined());
test("fails with left -> right -> left", ({ left }) => expect(left).toBeUndefined());
test("fails with must destructure", (context) => expect(context.user).toBeUndefined());
