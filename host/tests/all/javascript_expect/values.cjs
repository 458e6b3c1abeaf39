// The operands of the comparison matrices. Each is a function, so that no two operands are identical.

class Point {
  x = 1;
}

function createCycle(x) {
  const value = { x };
  value.self = value;
  return value;
}

const KEY = Symbol("key");

const VALUES = [
  () => undefined, () => null, () => 0, () => -0, () => 1, () => NaN, () => 1n, () => "1", () => "x",
  () => [], () => [1], () => [1, 2], () => [2, 1], () => [1, , 2], () => [1, undefined, 2], () => [{ x: 1 }],
  () => ({}), () => ({ x: 1 }), () => ({ x: "1" }), () => ({ x: 1, y: undefined }), () => ({ x: 1, y: 2 }),
  () => ({ x: { y: 1 } }), () => ({ x: { y: 1, z: 2 } }), () => ({ x: 1, [KEY]: 1 }), () => new Point(),
  () => new Date(0), () => new Date(1), () => /x/, () => /x/g,
  () => new Error("x"), () => new Error("y"), () => new TypeError("x"),
  () => new Set([1, 2]), () => new Set([2, 1]), () => new Set([{ x: 1 }]), () => new Set([{ x: 2 }]),
  () => new Map([["x", 1]]), () => new Map([["x", 2]]), () => new Uint8Array([1]), () => new Uint8Array([2]),
  () => createCycle(1), () => createCycle(2),
];

/** Returns a 1 or a 0 for each pair of operands, by whether `assertion` passes. A row has one received value. */
exports.computeMatrix = (assertion, isCompared = () => true) =>
  VALUES.map((createReceived) =>
    VALUES.filter((createExpected) => isCompared(createReceived(), createExpected())).map((createExpected) => {
      try {
        assertion(createReceived(), createExpected());
        return 1;
      } catch {
        return 0;
      }
    }).join("")
  );
