// The `jest` and `vi` objects. The modules under testing/ add the members that configure a test file.

import { requireArgument } from "../expect/matchers/support.js";
import { parsePollOptions, startPoll } from "../expect/polling.js";
import { trackAsyncAssertion } from "../expect/state.js";
import { isMockFunction } from "../expect/values.js";
import { createTimerFunctions } from "./fake-timers.js";
import { createMockFunction, mockFunctions } from "./function.js";
import {
  createSpy,
  environmentStubs,
  globalStubs,
  replaceProperty,
  spies,
  stubEnvironmentVariable,
  stubGlobal,
} from "./spies.js";
import { createUnsupportedMembers } from "./unsupported.js";

export { createMockTracker } from "./tracker.js";

/** @typedef {import("../expect/equality.js").Flavor} Flavor */
/** @typedef {Record<string, (...args: any[]) => unknown>} Functions */

/** @type {(name: string, needsTruthyResult: boolean) => Functions[string]} */
const createWaitFunction = (name, needsTruthyResult) => (callback, options) => {
  requireArgument(typeof callback === "function", `the first argument of ${name}`, "a function", callback);
  const settings = parsePollOptions(name, typeof options === "number" ? { timeout: options } : options);
  const request = { ...settings, name, origin: new Error(), attempt: () => callback(), needsTruthyResult };
  return trackAsyncAssertion(`${name}()`, request.origin, (resolve, reject) => startPoll(request, resolve, reject));
};

/**
 * @param {Flavor} flavor
 * @param {Functions} chainedFunctions Each of them returns the namespace.
 * @param {Functions} otherFunctions
 */
function createNamespace(flavor, chainedFunctions, otherFunctions) {
  /** @type {Record<string, any>} */
  const namespace = {
    ...createUnsupportedMembers(flavor === "jest" ? "jest" : "vi"),
    ...createTimerFunctions(flavor, () => namespace),
    ...otherFunctions,
    isMockFunction,
    fn: (/** @type {any} */ implementation) =>
      createMockFunction(flavor, { implementation: implementation ?? undefined }),
    spyOn: createSpy.bind(undefined, flavor),
    mocked: (/** @type {unknown} */ value) => value,
  };
  /** @type {Functions} */
  const actions = {
    clearAllMocks: () => mockFunctions.forEach((mock) => mock.mockClear()),
    resetAllMocks: () => mockFunctions.forEach((mock) => mock.mockReset()),
    restoreAllMocks: () => spies.restoreAll(),
    ...chainedFunctions,
  };
  for (const [name, action] of Object.entries(actions)) {
    namespace[name] = (/** @type {unknown[]} */ ...args) => {
      action(...args);
      return namespace;
    };
  }
  return namespace;
}

export const jest = createNamespace("jest", {}, { replaceProperty, isEnvironmentTornDown: () => false });

export const vi = createNamespace("vitest", {
  stubGlobal,
  stubEnv: stubEnvironmentVariable,
  unstubAllGlobals: () => globalStubs.restoreAll(),
  unstubAllEnvs: () => environmentStubs.restoreAll(),
}, {
  waitFor: createWaitFunction("vi.waitFor", false),
  waitUntil: createWaitFunction("vi.waitUntil", true),
  defineHelper: (helper) => helper,
});
