import assert from "node:assert";
import test from "node:test";
import compiled from "./compiled.cjs";

await test("passes by importing compiled CommonJS", () => assert.strictEqual(compiled.default, "tea"));
setTimeout(() => test("fails with declared in a timer", () => assert.fail("declared in a timer")), 5);

test("passes by recognizing async functions", () => {
  async function declared({ id }) {}
  const object = {
    async method(id) {
      return this[id];
    },
    async destructuring({ id }) {},
    forwarding() {
      return declared.apply(this, arguments);
    },
    factory() {
      return async () => {};
    },
  };
  const functions = [declared, async () => {}, async (id) => id, ...Object.values(object), () => {}, class {}];
  const expected = [...Array(5).fill("AsyncFunction"), ...Array(4).fill("Function")];
  assert.deepStrictEqual(functions.map((value) => value.constructor.name), expected);
  assert.deepStrictEqual(functions.map((value) => Object.prototype.toString.call(value).slice(8, -1)), expected);
});
