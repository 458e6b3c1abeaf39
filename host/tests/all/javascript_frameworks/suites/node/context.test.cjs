const assert = require("node:assert");
const test = require("node:test");

test("passes by its plan", async (t) => {
  t.plan(3);
  t.assert.ok(true);
  t.assert.strictEqual(1, 1);
  await t.test("child", (t) => t.assert.ok(true));
});
test("fails with planned 2", (t) => {
  t.plan(2);
  t.assert.ok(true);
});
test("fails by an option with planned 3", { plan: 3 }, (t) => t.assert.ok(true));
test("fails with grandchild", async (t) => {
  await t.test("child", (t) => t.test("grandchild", () => assert.strictEqual(1, 2)));
  await t.test("sibling", () => assert.ok(true));
});
test("fails with unawaited child", (t) => {
  t.test("unawaited child", () => new Promise((_, reject) => setTimeout(reject, 5, new Error("late"))));
  assert.ok(true);
});
test("passes around subtest hooks", async (t) => {
  const events = [];
  t.before(() => events.push("before"));
  t.beforeEach(() => events.push("beforeEach"));
  t.afterEach(() => events.push("afterEach"));
  await t.test("first", () => events.push("first"));
  await t.test("omitted", { skip: true }, () => events.push("omitted"));
  await test("second", () => events.push("second"));
  assert.deepStrictEqual(events.join(), "before,beforeEach,first,afterEach,beforeEach,second,afterEach");
});
test("passes despite a todo subtest", async (t) => {
  await t.test("unfinished", { todo: true }, () => assert.fail("unfinished"));
  assert.ok(true);
});
test("passes by calling done", (_, done) => setTimeout(() => done(assert.ok(true)), 1));
test("fails with passed to done", (_, done) => done(new Error("passed to done")));
test("fails with also returns a promise", async (_, done) => done(assert.ok(true)));
test("fails with thrown by a timer", (_, done) => setTimeout(() => done(assert.fail("thrown by a timer")), 1));

let timedOutSignal;
test("fails with timed out after 20 ms", { timeout: 20 }, (t) => {
  timedOutSignal = t.signal;
  return new Promise((resolve) => setTimeout(resolve, 300));
});
test("passes after the signal was aborted", () => assert.ok(timedOutSignal.aborted));

const service = { getName: () => "real" };
test("passes by mocking a method", (t) => {
  t.mock.method(service, "getName", () => "mock");
  t.diagnostic("mocked");
  assert.strictEqual(service.getName(), "mock");
});
test("passes after the mock was restored", () => assert.strictEqual(service.getName(), "real"));
test("passes by waiting for a condition", async (t) => {
  let count = 0;
  await t.waitFor(() => assert.ok(++count > 2), { interval: 1 });
  assert.strictEqual(count, 3);
});

test("skips by an option", { skip: "not today" }, () => assert.fail());
test.skip("skips by a modifier", () => assert.fail());
test("skips by the context", (t) => t.skip());
test.todo("skips as a failing todo", () => assert.fail());
test("skips as a todo of the context", (t) => t.todo());
test.only("passes beside the tests without only", () => assert.ok(true));
