import test from "node:test";

test("fails with declared after its parent had ended", (t) => {
  setTimeout(() => t.test("late", () => new Promise(() => {})), 1);
  t.assert.ok(true);
});
