// The interface of a built-in matcher, and the helpers that several of them share.

import { areEqual, Comparison } from "../equality.js";
import { customTesters } from "../extensions.js";
import { formatValue } from "../format.js";

/**
 * @typedef {object} MatcherContext
 * @property {import("../equality.js").Flavor} flavor
 * @property {boolean} isNot
 * @property {"" | "resolves" | "rejects"} promise
 * @property {Record<string, boolean>} flags The Chai flags of the chain, such as `deep`.
 */

/**
 * @typedef {object} MatcherResult
 * @property {boolean} pass Whether the matcher holds, before `not` is applied.
 * @property {unknown} [expected]
 * @property {unknown} [actual] By default, the received value.
 * @property {string} [relation] Precedes the expected value in the message, such as ">=".
 * @property {string} [detail] A further line of the message.
 * @property {boolean} [isPreformatted] The expected and the actual value are text to print as it is.
 * @property {() => string} [message] The whole message, from a custom matcher.
 * @property {unknown} [subject] The received value for the rest of a Chai chain.
 */

/** @typedef {(context: MatcherContext, received: any, ...args: any[]) => MatcherResult} Matcher */

/**
 * Throws for an invalid operand, so that the assertion fails with and without `not`.
 * @param {unknown} isValid
 * @param {string} name
 * @param {string} requirement
 * @param {unknown} value
 */
export function requireArgument(isValid, name, requirement, value) {
  if (!isValid) throw new TypeError(`${name} must be ${requirement}, not ${formatValue(value)}`);
}

/** @type {(isValid: unknown, requirement: string, value: unknown) => void} */
export const requireReceived = (isValid, requirement, value) =>
  requireArgument(isValid, "the received value", requirement, value);

/** @type {(isValid: unknown, requirement: string, value: unknown) => void} */
export const requireExpected = (isValid, requirement, value) =>
  requireArgument(isValid, "the expected value", requirement, value);

/** @type {(context: MatcherContext, count: any) => void} */
export function requireCount({ flavor }, count) {
  if (flavor === "jest") requireExpected(Number.isSafeInteger(count) && count >= 0, "a non-negative integer", count);
}

/** @type {(context: MatcherContext, argument: unknown) => void} */
export function rejectArgument({ flavor }, argument) {
  if (flavor === "jest") requireExpected(argument === undefined, "omitted for this matcher", argument);
}

/** @type {(received: number, expected: number, precision: number) => boolean} */
export function isCloseTo(received, expected, precision) {
  const areSameInfinity = received === expected && Math.abs(received) === Infinity;
  return areSameInfinity || Math.abs(expected - received) < 10 ** -precision / 2;
}

/**
 * The equality of `toEqual`.
 * @type {(context: MatcherContext, first: unknown, second: unknown) => boolean}
 */
export const isEqual = ({ flavor }, first, second) =>
  areEqual(first, second, { flavor, testers: customTesters, iterables: true });

/**
 * The equality for an item, a property or a return value. Vitest does not compare the items of iterables there.
 * @type {(context: MatcherContext, first: unknown, second: unknown) => boolean}
 */
export const isEqualMember = ({ flavor }, first, second) =>
  areEqual(first, second, { flavor, testers: customTesters, iterables: flavor === "jest" });

/**
 * Compares two values, and names the position of the first difference.
 * @param {MatcherContext} context
 * @param {unknown} received
 * @param {unknown} expected
 * @param {Partial<import("../equality.js").Rules>} [rules]
 * @returns {MatcherResult}
 */
export function compareRecursively({ flavor }, received, expected, rules) {
  const comparison = new Comparison();
  const pass = comparison.compareValues(received, expected, {
    flavor,
    testers: customTesters,
    iterables: true,
    ...rules,
  });
  const keys = comparison.mismatchPath.reverse();
  if (pass || keys.length === 0) return { pass, expected };
  const path = keys.map((key) => /^[a-z_$][\w$]*$/i.test(String(key)) ? `.${String(key)}` : `[${String(key)}]`);
  const formatMember = (/** @type {any} */ root) => {
    const owner = keys.slice(0, -1).reduce((value, key) => value?.[key], root);
    const key = keys[keys.length - 1];
    return key in Object(owner) ? formatValue(owner[key]) : "no such property";
  };
  const detail = `at ${path.join("")}: expected ${formatMember(expected)}, received ${formatMember(received)}`;
  return { pass, expected, detail };
}

/**
 * Splits a path such as `items[0].id` into keys. In Chai's syntax, a backslash escapes a separator.
 * @param {string} path
 * @param {boolean} hasEscapes
 */
export function splitPropertyPath(path, hasEscapes) {
  if (hasEscapes) return (path.match(/(\\[.[\]]|[^.[\]])+/g) ?? [""]).map((key) => key.replace(/\\([.[\]])/g, "$1"));
  return path.split(".").flatMap((segment) => segment.match(/[^[\]]+/g) ?? [""]);
}

/**
 * @param {any} root
 * @param {PropertyKey[]} keys
 * @returns {{ value: any } | undefined}
 */
export function findProperty(root, keys) {
  let value = root;
  for (const key of keys) {
    if (value === null || value === undefined || (!(key in Object(value)) && value[key] === undefined)) return;
    value = value[key];
  }
  return { value };
}
