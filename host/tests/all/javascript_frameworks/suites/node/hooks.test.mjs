import assert from "node:assert/strict";
import { after, afterEach, before, beforeEach, describe, it, suite, test } from "node:test";

const events = [];
describe("outer", () => {
  before(() => events.push("before"));
  after(() => events.push("after 1"));
  after(() => events.push("after 2"));
  beforeEach((t) => events.push(`beforeEach ${t.name.split(" ")[0]}`));
  afterEach(() => events.push("afterEach 1"));
  afterEach(() => events.push("afterEach 2"));
  suite("inner", async () => {
    await null;
    beforeEach((_, done) => setTimeout(() => done(void events.push("inner beforeEach")), 1));
    afterEach(() => events.push("inner afterEach"));
    it("passes in a nested group", (t) => {
      t.after(() => events.push("t.after"));
      assert.equal(t.fullName, "outer > inner > passes in a nested group");
    });
  });
});
test("passes after the hooks have run in order", () => {
  assert.deepEqual(events, [
    ...["before", "beforeEach passes", "inner beforeEach", "inner afterEach", "afterEach 1", "afterEach 2"],
    ...["t.after", "after 1", "after 2"],
  ]);
});

describe("failed before", () => {
  before(() => assert.fail("no database"));
  it("fails first with no database", () => assert.ok(true));
  it("fails second with no database", () => assert.ok(true));
});
describe("failed beforeEach", () => {
  beforeEach(() => Promise.reject(new Error("no user")));
  it("fails with no user", () => assert.ok(true));
});
test("fails with no cleanup", (t) => {
  t.after(() => assert.fail("no cleanup"));
  assert.ok(true);
});
