// The recursive equality of Jest and of Vitest.

import { getTypeTag, haveSameBytes, isAsymmetricMatcher, isEnumerable, isError, isObject, listKeys } from "./values.js";

/** @typedef {"jest" | "vitest"} Flavor */
/** @typedef {(this: any, first: any, second: any, testers: Tester[]) => boolean | undefined} Tester */

/**
 * @typedef {object} Rules
 * @property {Flavor} flavor
 * @property {Tester[]} testers The user's, which take precedence.
 * @property {boolean} [iterables] Compares the items of a Map, a Set or another iterable.
 * @property {boolean} [subset] The first value may have additional properties.
 * @property {boolean} [types] Compares constructors, the holes of arrays and the bytes of buffers.
 * @property {boolean} [undefinedKeys] A property whose value is `undefined` differs from a missing one.
 */

export class Comparison {
  /** @type {unknown[]} */
  #firstAncestors = [];
  /** @type {unknown[]} */
  #secondAncestors = [];
  /**
   * After a mismatch, the keys that lead to it, the innermost first.
   * @type {PropertyKey[]}
   */
  mismatchPath = [];

  /**
   * @param {any} first
   * @param {any} second
   * @param {Rules} rules
   * @returns {boolean}
   */
  compareValues(first, second, rules) {
    if (Object(first) !== first && Object(second) !== second && rules.testers.length === 0) {
      return Object.is(first, second);
    }
    const isFirstMatcher = isAsymmetricMatcher(first);
    if (isFirstMatcher !== isAsymmetricMatcher(second)) {
      const testers = rules.flavor === "vitest" ? listTesters(rules) : undefined;
      return Boolean(isFirstMatcher ? first.asymmetricMatch(second, testers) : second.asymmetricMatch(first, testers));
    }
    for (const tester of rules.testers) {
      const result = tester.call({ equals: EQUALS[rules.flavor] }, first, second, listTesters(rules));
      if (result !== undefined) return Boolean(result);
    }
    if (Object.is(first, second)) return true;
    for (let index = this.#firstAncestors.length - 1; index >= 0; index--) {
      const isFirstCycle = this.#firstAncestors[index] === first;
      const isSecondCycle = this.#secondAncestors[index] === second;
      if (isFirstCycle && isSecondCycle) return true;
      // A finite subset can follow a cycle of the first value.
      if (isSecondCycle || (isFirstCycle && !rules.subset)) return false;
    }
    this.#firstAncestors.push(first);
    this.#secondAncestors.push(second);
    const isEqual = this.#compareObjects(first, second, rules);
    this.#firstAncestors.pop();
    this.#secondAncestors.pop();
    if (isEqual) this.mismatchPath.length = 0;
    return isEqual;
  }

  /**
   * @param {any} first
   * @param {any} second
   * @param {Rules} rules
   * @returns {boolean}
   */
  #compareObjects(first, second, rules) {
    if (rules.iterables && areIterables(first, second, rules.flavor)) {
      const isEqual = this.#compareIterables(first, second, { ...rules, undefinedKeys: false });
      this.mismatchPath.length = 0;
      return isEqual;
    }
    if (rules.subset && isSubsetPattern(second)) {
      const keys = rules.flavor === "jest" ? listKeys(second) : Object.keys(second);
      return this.#compareKeys(first, second, keys, rules, (key) => hasPropertyBelowObject(first, key));
    }
    if (!isObject(first) || !isObject(second)) return false;
    if (rules.types) {
      const areArrays = Array.isArray(first) && Array.isArray(second);
      if (first.constructor !== second.constructor && !(areArrays && rules.flavor === "jest")) return false;
      if (areArrays) rules = { ...rules, undefinedKeys: true };
      if (first instanceof ArrayBuffer || ArrayBuffer.isView(first)) return haveSameBytes(first, second);
    }
    const areErrors = isError(first) && isError(second);
    if (areErrors && rules.flavor === "jest") return first.message === second.message;
    const tag = getTypeTag(first);
    if (tag !== getTypeTag(second)) return false;
    if (tag === "Boolean" || tag === "Number" || tag === "String") return Object.is(first.valueOf(), second.valueOf());
    if (tag === "Date") return rules.flavor === "jest" ? +first === +second : Object.is(+first, +second);
    if (tag === "RegExp") return first.source === second.source && first.flags === second.flags;
    if (tag === "URL") return first.href === second.href;
    if (areErrors) return this.#compareErrors(first, second, rules);
    const comparesLength = tag === "Array" && (rules.undefinedKeys || rules.flavor === "vitest");
    if (comparesLength && first.length !== second.length) return false;
    return this.#compareProperties(first, second, rules);
  }

  /**
   * @param {any} first
   * @param {any} second
   * @param {Rules} rules
   * @returns {boolean}
   */
  #compareErrors(first, second, rules) {
    const keys = ["name", "message"];
    if (second.cause !== undefined) keys.push("cause");
    if (first instanceof AggregateError && second instanceof AggregateError) keys.push("errors");
    return this.#compareKeys(first, second, keys, rules, () => true) &&
      this.compareValues({ ...first }, { ...second }, rules);
  }

  /**
   * @param {any} first
   * @param {any} second
   * @param {Rules} rules
   * @returns {boolean}
   */
  #compareProperties(first, second, rules) {
    /** @type {(owner: any, other: any, key: PropertyKey) => boolean} */
    const isComparable = (owner, other, key) => {
      if (rules.undefinedKeys) return isEnumerable(other, key);
      if (rules.flavor === "jest") {
        return isEnumerable(other, key) || owner[key] === undefined || isAsymmetricMatcher(owner[key]);
      }
      return isEnumerable(other, key) && other[key] !== undefined;
    };
    const listComparedKeys = (/** @type {any} */ object) =>
      rules.flavor === "vitest" && !rules.undefinedKeys
        ? listKeys(object).filter((key) => object[key] !== undefined)
        : listKeys(object);
    const firstKeys = listComparedKeys(first);
    if (!this.#compareKeys(first, second, firstKeys, rules, (key) => isComparable(first, second, key))) return false;
    const comparedKeys = new Set(firstKeys);
    const otherKeys = listComparedKeys(second).filter((key) => !comparedKeys.has(key));
    const isOptional = (/** @type {PropertyKey} */ key) =>
      !Object.hasOwn(first, key) && isComparable(second, first, key);
    return this.#compareKeys(first, second, otherKeys, rules, isOptional);
  }

  /**
   * @param {any} first
   * @param {any} second
   * @param {PropertyKey[]} keys
   * @param {Rules} rules
   * @param {(key: any) => boolean} hasKey
   * @returns {boolean}
   */
  #compareKeys(first, second, keys, rules, hasKey) {
    for (const key of keys) {
      if (hasKey(key) && this.compareValues(first[key], second[key], rules)) continue;
      this.mismatchPath.push(key);
      return false;
    }
    return true;
  }

  /**
   * @param {any} first
   * @param {any} second
   * @param {Rules} rules
   * @returns {boolean}
   */
  #compareIterables(first, second, rules) {
    if (first.constructor !== second.constructor) return false;
    if (first.size !== undefined && first.size !== second.size) return false;
    /** @type {(firstItem: unknown, secondItem: unknown) => boolean} */
    const isEqual = (firstItem, secondItem) => this.compareValues(firstItem, secondItem, rules);
    const firstItems = [...first];
    const secondItems = [...second];
    const tag = getTypeTag(first);
    if (tag === "Set") {
      return firstItems.every((item) => second.has(item) || secondItems.some((other) => isEqual(item, other)));
    }
    if (tag === "Map") {
      return firstItems.every(([key, value]) =>
        (second.has(key) && isEqual(value, second.get(key))) ||
        secondItems.some(([otherKey, otherValue]) => isEqual(key, otherKey) && isEqual(value, otherValue))
      );
    }
    return firstItems.length === secondItems.length &&
      firstItems.every((item, index) => isEqual(item, secondItems[index])) &&
      (ArrayBuffer.isView(first) || isEqual(Object.entries(first), Object.entries(second)));
  }
}

/** @type {(first: any, second: any, flavor: Flavor) => boolean} */
function areIterables(first, second, flavor) {
  const isIterable = (/** @type {any} */ value) =>
    isObject(value) && !Array.isArray(value) && Boolean(value[Symbol.iterator]) &&
    (flavor === "vitest" || !ArrayBuffer.isView(value));
  return isIterable(first) && isIterable(second);
}

/** @param {unknown} value */
function isSubsetPattern(value) {
  return isObject(value) && !Array.isArray(value) && ![Error, Date, Set, Map].some((type) => value instanceof type);
}

/** @type {(object: any, key: PropertyKey) => boolean} */
export function hasPropertyBelowObject(object, key) {
  return isObject(object) && object !== Object.prototype &&
    (Object.hasOwn(object, key) || hasPropertyBelowObject(Object.getPrototypeOf(object), key));
}

/** @type {(first: unknown, second: unknown, rules: Rules) => boolean} */
export const areEqual = (first, second, rules) => new Comparison().compareValues(first, second, rules);

/**
 * A custom matcher selects the built-in rules by passing these testers to `equals`.
 * @type {Record<"iterables" | "subset" | "types", Tester>}
 */
export const RULE_TESTERS = {
  iterables: (first, second, testers = []) =>
    areIterables(first, second, "jest") ? EQUALS.jest(first, second, [...testers, RULE_TESTERS.iterables]) : undefined,
  subset: (first, second, testers = []) =>
    isSubsetPattern(second) ? EQUALS.jest(first, second, [...testers, RULE_TESTERS.subset]) : undefined,
  types: () => undefined,
};

/** @type {(rules: Rules) => Tester[]} */
function listTesters(rules) {
  const ruleTesters = Object.entries(RULE_TESTERS).filter(([rule]) => /** @type {any} */ (rules)[rule]);
  return [...rules.testers, ...ruleTesters.map(([, tester]) => tester)];
}

/** @type {(flavor: Flavor) => (first: unknown, second: unknown, testers?: Tester[], isStrict?: boolean) => boolean} */
const createEquals = (flavor) => (first, second, testers = [], isStrict = false) =>
  areEqual(first, second, {
    flavor,
    testers: testers.filter((tester) => !Object.values(RULE_TESTERS).includes(tester)),
    iterables: testers.includes(RULE_TESTERS.iterables),
    subset: testers.includes(RULE_TESTERS.subset),
    types: testers.includes(RULE_TESTERS.types),
    undefinedKeys: isStrict,
  });

/** The `equals` function that custom matchers and testers receive. */
export const EQUALS = { jest: createEquals("jest"), vitest: createEquals("vitest") };
