// The truth value of a condition. Objects that are truthy only because they are objects are rejected.

import { describeType, isThenable, NOT_A_CONDITION } from "./conversions.js";

/** @param {any} value */
export function evaluateCondition(value) {
  if (Object(value) !== value) return Boolean(value);
  if (typeof value === "function" || isThenable(value)) {
    throw new TypeError(`${describeType(value)} is not a condition`);
  }
  if (value[NOT_A_CONDITION]) throw new TypeError(value[NOT_A_CONDITION]);
  if (isIterator(value)) {
    throw new TypeError("an iterator is always truthy; use .some(), .every() or .toArray()");
  }
  if (isEmptyCollection(value)) {
    throw new TypeError(
      "the collection is empty, although JavaScript treats it as truthy\nto allow that, check `!== undefined`",
    );
  }
  if (isCollectionOfFailedConditions(value)) {
    throw new TypeError(
      "a collection is truthy even though its items are false, null or undefined\n" +
        "use .every() or .some() on conditions, or `.length > 0` to test for items",
    );
  }
  if (value instanceof Date && Number.isNaN(value.getTime())) throw new TypeError("an invalid Date is always truthy");
  const isBoxed = value instanceof Boolean || value instanceof Number || value instanceof String;
  return isBoxed ? Boolean(value.valueOf()) : true;
}

/** @param {any} value */
function isIterator(value) {
  return typeof value?.next === "function" && (Symbol.iterator in value || Symbol.asyncIterator in value);
}

/** @param {any} value */
export function isGenerator(value) {
  return isIterator(value) && typeof value.throw === "function";
}

/** @param {any} value */
export function isEmptyCollection(value) {
  if (Array.isArray(value)) return value.length === 0;
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return value.byteLength === 0;
  if (value instanceof Map || value instanceof Set || value instanceof URLSearchParams) return value.size === 0;
  const prototype = Object.getPrototypeOf(value);
  return (prototype === Object.prototype || prototype === null) && Reflect.ownKeys(value).length === 0;
}

/**
 * Detects the result of `map` where `every` or `some` was meant.
 * @param {unknown} value
 */
export function isCollectionOfFailedConditions(value) {
  if (!Array.isArray(value) && !(value instanceof Set)) return false;
  let hasFailedItem = false;
  for (const item of value) {
    if (item === false || item === null || item === undefined) hasFailedItem = true;
    else if (item !== true) return false;
  }
  return hasFailedItem;
}
