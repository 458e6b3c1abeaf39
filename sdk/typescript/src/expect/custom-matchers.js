// Runs the matchers of `expect.extend`, and provides their `this`.

import { isThenable } from "../conversions.js";
import { recordUnsupported } from "../failure.js";
import { AsymmetricMatcher } from "./asymmetric.js";
import { EQUALS, RULE_TESTERS } from "./equality.js";
import { customMatchers, customState, customTesters } from "./extensions.js";
import { formatValue } from "./format.js";
import { requireArgument, requireExpected, requireReceived } from "./matchers/support.js";
import { getTestState } from "./state.js";

/** @typedef {import("./matchers/support.js").MatcherContext} MatcherContext */

/** Reports have no colors of their own, so each color function returns its text. */
const keepText = (/** @type {unknown} */ text) => String(text);

/** @type {(expected: unknown, received: unknown, expectedLabel?: string, receivedLabel?: string) => string} */
const printBothValues = (expected, received, expectedLabel = "Expected", receivedLabel = "Received") =>
  `${expectedLabel}: ${formatValue(expected)}\n${receivedLabel}: ${formatValue(received)}`;

/** @type {(value: unknown) => boolean} */
const isNumeric = (value) => typeof value === "number" || typeof value === "bigint";

/** @type {Record<string, (...args: any[]) => unknown>} */
const MATCHER_UTILS = {
  EXPECTED_COLOR: keepText,
  RECEIVED_COLOR: keepText,
  INVERTED_COLOR: keepText,
  BOLD_WEIGHT: keepText,
  DIM_COLOR: keepText,
  highlightTrailingWhitespace: keepText,
  stringify: formatValue,
  printExpected: formatValue,
  printReceived: formatValue,
  printDiffOrStringify: printBothValues,
  diff: (expected, received) => printBothValues(expected, received),
  printWithType: (label, value, print) => `${label} has type:  ${typeof value}\n${label} has value: ${print(value)}`,
  pluralize: (word, count) => `${count} ${word}${count === 1 ? "" : "s"}`,
  matcherErrorMessage: (hint, summary, detail) =>
    [hint, `Matcher error: ${summary}`, detail].filter(Boolean).join("\n\n"),
  getLabelPrinter: (...labels) => (/** @type {string} */ label) =>
    `${label}: `.padEnd(Math.max(...labels.map(({ length }) => length)) + 2),
  matcherHint(name, received = "received", expected = "expected", options = {}) {
    const modifiers = [options.promise, options.isNot && "not"].filter(Boolean).map((modifier) => `.${modifier}`);
    const args = expected ? [expected, options.secondArgument].filter(Boolean).join(", ") : "";
    const call = `expect(${received})${modifiers.join("")}${name.includes(".") ? "" : "."}${name}(${args})`;
    return options.comment ? `${call} // ${options.comment}` : call;
  },
  ensureNoExpected: (expected) => requireExpected(expected === undefined, "omitted for this matcher", expected),
  ensureActualIsNumber: (received) => requireReceived(isNumeric(received), "a number or a bigint", received),
  ensureExpectedIsNumber: (expected) => requireExpected(isNumeric(expected), "a number or a bigint", expected),
  ensureNumbers(received, expected) {
    MATCHER_UTILS.ensureActualIsNumber(received);
    MATCHER_UTILS.ensureExpectedIsNumber(expected);
  },
  ensureExpectedIsNonNegativeInteger: (expected) =>
    requireExpected(Number.isSafeInteger(expected) && expected >= 0, "a non-negative integer", expected),
  iterableEquality: RULE_TESTERS.iterables,
  subsetEquality: RULE_TESTERS.subset,
};

/** The result of `expect.getState`. */
export function getMatcherState() {
  const { title, path, expectCount, requiredCount, requiredAny } = getTestState();
  return {
    ...Object.fromEntries(customState),
    currentTestName: title,
    testPath: path,
    assertionCalls: expectCount,
    expectedAssertionsNumber: requiredCount?.count ?? null,
    isExpectingAssertions: requiredAny !== undefined,
    suppressedErrors: [],
    expand: false,
  };
}

/** @type {(name: string, context: MatcherContext, received: unknown, args: unknown[]) => any} */
export function callCustomMatcher(name, { flavor, isNot, promise }, received, args) {
  const self = {
    ...getMatcherState(),
    isNot,
    promise,
    equals: EQUALS[flavor],
    customTesters,
    utils: MATCHER_UTILS,
    dontThrow() {
      throw recordUnsupported(`\`this.dontThrow\`, which the matcher ${name} calls, is not supported`);
    },
  };
  return customMatchers.get(name)?.call(self, received, ...args);
}

/**
 * @param {string} name
 * @param {MatcherContext} context
 * @param {any} result
 * @returns {import("./matchers/support.js").MatcherResult}
 */
export function convertCustomResult(name, { flavor }, result) {
  const isValid = flavor === "jest" ? typeof result?.pass === "boolean" : "pass" in Object(result);
  requireArgument(isValid, `the result of the matcher ${name}`, "{ pass: boolean, message: () => string }", result);
  const { pass, message = `the matcher ${name} failed`, ...values } = result;
  return { ...values, pass: Boolean(pass), message: () => String(typeof message === "function" ? message() : message) };
}

/**
 * @param {string} name
 * @param {import("./equality.js").Flavor} flavor
 * @param {boolean} isNot
 * @param {unknown[]} args
 */
export function createCustomAsymmetricMatcher(name, flavor, isNot, args) {
  /** @type {MatcherContext} */
  const context = { flavor, isNot, promise: "", flags: {} };
  const label = isNot ? `not.${name}` : name;
  return new AsymmetricMatcher(label, args, (received) => {
    const result = callCustomMatcher(name, context, received, args);
    if (isThenable(result)) throw new TypeError(`the matcher ${name} is asynchronous, so it cannot be asymmetric`);
    return convertCustomResult(name, context, result).pass !== isNot;
  }, `${label}<${args.map(formatValue).join(", ")}>`);
}
