// The Chai assertions that are called, such as `to.equal(1)`.

import { formatValue } from "../format.js";
import { matchChaiThrow } from "../matchers/exceptions.js";
import { MOCK_MATCHERS, VITEST_MOCK_MATCHERS } from "../matchers/mocks.js";
import { findProperty, requireExpected, requireReceived, splitPropertyPath } from "../matchers/support.js";
import { isPresent, VALUE_MATCHERS, VITEST_VALUE_MATCHERS } from "../matchers/values.js";
import { getTypeTag, listKeys, matchDistinctItems } from "../values.js";
import { containsSubset, isDeeplyEqual } from "./equality.js";
import { expandAliases } from "./language.js";

/** @typedef {import("../matchers/support.js").Matcher} Matcher */
/** @typedef {import("../matchers/support.js").MatcherContext} MatcherContext */

/** @type {(context: MatcherContext, first: unknown, second: unknown) => boolean} */
const isSame = ({ flags }, first, second) => flags.deep ? isDeeplyEqual(first, second) : first === second;

/** @type {(context: MatcherContext, flags: Record<string, boolean>) => MatcherContext} */
const addFlags = (context, flags) => ({ ...context, flags: { ...context.flags, ...flags } });

/** @param {any} value */
function getLength(value) {
  if (value instanceof Map || value instanceof Set) return value.size;
  requireReceived(value?.length !== undefined, "a value with a `length`", value);
  return value.length;
}

/** @type {(relation: string, boundCount: number, holds: (value: any, ...bounds: any[]) => boolean) => Matcher} */
const createOrderMatcher = (relation, boundCount, holds) => ({ flags }, received, ...args) => {
  const actual = flags.length ? getLength(received) : received;
  const tag = getTypeTag(actual);
  const isNumeric = (/** @type {unknown} */ value) => ["Number", "BigInt"].includes(getTypeTag(value));
  requireReceived(tag === "Date" || isNumeric(actual), "a number or a date", actual);
  const bounds = Array.from({ length: boundCount }, (_, index) => args[index]);
  for (const bound of bounds) {
    requireExpected(tag === "Date" ? bound instanceof Date : isNumeric(bound), "of the received value's type", bound);
  }
  return { pass: holds(actual, ...bounds), relation, expected: boundCount === 1 ? bounds[0] : bounds, actual };
};

/** @type {Matcher} */
function matchProperty(context, received, name, ...values) {
  const { nested, own } = context.flags;
  requireReceived(isPresent(received), "neither null nor undefined", received);
  const keyTypes = nested ? ["string"] : ["string", "number", "symbol"];
  requireExpected(keyTypes.includes(typeof name), "a property name", name);
  if (nested && own) throw new TypeError("the flags `nested` and `own` cannot be combined");
  const keys = nested ? splitPropertyPath(name, true) : [name];
  const property = own && !Object.hasOwn(received, name) ? undefined : findProperty(received, keys);
  const subject = property?.value;
  if (!property || values.length === 0) {
    return { pass: property !== undefined, relation: `a property ${formatValue(name)}`, subject };
  }
  const [expected] = values;
  const detail = `the property is ${formatValue(name)}`;
  return { pass: isSame(context, subject, expected), expected, actual: subject, detail, subject };
}

/** @type {(context: MatcherContext, received: any, expected: any) => boolean} */
function includesValue(context, received, expected) {
  if (getTypeTag(received) === "String") return received.indexOf(expected) >= 0;
  if (received instanceof WeakSet || (received instanceof Set && !context.flags.deep)) return received.has(expected);
  if (Array.isArray(received) || received instanceof Set || received instanceof Map) {
    return [...received.values()].some((item) => isSame(context, item, expected));
  }
  requireExpected(Object(expected) === expected, "an object, since the received value is not a collection", expected);
  const entries = Object.entries(expected);
  // An empty object passes with and without `not`.
  if (entries.length === 0) return !context.isNot;
  return entries.every(([key, value]) => matchProperty(context, received, key, value).pass);
}

/** @type {Matcher} */
function matchKeys(context, received, ...args) {
  const isKeyed = received instanceof Map || received instanceof Set;
  const actual = isKeyed ? [...received.keys()] : listKeys(received);
  const isList = Array.isArray(args[0]) || (!isKeyed && getTypeTag(args[0]) === "Object");
  requireExpected(!isList || args.length === 1, "one array, one object or several keys", args);
  const keys = !isList ? args : Array.isArray(args[0]) ? args[0] : Object.keys(args[0]);
  const expected = isKeyed ? keys : keys.map((key) => typeof key === "symbol" ? key : String(key));
  requireExpected(expected.length > 0, "at least one key", expected);
  const hasKey = (/** @type {unknown} */ key) => actual.some((other) => isSame(context, key, other));
  const { any, contains } = context.flags;
  const pass = any ? expected.some(hasKey) : expected.every(hasKey) && (contains || expected.length === actual.length);
  return { pass, relation: `${any ? "any of " : ""}the keys`, expected, actual };
}

/** @type {Matcher} */
function matchMembers(context, received, members) {
  requireReceived(received?.[Symbol.iterator], "an iterable", received);
  requireExpected(members?.[Symbol.iterator], "an iterable", members);
  const actual = [...received];
  const expected = [...members];
  const { contains, ordered } = context.flags;
  /** @type {(first: unknown, second: unknown) => boolean} */
  const isMatch = (first, second) => isSame(context, first, second);
  const hasMembers = () => {
    if (ordered) return expected.every((item, index) => isMatch(actual[index], item));
    if (contains) return expected.every((item) => actual.some((other) => isMatch(other, item)));
    return matchDistinctItems(actual, expected, isMatch);
  };
  return { pass: (contains || actual.length === expected.length) && hasMembers(), relation: "the members", expected };
}

/** @type {Record<string, Matcher>} */
export const CHAI_METHODS = expandAliases(
  /** @type {Record<string, Matcher>} */ ({
    "equal equals eq": (context, received, expected) => ({ pass: isSame(context, received, expected), expected }),
    "eql eqls": (_context, received, expected) => ({ pass: isDeeplyEqual(received, expected), expected }),
    "a an"(_context, received, type) {
      const expected = type.toLowerCase();
      const pass = expected === "function"
        ? typeof received === "function"
        : getTypeTag(received).toLowerCase() === expected;
      return { pass, relation: "type", expected };
    },
    "include includes contain contains": (context, received, expected) => (
      { pass: includesValue(context, received, expected), relation: "containing", expected }
    ),
    "above gt greaterThan": createOrderMatcher(">", 1, (value, bound) => value > bound),
    "least gte greaterThanOrEqual": createOrderMatcher(">=", 1, (value, bound) => value >= bound),
    "below lt lessThan": createOrderMatcher("<", 1, (value, bound) => value < bound),
    "most lte lessThanOrEqual": createOrderMatcher("<=", 1, (value, bound) => value <= bound),
    within: createOrderMatcher("within", 2, (value, lower, upper) => value >= lower && value <= upper),
    "closeTo approximately"(_context, received, expected, delta) {
      requireReceived(typeof received === "number", "a number", received);
      requireExpected(typeof expected === "number" && typeof delta === "number", "a number and a delta", [
        expected,
        delta,
      ]);
      return {
        pass: Number(Math.abs(received - expected).toPrecision(12)) <= delta,
        relation: `within ${delta} of`,
        expected,
      };
    },
    "instanceof instanceOf": VALUE_MATCHERS.toBeInstanceOf,
    property: matchProperty,
    "ownProperty haveOwnProperty": (context, received, ...args) =>
      matchProperty(addFlags(context, { own: true }), received, ...args),
    "length lengthOf"(_context, received, expected) {
      const length = getLength(received);
      return { pass: length == expected, relation: "length", expected, detail: `the received length is ${length}` };
    },
    "match matches": (_context, received, expected) => ({
      pass: expected.exec(received) !== null,
      relation: "matching",
      expected,
    }),
    string(_context, received, expected) {
      requireReceived(getTypeTag(received) === "String", "a string", received);
      return { pass: received.indexOf(expected) >= 0, relation: "containing", expected };
    },
    "keys key": matchKeys,
    members: matchMembers,
    oneOf(context, received, expected) {
      requireExpected(Array.isArray(expected), "an array", expected);
      const isMatch = (/** @type {unknown} */ item) =>
        context.flags.contains ? received.indexOf(item) >= 0 : isSame(context, received, item);
      return { pass: expected.some(isMatch), relation: "one of", expected };
    },
    "throw throws Throw": matchChaiThrow,
    "respondTo respondsTo"({ flags }, received, name) {
      const owner = typeof received === "function" && !flags.itself ? received.prototype : received;
      return { pass: typeof owner[name] === "function", relation: "a method", expected: name };
    },
    "satisfy satisfies": VITEST_VALUE_MATCHERS.toSatisfy,
    containSubset: (_context, received, expected) => ({
      pass: containsSubset(received, expected),
      relation: "containing",
      expected,
    }),

    callCount: MOCK_MATCHERS.toHaveBeenCalledTimes,
    calledWith: MOCK_MATCHERS.toHaveBeenCalledWith,
    calledOnceWith: VITEST_MOCK_MATCHERS.toHaveBeenCalledExactlyOnceWith,
    calledBefore: VITEST_MOCK_MATCHERS.toHaveBeenCalledBefore,
    calledAfter: VITEST_MOCK_MATCHERS.toHaveBeenCalledAfter,
    returned: MOCK_MATCHERS.toHaveReturned,
    returnedWith: MOCK_MATCHERS.toHaveReturnedWith,
    returnedTimes: MOCK_MATCHERS.toHaveReturnedTimes,
  }),
);
