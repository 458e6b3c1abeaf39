// A test file gets the behaviour of Node.js. A scenario gets further guards where that behaviour could hide a mistake.

import tests from "tapgate:scenario/tests@0.1.1";

/** @type {boolean | undefined} */
let hasTestFiles;

export function isTestFile() {
  return hasTestFiles ??= tests.listFiles().length > 0;
}
