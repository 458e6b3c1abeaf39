// Each title contains one row of outcomes, so the runners agree on the titles only if they agree on every outcome.

import assert from "node:assert";
import { test } from "node:test";
import { computeMatrix } from "../values.cjs";

const MATRICES = {
  equal: computeMatrix(assert.equal),
  deepEqual: computeMatrix(assert.deepEqual),
  deepStrictEqual: computeMatrix(assert.deepStrictEqual),
  partialDeepStrictEqual: computeMatrix(assert.partialDeepStrictEqual),
  throws: computeMatrix((thrown, expected) => assert.throws(() => { throw thrown; }, expected)),
};

for (const [name, rows] of Object.entries(MATRICES)) {
  rows.forEach((row, index) => test(`${name} ${index} ${row}`, () => assert.match(row, /^[01]+$/)));
}
