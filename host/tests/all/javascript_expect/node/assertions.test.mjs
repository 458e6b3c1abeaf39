// Each function is one test. Many fail, and must fail under both runners.

import assert, { AssertionError, strict } from "node:assert";
import { test } from "node:test";
import timers from "node:timers/promises";

const createThrower = (value) => () => {
  throw value;
};

const TESTS = [
  () => assert(1),
  () => assert.ok(),
  () => assert.equal(1, "1"),
  () => strict.equal(1, "1"),
  () => assert.strictEqual(undefined),
  () => assert.notDeepStrictEqual([1], [1]),
  () => assert.deepStrictEqual(new URL("http://a.test/"), new URL("http://b.test/")),
  () => assert.deepStrictEqual(Buffer.from([1]), new Uint8Array([1])),
  () => new assert.Assert({ skipPrototype: true }).deepEqual(new (class { x = 1; })(), { x: 1 }),
  () => assert.doesNotMatch(1, /x/),
  () => assert.ifError(null),
  () => assert.ifError(0),
  () => assert.throws(() => {}),
  () => assert.throws(createThrower(new Error("x")), "x"),
  () => assert.throws(createThrower(new Error("x")), TypeError),
  () => assert.throws(createThrower(new Error("x")), () => 1),
  () => assert.throws(createThrower(new Error("xyz")), { name: "Error", message: /y/ }),
  () => assert.doesNotThrow(createThrower(new Error("x")), TypeError),
  () => assert.throws(() => strict.equal(1, 2), { code: "ERR_ASSERTION", actual: 1, expected: 2, operator: "strictEqual", generatedMessage: true }),
  () => assert.throws(() => assert.equal(1, 2, "%d items", 3), { message: "3 items", generatedMessage: false }),
  () => assert.throws(() => assert.ok(false, new RangeError()), RangeError),
  () => assert.throws(() => assert.fail(), AssertionError),
  () => assert.rejects(Promise.reject(new TypeError()), TypeError),
  () => assert.rejects(async () => {}),
  () => assert.rejects(createThrower(new Error())),
  () => assert.doesNotReject(async () => {}),
  () => assert.doesNotReject(() => 1),

  (t) => {
    const mock = t.mock.fn(() => "original", () => "mocked", { times: 2 });
    mock.mock.mockImplementationOnce(() => "once", 1);
    strict.deepEqual([mock(7), mock(), mock()], ["mocked", "once", "original"]);
    assert.partialDeepStrictEqual(mock.mock.calls[0], { arguments: [7], result: "mocked", error: undefined });
  },
  (t) => {
    const object = { value: 1, getValue() { return this.value; }, get double() { return this.value * 2; } };
    t.mock.method(object, "getValue");
    t.mock.getter(object, "double", () => 0);
    const property = t.mock.property(object, "value", 5);
    strict.deepEqual([object.getValue(), object.double, object.getValue.mock.callCount(), property.mock.accessCount()], [5, 0, 1, 1]);
    t.mock.restoreAll();
    strict.deepEqual([object.getValue(), object.double], [1, 2]);
  },
  (t) => assert.ok(t.mock.method({}, "missing")),
  (t) => {
    t.mock.timers.enable({ apis: ["setTimeout", "Date"], now: 100 });
    const callback = t.mock.fn();
    setTimeout(callback, 50);
    t.mock.timers.tick(49);
    strict.equal(callback.mock.callCount(), 0);
    t.mock.timers.runAll();
    strict.deepEqual([callback.mock.callCount(), Date.now()], [1, 150]);
  },
  async (t) => {
    t.mock.timers.enable({ apis: ["setTimeout"] });
    const promise = timers.setTimeout(3_600_000, "value");
    t.mock.timers.tick(3_600_000);
    strict.equal(await promise, "value");
  },
  (t) => assert.ok(t.mock.timers.tick(1) ?? true),
];

TESTS.forEach((body, index) => test(`assertion test ${index}`, (t) => body(t)));
