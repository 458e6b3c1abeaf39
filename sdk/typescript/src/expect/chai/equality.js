// Chai's deep equality. It ignores prototypes, and includes inherited enumerable properties.

import { getTypeTag, haveSameBytes, isObject, listKeys, matchDistinctItems } from "../values.js";

/** @param {object} object */
function listInheritedKeys(object) {
  const keys = listKeys(object).filter((key) => typeof key === "symbol");
  for (const key in object) keys.push(/** @type {any} */ (key));
  return keys;
}

/**
 * @param {any} first
 * @param {any} second
 * @param {[object, object][]} ancestors
 * @returns {boolean}
 */
export function isDeeplyEqual(first, second, ancestors = []) {
  if (Object.is(first, second)) return true;
  const tag = getTypeTag(first);
  if (!isObject(first) || !isObject(second) || tag !== getTypeTag(second)) return false;
  if (ancestors.some((pair) => pair[0] === first && pair[1] === second)) return true;
  /** @type {(firstMember: unknown, secondMember: unknown) => boolean} */
  const isEqual = (firstMember, secondMember) =>
    isDeeplyEqual(firstMember, secondMember, [...ancestors, [first, second]]);
  const hasEqualKey = (/** @type {PropertyKey} */ key) => isEqual(first[key], second[key]);
  if (["String", "Number", "Boolean", "Date"].includes(tag)) return Object.is(first.valueOf(), second.valueOf());
  if (["Promise", "Symbol", "WeakMap", "WeakSet"].includes(tag)) return false;
  if (tag === "Error") return ["name", "message", "code"].every(hasEqualKey);
  if (tag === "RegExp") return String(first) === String(second);
  if (tag === "ArrayBuffer" || tag === "DataView") return haveSameBytes(first, second);
  if (tag === "Set" || tag === "Map") return first.size === second.size && matchDistinctItems(first, second, isEqual);
  if (Array.isArray(first) || ArrayBuffer.isView(first) || tag === "Arguments") {
    return Object(first).length === second.length && Array.prototype.keys.call(first).every(hasEqualKey);
  }
  const firstKeys = listInheritedKeys(first);
  const secondKeys = new Set(listInheritedKeys(second));
  if (firstKeys.length !== secondKeys.size) return false;
  if (firstKeys.length > 0) return firstKeys.every((key) => secondKeys.has(key) && hasEqualKey(key));
  const listItems = (/** @type {any} */ value) => value[Symbol.iterator] ? [...value] : [];
  const firstItems = listItems(first);
  const secondItems = listItems(second);
  return firstItems.length === secondItems.length && matchDistinctItems(firstItems, secondItems, isEqual);
}

/**
 * The comparison of `containSubset`, in which the order of an array's items does not matter.
 * @type {(actual: any, expected: any) => boolean}
 */
export function containsSubset(actual, expected) {
  if (actual === expected) return true;
  if (!isObject(actual) || !isObject(expected)) return false;
  if (expected instanceof Date) return actual instanceof Date && actual.getTime() === expected.getTime();
  if (Array.isArray(expected)) {
    return Array.isArray(actual) && expected.every((item) => actual.some((other) => containsSubset(other, item)));
  }
  return Object.entries(expected).every(([key, value]) =>
    typeof value === "function" ? value(actual[key]) : containsSubset(actual[key], value)
  );
}
