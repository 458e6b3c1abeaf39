// The `expect` function of Jest and of Vitest, with its static members.

import { recordUnsupported } from "../failure.js";
import { AssertionError, createAssertionError } from "./assertion-error.js";
import { AsymmetricMatcher, createAnyMatcher, createAnythingMatcher, createInvertibleMatchers } from "./asymmetric.js";
import { chaiAssert } from "./chai/assert.js";
import { createCustomAsymmetricMatcher, getMatcherState } from "./custom-matchers.js";
import { createExpectation, defineExpectationMembers } from "./expectation.js";
import { customMatchers, customState, customTesters, snapshotSerializers } from "./extensions.js";
import { requireArgument } from "./matchers/support.js";
import { VITEST_VALUE_MATCHERS } from "./matchers/values.js";
import { parsePollOptions } from "./polling.js";
import { beginExpectCall, getTestState } from "./state.js";

export { chaiAssert };
export { assertType, expectTypeOf } from "./type-assertions.js";

/** @typedef {import("./equality.js").Flavor} Flavor */

/** @type {Map<Flavor, any>} */
const expectFunctions = new Map();

/** @type {(flavor: Flavor, path: string, received: unknown, options: Partial<import("./assertion.js").Chain>) => any} */
function beginChain(flavor, path, received, options) {
  if (flavor === "vitest") getTestState().expectCount++;
  const call = beginExpectCall();
  return createExpectation({ flavor, path, received, call, isNot: false, promise: "", flags: {}, ...options });
}

/** @type {(flavor: Flavor, expect: any, name: string) => void} */
function defineCustomAsymmetricMatcher(flavor, expect, name) {
  expect[name] = (/** @type {unknown[]} */ ...args) => createCustomAsymmetricMatcher(name, flavor, false, args);
  expect.not[name] = (/** @type {unknown[]} */ ...args) => createCustomAsymmetricMatcher(name, flavor, true, args);
}

/** @type {Record<string, (...args: any[]) => unknown>} */
const COMMON_MEMBERS = {
  any: createAnyMatcher,
  anything: createAnythingMatcher,
  getState: getMatcherState,
  setState(values) {
    for (const [key, value] of Object.entries(values)) {
      if (key in getMatcherState() && !customState.has(key)) {
        throw recordUnsupported(`expect.setState({ ${key} }) is not supported`);
      }
      customState.set(key, value);
    }
  },
  assertions(count) {
    requireArgument(Number.isSafeInteger(count) && count >= 0, "the argument of expect.assertions", "a count", count);
    getTestState().requiredCount = { count, origin: new Error() };
  },
  hasAssertions(argument) {
    requireArgument(argument === undefined, "the argument of expect.hasAssertions", "omitted", argument);
    getTestState().requiredAny = new Error();
  },
  extend(matchers) {
    for (const [name, matcher] of Object.entries(matchers)) {
      requireArgument(typeof matcher === "function", `the matcher ${name} of expect.extend`, "a function", matcher);
      customMatchers.set(name, matcher);
      for (const [flavor, expect] of expectFunctions) defineCustomAsymmetricMatcher(flavor, expect, name);
    }
  },
  addEqualityTesters(testers) {
    requireArgument(Array.isArray(testers), "the argument of expect.addEqualityTesters", "an array", testers);
    customTesters.push(...testers);
  },
  addSnapshotSerializer: (serializer) => void snapshotSerializers.push(serializer),
};

/** @type {(isNot: boolean) => Record<string, (...args: unknown[]) => AsymmetricMatcher>} */
const createVitestAsymmetricMatchers = (isNot) =>
  Object.fromEntries(
    ["toSatisfy", "toBeOneOf"].map((name) => [name, (...args) =>
      new AsymmetricMatcher(isNot ? `not.${name}` : name, args[0], (received) => {
        const result = VITEST_VALUE_MATCHERS[name](
          { flavor: "vitest", isNot, promise: "", flags: {} },
          received,
          ...args,
        );
        return result.pass !== isNot;
      })]
    ),
  );

/** @type {Record<string, (...args: any[]) => unknown>} */
const VITEST_MEMBERS = {
  soft: (received, message) => beginChain("vitest", "expect.soft(received)", received, { message, isSoft: true }),
  poll(callback, options) {
    requireArgument(typeof callback === "function", "the first argument of expect.poll", "a function", callback);
    const poll = parsePollOptions("expect.poll", options, ["message"]);
    return beginChain("vitest", "expect.poll(callback)", callback, { message: options?.message, poll });
  },
  unreachable(message) {
    throw createAssertionError({ summary: `expected ${message ? `"${message}" ` : ""}not to be reached` });
  },
  fail: (...args) => chaiAssert.fail(...args),
};

/**
 * @param {Flavor} flavor
 * @returns {any}
 */
export function createExpect(flavor) {
  if (expectFunctions.has(flavor)) return expectFunctions.get(flavor);
  defineExpectationMembers(flavor);
  /** @type {(received: unknown, ...rest: any[]) => unknown} */
  const expect = (received, ...rest) => {
    if (flavor === "jest" && rest.length > 0) throw new TypeError("Jest's expect takes at most one argument");
    return beginChain(flavor, "expect(received)", received, { message: rest[0] });
  };
  const not = createInvertibleMatchers(flavor, true);
  Object.assign(expect, COMMON_MEMBERS, createInvertibleMatchers(flavor, false), { not });
  if (flavor === "vitest") {
    Object.assign(expect, VITEST_MEMBERS, createVitestAsymmetricMatchers(false), { assert: chaiAssert });
    Object.assign(not, createVitestAsymmetricMatchers(true));
  }
  for (const name of customMatchers.keys()) defineCustomAsymmetricMatcher(flavor, expect, name);
  expectFunctions.set(flavor, expect);
  return expect;
}

/** The `chai` export of Vitest. */
export const chai = {
  assert: chaiAssert,
  AssertionError,
  get expect() {
    return createExpect("vitest");
  },
  use() {
    throw recordUnsupported("chai.use is not supported; add matchers with expect.extend");
  },
  should() {
    throw recordUnsupported("chai.should is not supported; use expect(value).to");
  },
};
