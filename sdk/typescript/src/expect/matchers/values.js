// The matchers that examine a value.

import { hasPropertyBelowObject } from "../equality.js";
import { formatValue } from "../format.js";
import { isObject, listKeys } from "../values.js";
import {
  compareRecursively,
  findProperty,
  isCloseTo,
  isEqual,
  isEqualMember,
  rejectArgument,
  requireCount,
  requireExpected,
  requireReceived,
  splitPropertyPath,
} from "./support.js";

/** @typedef {import("./support.js").Matcher} Matcher */

/** @type {(relation: string, holds: (received: any) => boolean) => Matcher} */
export const createPredicateMatcher = (relation, holds) => (context, received, argument) => {
  rejectArgument(context, argument);
  return { pass: holds(received), relation };
};

/** @type {(value: unknown) => boolean} */
const isNumeric = (value) => typeof value === "number" || typeof value === "bigint";

/** @type {(value: unknown) => boolean} */
export const isPresent = (value) => value !== null && value !== undefined;

/** @type {(relation: string, holds: (received: number, expected: number) => boolean) => Matcher} */
const createOrderMatcher = (relation, holds) => (_context, received, expected) => {
  requireReceived(isNumeric(received), "a number or a bigint", received);
  requireExpected(isNumeric(expected), "a number or a bigint", expected);
  return { pass: holds(received, expected), relation, expected };
};

/** @type {(context: import("./support.js").MatcherContext, received: any) => unknown[]} */
function listItems({ flavor }, received) {
  const isIterable = typeof received?.[Symbol.iterator] === "function";
  requireReceived(flavor === "jest" ? isIterable : isPresent(received), "an iterable", received);
  return Array.from(received);
}

/**
 * Removes the properties that `toMatchObject` does not compare, so that the message shows only the differences.
 * @type {(received: any, expected: any, depth?: number) => unknown}
 */
function projectSubset(received, expected, depth = 0) {
  if (!isObject(received) || !isObject(expected) || depth > 10) return received;
  if (Array.isArray(received)) return received.map((item, index) => projectSubset(item, expected[index], depth + 1));
  const keys = listKeys(expected).filter((key) => hasPropertyBelowObject(received, key));
  if (keys.length === 0 || Object.getPrototypeOf(expected) !== Object.prototype) return received;
  return Object.fromEntries(keys.map((key) => [key, projectSubset(received[key], expected[key], depth + 1)]));
}

/** @type {Record<string, Matcher>} */
export const VALUE_MATCHERS = {
  toBe(context, received, expected) {
    const pass = Object.is(received, expected);
    const isCopy = !pass && !context.isNot && isObject(received) && isEqual(context, received, expected);
    return { pass, expected, detail: isCopy ? "the values are equal but not identical; use toEqual" : undefined };
  },
  toEqual: (context, received, expected) => compareRecursively(context, received, expected),
  toStrictEqual: (context, received, expected) =>
    compareRecursively(context, received, expected, { types: true, undefinedKeys: true }),
  toMatchObject(context, received, expected) {
    if (context.flavor === "jest") {
      requireReceived(isObject(received), "an object", received);
      requireExpected(isObject(expected), "an object", expected);
    }
    const result = compareRecursively(context, received, expected, { subset: true });
    return result.pass || context.isNot ? result : { ...result, actual: projectSubset(received, expected) };
  },

  toBeDefined: createPredicateMatcher("defined", (received) => received !== undefined),
  toBeUndefined: createPredicateMatcher("undefined", (received) => received === undefined),
  toBeNull: createPredicateMatcher("null", (received) => received === null),
  toBeNaN: createPredicateMatcher("NaN", Number.isNaN),
  toBeTruthy: createPredicateMatcher("truthy", (received) => Boolean(received)),
  toBeFalsy: createPredicateMatcher("falsy", (received) => !received),

  toBeGreaterThan: createOrderMatcher(">", (received, expected) => received > expected),
  toBeGreaterThanOrEqual: createOrderMatcher(">=", (received, expected) => received >= expected),
  toBeLessThan: createOrderMatcher("<", (received, expected) => received < expected),
  toBeLessThanOrEqual: createOrderMatcher("<=", (received, expected) => received <= expected),
  toBeCloseTo({ flavor }, received, expected, precision = 2) {
    if (flavor === "jest") {
      requireReceived(typeof received === "number", "a number", received);
      requireExpected(typeof expected === "number", "a number", expected);
    }
    return { pass: isCloseTo(received, expected, precision), relation: `within ${10 ** -precision / 2} of`, expected };
  },

  toBeInstanceOf(_context, received, expected) {
    requireExpected(typeof expected === "function", "a constructor", expected);
    return { pass: received instanceof expected, relation: `an instance of ${expected.name}` };
  },
  toHaveLength(context, received, expected) {
    const hasSize = context.flavor === "vitest" && (received instanceof Map || received instanceof Set);
    const length = hasSize ? received.size : received?.length;
    requireReceived(typeof length === "number", "a value with a numeric `length`", received);
    requireCount(context, expected);
    return { pass: length == expected, relation: "length", expected, detail: `the received length is ${length}` };
  },
  toMatch({ flavor }, received, expected) {
    requireReceived(typeof received === "string", "a string", received);
    if (typeof expected === "string") return { pass: received.includes(expected), relation: "containing", expected };
    if (flavor === "jest") requireExpected(typeof expected?.test === "function", "a string or a RegExp", expected);
    return { pass: new RegExp(expected).test(received), relation: "matching", expected };
  },
  toContain(context, received, expected) {
    const isText = typeof received === "string";
    if (isText && context.flavor === "jest") requireExpected(typeof expected === "string", "a string", expected);
    const pass = (isText ? received : listItems(context, received)).indexOf(expected) >= 0;
    return { pass, relation: "containing", expected };
  },
  toContainEqual(context, received, expected) {
    const pass = listItems(context, received).some((item) => isEqualMember(context, item, expected));
    return { pass, relation: "containing", expected };
  },
  toHaveProperty(context, received, path, ...values) {
    requireReceived(isPresent(received), "neither null nor undefined", received);
    const isVitest = context.flavor === "vitest";
    const isOwnKey = isVitest && !Array.isArray(path) && Object.hasOwn(received, path);
    const isPath = isOwnKey || typeof path === "string" || (Array.isArray(path) && path.length > 0);
    requireExpected(isPath, "a property path, as a string or a non-empty array", path);
    const keys = isOwnKey ? [path] : Array.isArray(path) ? path : splitPropertyPath(path, isVitest);
    const property = findProperty(received, keys);
    const relation = `a property at ${formatValue(path)}`;
    if (!property || values.length === 0) return { pass: property !== undefined, relation };
    const [expected] = values;
    const pass = isVitest
      ? isEqualMember(context, expected, property.value)
      : isEqualMember(context, property.value, expected);
    return { pass, expected, actual: property.value, detail: `the property is ${formatValue(path)}` };
  },
};

/** @type {Record<string, Matcher>} */
export const VITEST_VALUE_MATCHERS = {
  toBeNullable: createPredicateMatcher("null or undefined", (received) => !isPresent(received)),
  toBeTypeOf: (_context, received, expected) => ({
    pass: `${typeof received}` === expected,
    relation: "type",
    expected,
  }),
  toSatisfy(_context, received, predicate, message) {
    requireExpected(typeof predicate === "function", "a function", predicate);
    return { pass: Boolean(predicate(received)), relation: "satisfying", expected: predicate, detail: message };
  },
  toBeOneOf(context, received, expected) {
    requireExpected(Array.isArray(expected) || expected instanceof Set, "an array or a Set", expected);
    const items = [...expected];
    const pass = items.length === 0 || items.some((item) => isEqualMember(context, item, received));
    return { pass, relation: "one of", expected };
  },
};
