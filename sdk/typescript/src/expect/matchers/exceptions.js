// The matchers that examine what a function throws or a promise rejects with.

import { captureThrown, isAsymmetricMatcher, isError, isObject } from "../values.js";
import { isEqual, requireExpected, requireReceived } from "./support.js";

/** @typedef {import("./support.js").MatcherContext} MatcherContext */
/** @typedef {import("./support.js").MatcherResult} MatcherResult */

/**
 * @param {MatcherContext} context
 * @param {any} received
 * @returns {{ value: any } | undefined}
 */
export function getThrown({ flavor, promise }, received) {
  if (flavor === "jest" ? promise && isError(received) : promise === "rejects") return { value: received };
  if (typeof received === "function") return captureThrown(received);
  requireReceived(promise, "a function", received);
}

/**
 * @param {{ value: any } | undefined} thrown
 * @param {unknown} expected
 * @param {(value: any) => unknown} matches
 * @returns {MatcherResult}
 */
function createResult(thrown, expected, matches) {
  const result = expected === undefined
    ? { relation: "an exception" }
    : { relation: "an exception matching", expected };
  if (!thrown) return { ...result, pass: false, detail: "nothing was thrown", actual: undefined };
  return { ...result, pass: Boolean(matches(thrown.value)), actual: thrown.value };
}

/**
 * Returns what Jest compares of an error: its message or, if it has a cause, all its fields but the stack.
 * @type {(error: any, depth?: number) => unknown}
 */
function getComparedFields(error, depth = 0) {
  if (depth === 0 && !error?.cause) return error?.message;
  if (!isObject(error) || depth > 100) return error;
  const names = Object.getOwnPropertyNames(error).filter((name) => name !== "stack");
  return Object.fromEntries(
    names.map((name) => [name, name === "cause" ? getComparedFields(error.cause, depth + 1) : error[name]]),
  );
}

/** @type {(context: MatcherContext, value: any, expected: any) => unknown} */
function matchesInJest(context, value, expected) {
  const message = typeof value?.message === "string" ? value.message : String(value);
  if (expected === undefined) return true;
  if (typeof expected === "function") return value instanceof expected;
  if (typeof expected === "string") return message.includes(expected);
  if (typeof expected.test === "function") return expected.test(message);
  if (isAsymmetricMatcher(expected)) return expected.asymmetricMatch(value);
  const comparesClass = isError(value) && expected instanceof Error && expected.constructor.name !== "Error";
  return message === expected.message && isEqual(context, getComparedFields(value), getComparedFields(expected)) &&
    (!comparesClass || value instanceof expected.constructor);
}

/** @type {(value: any, pattern: unknown) => boolean} */
function matchesChaiMessage(value, pattern) {
  if (pattern === undefined || pattern === null) return true;
  const message = typeof value === "string" ? value : value?.message;
  if (typeof message !== "string") return false;
  return pattern instanceof RegExp ? pattern.test(message) : typeof pattern === "string" && message.includes(pattern);
}

/** @type {import("./support.js").Matcher} */
export function matchChaiThrow(context, received, expected, pattern) {
  const isPattern = typeof expected === "string" || expected instanceof RegExp;
  const thrown = getThrown(context, received);
  const result = createResult(thrown, expected, (value) => {
    if (isPattern) return matchesChaiMessage(value, expected);
    const isSameError = typeof expected === "function" ? value instanceof expected : !expected || value === expected;
    return isSameError && matchesChaiMessage(value, pattern);
  });
  return { ...result, subject: thrown?.value };
}

/** @type {import("./support.js").Matcher} */
export function matchThrow(context, received, expected) {
  if (context.flavor === "jest") {
    const isValid = isObject(expected) || ["undefined", "string", "function"].includes(typeof expected);
    requireExpected(isValid, "a string, a RegExp, a class or an error", expected);
    return createResult(getThrown(context, received), expected, (value) => matchesInJest(context, value, expected));
  }
  if (expected === undefined || typeof expected === "string" || expected instanceof RegExp) {
    return matchChaiThrow(context, received, expected);
  }
  return createResult(getThrown(context, received), expected, (value) => {
    if (typeof expected === "function") return value instanceof expected;
    return isAsymmetricMatcher(expected) ? value && expected.asymmetricMatch(value) : isEqual(context, value, expected);
  });
}
