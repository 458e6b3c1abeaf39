// Classifies the values that assertions compare and print.

/** @type {(value: unknown) => string} */
export const getTypeTag = (value) => Object.prototype.toString.call(value).slice(8, -1);

/** @type {(value: unknown) => boolean} */
export const isObject = (value) => typeof value === "object" && value !== null;

/** @type {(value: unknown) => boolean} */
export const isError = (value) => value instanceof Error || getTypeTag(value) === "Error";

/** @type {(value: any) => boolean} */
export const isAsymmetricMatcher = (value) => typeof value?.asymmetricMatch === "function";

/** @type {(value: any) => boolean} */
export const isMockFunction = (value) => typeof value === "function" && value._isMockFunction === true;

/** @type {(object: object, key: PropertyKey) => boolean} */
export const isEnumerable = (object, key) => Object.prototype.propertyIsEnumerable.call(object, key);

/**
 * Returns the own enumerable keys, symbols included.
 * @param {object} object
 * @returns {(string | symbol)[]}
 */
export function listKeys(object) {
  const keys = Object.keys(object);
  const symbols = Object.getOwnPropertySymbols(object);
  return symbols.length === 0 ? keys : [...keys, ...symbols.filter((symbol) => isEnumerable(object, symbol))];
}

/**
 * @param {ArrayBufferLike | ArrayBufferView} source
 * @returns {Uint8Array}
 */
export function viewBytes(source) {
  return ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
}

/** @type {(first: ArrayBufferLike | ArrayBufferView, second: ArrayBufferLike | ArrayBufferView) => boolean} */
export function haveSameBytes(first, second) {
  const secondBytes = viewBytes(second);
  return first.byteLength === second.byteLength && viewBytes(first).every((byte, index) => byte === secondBytes[index]);
}

/**
 * Whether each of `expectedItems` matches an item of `actualItems` that no other has matched.
 * @template T
 * @param {Iterable<T>} actualItems
 * @param {Iterable<T>} expectedItems
 * @param {(actual: T, expected: T) => boolean} isMatch
 */
export function matchDistinctItems(actualItems, expectedItems, isMatch) {
  const unmatched = [...actualItems];
  return [...expectedItems].every((expected) => {
    const index = unmatched.findIndex((actual) => isMatch(actual, expected));
    return index >= 0 && unmatched.splice(index, 1).length === 1;
  });
}

/**
 * Calls `action`, and returns what it threw, in an object because `undefined` can be thrown too.
 * @param {() => unknown} action
 * @returns {{ value: any } | undefined}
 */
export function captureThrown(action) {
  try {
    action();
  } catch (value) {
    return { value };
  }
}
