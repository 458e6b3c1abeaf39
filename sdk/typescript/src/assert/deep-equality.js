// The deep comparisons of `node:assert`.

import {
  getTypeTag,
  haveSameBytes,
  isEnumerable,
  isError,
  isObject,
  listKeys,
  matchDistinctItems,
  viewBytes,
} from "../expect/values.js";

/**
 * @typedef {object} Mode
 * @property {boolean} [isLoose] Compares primitives with `==`, and ignores symbol keys.
 * @property {boolean} [isPartial] The actual value may have additional properties and items.
 * @property {boolean} [comparesPrototypes]
 */

const BOXED_TAGS = ["Number", "String", "Boolean", "BigInt", "Symbol"];

/** The contents of these cannot be read, so two of them are equal only if they are identical. */
const OPAQUE_TAGS = ["WeakMap", "WeakSet", "Promise", "CryptoKey"];

/** @type {(first: unknown, second: unknown) => boolean} */
export const isLooselyEqual = (first, second) => first == second || (Number.isNaN(first) && Number.isNaN(second));

/** @type {(actual: Iterable<any>, expected: Iterable<any>, isMatch: (actual: any, expected: any) => boolean) => boolean} */
function containsSubsequence(actual, expected, isMatch) {
  const pending = [...expected];
  let matchedCount = 0;
  for (const item of actual) {
    if (matchedCount < pending.length && isMatch(item, pending[matchedCount])) matchedCount++;
  }
  return matchedCount === pending.length;
}

/** @type {(actual: any, expected: any) => boolean} */
function haveSamePrototype(actual, expected) {
  const hasInheritedConstructor = actual.constructor !== undefined && !Object.hasOwn(actual, "constructor");
  return hasInheritedConstructor
    ? actual.constructor === expected.constructor
    : Object.getPrototypeOf(actual) === Object.getPrototypeOf(expected);
}

/** @type {(key: PropertyKey) => boolean} */
const isIndex = (key) => typeof key === "string" && String(Number(key) >>> 0) === key;

/**
 * @param {unknown} actualRoot
 * @param {unknown} expectedRoot
 * @param {Mode} mode
 */
export function compareDeeply(actualRoot, expectedRoot, { isLoose, isPartial, comparesPrototypes }) {
  const actualAncestors = new Set();
  const expectedAncestors = new Set();

  /** @type {(actual: any, expected: any) => boolean} */
  function isEqual(actual, expected) {
    if (!isObject(actual) || !isObject(expected)) {
      return isLoose
        ? !isObject(actual) && !isObject(expected) && isLooselyEqual(actual, expected)
        : Object.is(actual, expected);
    }
    if (actual === expected) return true;
    if (comparesPrototypes && !haveSamePrototype(actual, expected)) return false;
    const tag = getTypeTag(actual);
    if (tag !== getTypeTag(expected) || isError(actual) !== isError(expected)) return false;
    if (actualAncestors.has(actual) || expectedAncestors.has(expected)) {
      return actualAncestors.has(actual) && expectedAncestors.has(expected);
    }
    actualAncestors.add(actual);
    expectedAncestors.add(expected);
    const result = hasEqualContents(actual, expected, tag) && hasEqualProperties(actual, expected);
    actualAncestors.delete(actual);
    expectedAncestors.delete(expected);
    return result;
  }

  /** @type {(actualCount: number, expectedCount: number) => boolean} */
  const hasValidCount = (actualCount, expectedCount) =>
    isPartial ? actualCount >= expectedCount : actualCount === expectedCount;

  /** @type {(actual: any, expected: any, tag: string) => boolean} */
  function hasEqualContents(actual, expected, tag) {
    if (Array.isArray(actual)) return hasValidCount(actual.length, expected.length) && hasEqualItems(actual, expected);
    if (actual instanceof Set || actual instanceof Map) {
      return hasValidCount(actual.size, expected.size) && hasEqualEntries(actual, expected);
    }
    if (ArrayBuffer.isView(actual) || actual instanceof ArrayBuffer) {
      if (isPartial) return containsSubsequence(viewBytes(actual), viewBytes(expected), Object.is);
      if (!isLoose || !tag.startsWith("Float")) return haveSameBytes(actual, expected);
      return actual.byteLength === expected.byteLength &&
        expected.every((/** @type {number} */ item, /** @type {number} */ index) => item === Object(actual)[index]);
    }
    if (isError(actual)) return hasEqualErrorFields(actual, expected);
    if (tag === "Date" || BOXED_TAGS.includes(tag)) return Object.is(actual.valueOf(), expected.valueOf());
    if (tag === "RegExp") return ["source", "flags", "lastIndex"].every((key) => actual[key] === expected[key]);
    if (tag === "URL") return actual.href === expected.href;
    if (tag === "KeyObject") return actual.equals(expected);
    return !OPAQUE_TAGS.includes(tag);
  }

  /** @type {(actual: unknown[], expected: unknown[]) => boolean} */
  function hasEqualItems(actual, expected) {
    // `filter` skips the holes of a sparse array.
    if (isPartial) return containsSubsequence(actual.filter(() => true), expected.filter(() => true), isEqual);
    for (let index = 0; index < actual.length; index++) {
      if (index in actual !== index in expected || !isEqual(actual[index], expected[index])) return false;
    }
    return true;
  }

  /** @type {(actual: any, expected: any) => boolean} */
  function hasEqualEntries(actual, expected) {
    const isMap = actual instanceof Map;
    const isShared = (/** @type {unknown} */ key) =>
      actual.has(key) && expected.has(key) && (!isMap || isEqual(actual.get(key), expected.get(key)));
    const sharedKeys = new Set([...expected.keys()].filter(isShared));
    /** @type {(collection: any) => unknown[][]} */
    const listOtherEntries = (collection) => [...collection.entries()].filter(([key]) => !sharedKeys.has(key));
    return matchDistinctItems(
      listOtherEntries(actual),
      listOtherEntries(expected),
      (first, second) => isEqual(first[0], second[0]) && (!isMap || isEqual(first[1], second[1])),
    );
  }

  /** @type {(actual: any, expected: any) => boolean} */
  function hasEqualErrorFields(actual, expected) {
    const hasCause = Object.hasOwn(expected, "cause");
    if (hasCause !== Object.hasOwn(actual, "cause") && (hasCause || !isPartial)) return false;
    return ["message", "name", "cause", "errors"].every((key) => {
      const isOmitted = isPartial && (expected[key] === undefined || (key === "message" && expected[key] === ""));
      return isOmitted || isEqual(actual[key], expected[key]);
    });
  }

  /** @type {(actual: any, expected: any) => boolean} */
  function hasEqualProperties(actual, expected) {
    const isList = Array.isArray(actual) || ArrayBuffer.isView(actual);
    const listComparedKeys = (/** @type {object} */ object) => {
      const keys = isLoose ? Object.keys(object) : listKeys(object);
      return isList ? keys.slice(keys.findLastIndex(isIndex) + 1) : keys;
    };
    const keys = listComparedKeys(expected);
    return hasValidCount(listComparedKeys(actual).length, keys.length) &&
      keys.every((key) => isEnumerable(actual, key) && isEqual(actual[key], expected[key]));
  }

  return isEqual(actualRoot, expectedRoot);
}

/** @type {(actual: unknown, expected: unknown, skipPrototype?: boolean) => boolean} */
export const isDeepStrictEqual = (actual, expected, skipPrototype) =>
  compareDeeply(actual, expected, { comparesPrototypes: !skipPrototype });
