// The Chai assertions that run when a property is read, such as `to.be.true`.

import { MOCK_MATCHERS } from "../matchers/mocks.js";
import { requireReceived } from "../matchers/support.js";
import { createPredicateMatcher, isPresent, VALUE_MATCHERS } from "../matchers/values.js";
import { getTypeTag, isObject } from "../values.js";
import { expandAliases } from "./language.js";

/** @typedef {import("../matchers/support.js").Matcher} Matcher */

/** @param {any} value */
function isEmpty(value) {
  if (typeof value === "string" || Array.isArray(value)) return value.length === 0;
  if (value instanceof Map || value instanceof Set) return value.size === 0;
  const isCollection = isObject(value) && !(value instanceof WeakMap) && !(value instanceof WeakSet);
  requireReceived(isCollection, "a string, a collection or an object", value);
  return Object.keys(value).length === 0;
}

/** @type {(count: number) => Matcher} */
const createCallCountMatcher = (count) => (context, received) =>
  MOCK_MATCHERS.toHaveBeenCalledTimes(context, received, count);

/** @type {Record<string, Matcher>} */
export const CHAI_PROPERTIES = expandAliases({
  ok: VALUE_MATCHERS.toBeTruthy,
  null: VALUE_MATCHERS.toBeNull,
  undefined: VALUE_MATCHERS.toBeUndefined,
  NaN: VALUE_MATCHERS.toBeNaN,
  true: createPredicateMatcher("true", (received) => received === true),
  false: createPredicateMatcher("false", (received) => received === false),
  "exist exists": createPredicateMatcher("present", isPresent),
  empty: createPredicateMatcher("empty", isEmpty),
  finite: createPredicateMatcher("finite", Number.isFinite),
  callable: createPredicateMatcher("a function", (received) => typeof received === "function"),
  iterable: createPredicateMatcher("iterable", (received) => Boolean(received?.[Symbol.iterator])),
  "arguments Arguments": createPredicateMatcher("arguments", (received) => getTypeTag(received) === "Arguments"),
  extensible: createPredicateMatcher("extensible", Object.isExtensible),
  sealed: createPredicateMatcher("sealed", Object.isSealed),
  frozen: createPredicateMatcher("frozen", Object.isFrozen),
  called: MOCK_MATCHERS.toHaveBeenCalled,
  calledOnce: createCallCountMatcher(1),
  calledTwice: createCallCountMatcher(2),
  calledThrice: createCallCountMatcher(3),
});
