// The behaviour in which the test frameworks differ.

/**
 * @typedef {object} Flavor
 * @property {"tapgate" | "vitest" | "jest" | "node"} name
 * @property {number} testTimeout The default, in milliseconds.
 * @property {number} hookTimeout The default, in milliseconds.
 * @property {boolean} passesContext A test or a hook receives a context as its first argument.
 * @property {boolean} supportsDone A function with one more parameter receives a `done` callback.
 * @property {boolean} defersSuiteBody The body of a `describe` runs after the code that contains it.
 * @property {boolean} rejectsResults A test may return only a promise, and a `describe` not even that.
 * @property {boolean} reversesAfterHooks The `after` hooks of one group run in the reverse order of their declaration.
 * @property {boolean} runsReturnedCleanup A function that a `before` hook returns is a teardown.
 * @property {boolean} continuesFailedSetup After a failed `beforeAll`, the other `beforeAll` hooks still run.
 * @property {boolean} countsTeardownAssertions `expect.assertions` includes the assertions of `afterEach`.
 * @property {boolean} appliesOnly `only` skips the other tests of the file.
 * @property {boolean} runsTodo The body of a `todo` test runs, and its failure is ignored.
 * @property {Record<string, string>} environment The variables that the framework sets, unless the row does.
 */

/** @type {Flavor} */
const vitest = {
  name: "vitest",
  testTimeout: 5_000,
  hookTimeout: 10_000,
  passesContext: true,
  supportsDone: false,
  defersSuiteBody: true,
  rejectsResults: false,
  reversesAfterHooks: true,
  runsReturnedCleanup: true,
  continuesFailedSetup: false,
  countsTeardownAssertions: false,
  appliesOnly: true,
  runsTodo: false,
  environment: { NODE_ENV: "test", MODE: "test", TEST: "true", VITEST: "true", VITEST_WORKER_ID: "1" },
};

/** @type {Flavor} */
const jest = {
  name: "jest",
  testTimeout: 5_000,
  hookTimeout: 5_000,
  passesContext: false,
  supportsDone: true,
  defersSuiteBody: false,
  rejectsResults: true,
  reversesAfterHooks: false,
  runsReturnedCleanup: false,
  continuesFailedSetup: true,
  countsTeardownAssertions: true,
  appliesOnly: true,
  runsTodo: false,
  environment: { NODE_ENV: "test", JEST_WORKER_ID: "1" },
};

/** @type {Flavor} */
const node = {
  name: "node",
  testTimeout: Infinity,
  hookTimeout: Infinity,
  passesContext: true,
  supportsDone: true,
  defersSuiteBody: false,
  rejectsResults: false,
  reversesAfterHooks: false,
  runsReturnedCleanup: false,
  continuesFailedSetup: false,
  countsTeardownAssertions: false,
  appliesOnly: false,
  runsTodo: true,
  environment: {},
};

/** @type {Flavor} */
const tapgate = { ...vitest, name: "tapgate", testTimeout: Infinity, hookTimeout: Infinity, environment: {} };

export const FLAVORS = { jest, node, tapgate, vitest };
