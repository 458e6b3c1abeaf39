import assert from "tapgate:scenario/assert@0.1.1";
import { rejectSurplusArguments } from "./arguments.js";
import { requireInteger, requireString, toCheckName, toOptionalText, toText, validateOptions } from "./conversions.js";
import { evaluateCondition } from "./condition.js";
import { pollUntilPassed } from "./eventually.js";
import { createStoppedError, handleCheckResult, handleMustResult, recordError } from "./failure.js";
import { normalizeHeaderName } from "./header-names.js";
import { getResponseHandle } from "./http.js";
import { encodeDocument, encodeExpected, encodeOperand, encodeUnexpected } from "./json.js";
import { matchesOnlyInJavaScript, translatePattern } from "./pattern.js";

/** @type {(name: "equal" | "subset" | "sameItems" | "contains") => Assertion} */
const createValueAssertion = (name) => (actual, expected, checkName) => {
  // This comes first, since it resets the flag that `allowUndefined` sets.
  const expectedJson = encodeExpected(name === "contains" ? normalizeHeaderName(actual, expected) : expected);
  return assert[name](encodeOperand(actual), expectedJson, toCheckName(checkName));
};

/** @type {(order: import("tapgate:scenario/assert@0.1.1").Order) => Assertion} */
const createOrderAssertion = (order) => (actual, bound, name) =>
  assert.compare(encodeOperand(actual), order, encodeOperand(bound), toCheckName(name));

/** @typedef {(first?: any, second?: any, third?: any, fourth?: any) => boolean} Assertion */

/** @type {Record<Exclude<keyof import("../types/check.d.ts").Checks, "eventually">, Assertion>} */
const ASSERTIONS = {
  ok: (value, name) => assert.ok(evaluateCondition(value), toCheckName(name)),
  equal: createValueAssertion("equal"),
  notEqual(actual, unexpected, name) {
    if (actual === undefined || unexpected === undefined) {
      throw new TypeError(
        "undefined differs from everything; is a property misspelt?\nto check that a value is there, use ok(value !== undefined)",
      );
    }
    if ((actual instanceof RegExp) !== (unexpected instanceof RegExp)) {
      throw new TypeError("a RegExp differs from every other value; use ok(!regex.test(text))");
    }
    return assert.notEqual(encodeOperand(actual), encodeOperand(unexpected), toCheckName(name));
  },
  subset: createValueAssertion("subset"),
  sameItems: createValueAssertion("sameItems"),
  contains: createValueAssertion("contains"),
  lacks: (actual, unexpected, name) =>
    assert.lacks(encodeOperand(actual), encodeUnexpected(normalizeHeaderName(actual, unexpected)), toCheckName(name)),
  less: createOrderAssertion("less"),
  atMost: createOrderAssertion("at-most"),
  atLeast: createOrderAssertion("at-least"),
  greater: createOrderAssertion("greater"),
  sorted(values, name, options) {
    validateOptions(options, ["descending"], "sorted");
    return assert.sorted(encodeOperand(values), Boolean(options?.descending), toCheckName(name));
  },
  matches(subject, regex, name) {
    const subjectText = requireString(subject, "the text");
    const pattern = translatePattern(regex);
    return regex instanceof RegExp && matchesOnlyInJavaScript(regex, pattern, subject)
      ? assert.ok(true, toCheckName(name) || "the text matches")
      : assert.matches(subjectText, pattern, toCheckName(name));
  },
  jsonEqual: (actual, expected, name) =>
    assert.equal(
      requireString(actual, "the actual JSON"),
      requireString(expected, "the expected JSON"),
      toCheckName(name),
    ),
  jsonPath: (value, path, expected, name) =>
    assert.jsonPath(
      encodeDocument(value),
      requireString(path, "a JSONPath"),
      encodeOperand(expected),
      toCheckName(name),
    ),
  schema: (value, schema, name) => assert.schema(encodeDocument(value), encodeDocument(schema), toCheckName(name)),
  status: (response, code, name) =>
    assert.status(getResponseHandle(response), requireInteger(code, "a status", 999), toCheckName(name)),
  header(response, header, expected, name) {
    if (expected === undefined) throw new TypeError("the expected header is undefined; null says that it is absent");
    const value = toOptionalText(expected, "the expected header");
    return assert.header(getResponseHandle(response), toText(header, "a header's name"), value, toCheckName(name));
  },
  fileExists: (path, name) => assert.fileExists(requireString(path, "a path"), toCheckName(name)),
  fileAbsent: (path, name) => assert.fileAbsent(requireString(path, "a path"), toCheckName(name)),
  fileMatches: (path, regex, name) =>
    assert.fileMatches(requireString(path, "a path"), translatePattern(regex), toCheckName(name)),
};

/**
 * @param {boolean} stopsOnFailure
 * @returns {any}
 */
function createChecks(stopsOnFailure) {
  const handleResult = stopsOnFailure ? handleMustResult : handleCheckResult;
  /** @type {(name: string, assertion: Assertion) => Assertion} */
  const guardAssertion = (name, assertion) => (...args) => {
    let passed = false;
    try {
      if (args.length > assertion.length) rejectSurplusArguments(name, args, assertion.length);
      passed = assertion(...args);
    } catch (error) {
      // A check with invalid arguments is recorded as failed, because the scenario could catch an exception.
      recordError(error);
    }
    return handleResult(passed);
  };
  const handleTimeout = () => {
    if (stopsOnFailure) throw createStoppedError();
  };
  return Object.freeze({
    ...Object.fromEntries(
      Object.entries(ASSERTIONS).map(([name, assertion]) => [name, guardAssertion(name, assertion)]),
    ),
    eventually: (/** @type {unknown[]} */ ...args) => pollUntilPassed(args, handleTimeout),
  });
}

export const check = createChecks(false);
export const must = createChecks(true);
