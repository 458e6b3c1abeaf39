const { expect, jest: jestObject, test } = require("@jest/globals");

test.each([[1, 2, 3], [2, 2, 4]])("passes row %# of %i + %d = %s, 100%%", (left, right, sum) => {
  expect(left + right).toBe(sum);
});
test.each([{ name: "tea", size: { grams: 5 } }])("passes for $name of $size.grams in $size, row $#", ({ name }) => {
  expect(name).toBe("tea");
});
test.each(["a", { b: [1] }, [1, "c"], null])("passes for the value %p", (value) => expect(value).toBeDefined());
test.each([[{ a: 1 }]])("passes for %j and a spare %s", (value, done) => done(expect(value.a).toBe(1)));
test.each`
  word     | length
  ${"tea"} | ${3}
  ${""}    | ${0}
`("passes for a template of $length", ({ word, length }) => expect(word).toHaveLength(length));
describe.each(["x"])("group %s", (name) => {
  it("passes in a group of a table", () => expect(name).toBe("x"));
});

test("fails with passed to done", (done) => done(new Error("passed to done")));
test("fails with thrown by a timer", (done) => void setTimeout(() => done(expect(1).toBe("thrown by a timer")), 1));
test("fails with also returns a promise", async (done) => done(expect(1).toBe(1)));
test("fails with only a promise or undefined", () => expect(1).toBe(1) ?? 1);
test("fails with timed out after 20 ms", () => new Promise(() => {}), 20);
test("fails with expect.assertions(2)", () => {
  expect.assertions(2);
  expect(1).toBe(1);
});
test.failing("passes by failing", () => expect(1).toBe(2));
test.failing("fails with expected to fail", () => expect(1).toBe(1));
test.concurrent("passes concurrently", async () => expect(1).toBe(1));

xit("skips by xit", () => expect(1).toBe(2));
test.skip.each([1])("skips row %i", () => expect(1).toBe(2));
test.todo("skips as a todo");
xdescribe("skipped group", () => {
  beforeAll(() => expect(1).toBe(2));
  test("skips in a skipped group", () => expect(1).toBe(2));
});

test("passes by reloading a module", () => {
  const first = require("./counter.js");
  jestObject.isolateModules(() => expect(require("./counter.js")).not.toBe(first));
  expect(jestObject.requireActual("./counter.js")).toBe(first);
  jestObject.resetModules();
  expect(require("./counter.js")).not.toBe(first);
});
