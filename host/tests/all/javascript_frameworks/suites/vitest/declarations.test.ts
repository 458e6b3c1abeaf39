import { describe, expect, it, test, vi } from "vitest";

test.each([[1, 2]])("passes row %$ of %i and %s", (left, right) => expect(left + right).toBe(3));
test.for([[1, 2]])("passes for $0 and $1", ([left, right], { task }) => {
  expect([left, right, task.name]).toEqual([1, 2, "passes for 1 and 2"]);
});
test.each([{ size: { grams: 5 } }])("passes for $size.grams grams", (_, context) => expect(context).toBeUndefined());

test.skipIf(true)("skips by skipIf", () => expect(1).toBe(2));
test.runIf(true)("passes by runIf", () => expect(1).toBe(1));
test("skips by an option", { skip: true }, () => expect(1).toBe(2));
test("skips without a body");
test("skips by the context", ({ skip }) => {
  skip(false);
  skip("not today");
  expect(1).toBe(2);
});
describe.todo("skips as a group without a body");
it.concurrent.fails("passes by failing", async () => expect(1).toBe(2));
test.fails("fails with expected to fail", () => expect(1).toBe(1));

let attemptCount = 0;
describe("options of a group", { retry: 2, timeout: 20 }, () => {
  test("passes on the third attempt", () => expect(++attemptCount).toBe(3));
  test("fails with timed out after 20 ms", () => new Promise(() => {}));
});
let repeatCount = 0;
test("fails with third repeat", { repeats: 3 }, () => expect(++repeatCount, "third repeat").toBeLessThan(3));
test("fails with no assertion and no host call", () => {});
test("fails with never ran", function* () {});
test("fails with can only be called while", () => {
  expect(() => test("nested", () => {})).toThrow();
});
test("fails with vi.doMock", () => {
  expect(() => vi.doMock("./other.ts")).toThrow();
});
test("fails with node:child_process.execSync", async () => {
  const { execSync } = await import("node:child_process");
  expect(() => execSync("true")).toThrow();
});
