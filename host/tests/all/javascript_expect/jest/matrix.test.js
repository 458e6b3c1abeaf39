// Each title contains one row of outcomes, so the runners agree on the titles only if they agree on every outcome.

const { computeMatrix } = require("../values.cjs");

const hasSymbolKey = (value) => Object.getOwnPropertySymbols(Object(value)).length > 0;
const isCollection = (value) => value instanceof Set || value instanceof Map;

const MATRICES = {
  toEqual: computeMatrix((received, expected) => expect(received).toEqual(expected)),
  toStrictEqual: computeMatrix((received, expected) => expect(received).toStrictEqual(expected)),
  // Jest 29 ignores a symbol key of the expected value, and matches any value with an expected Map or Set.
  toMatchObject: computeMatrix(
    (received, expected) => expect(received).toMatchObject(expected),
    (_received, expected) => !hasSymbolKey(expected) && !isCollection(expected),
  ),
  toHaveProperty: computeMatrix((received, expected) => expect(received).toHaveProperty("x", expected)),
  "not.toBeLessThan": computeMatrix((received, expected) => expect(received).not.toBeLessThan(expected)),
};

for (const [name, rows] of Object.entries(MATRICES)) {
  rows.forEach((row, index) => test(`${name} ${index} ${row}`, () => expect(row).toMatch(/^[01]+$/)));
}
