import { describeType } from "../conversions.js";
import { Promise } from "../runtime/promise.js";
import { Blob, File } from "./blob.js";
import { DOMException } from "./dom-exception.js";

const NATIVE_ERROR_CLASSES = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

/**
 * @param {any} value
 * @param {{ transfer?: ArrayBuffer[] }} [options]
 * @returns {any}
 */
export function structuredClone(value, options = undefined) {
  const copy = cloneValue(value, new Map());
  for (const buffer of options?.transfer ?? []) {
    if (!(buffer instanceof ArrayBuffer)) {
      throw new DOMException("only an ArrayBuffer can be transferred", "DataCloneError");
    }
    buffer.transfer(0);
  }
  return copy;
}

/**
 * @param {any} value
 * @param {Map<unknown, unknown>} copies
 * @returns {any}
 */
function cloneValue(value, copies) {
  const isUncloneable = value instanceof Promise || value instanceof WeakMap || value instanceof WeakSet;
  if (typeof value === "function" || typeof value === "symbol" || isUncloneable) {
    throw new DOMException(`${describeType(value)} could not be cloned.`, "DataCloneError");
  }
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);

  const cloneItem = (/** @type {unknown} */ item) => cloneValue(item, copies);
  const copy = createEmptyCopy(value, cloneItem);
  copies.set(value, copy);
  if (value instanceof Map) value.forEach((item, key) => copy.set(cloneItem(key), cloneItem(item)));
  else if (value instanceof Set) value.forEach((item) => copy.add(cloneItem(item)));
  else if (value instanceof Error) {
    copy.stack = value.stack;
    if ("cause" in value) Object.defineProperty(copy, "cause", { value: cloneItem(value.cause), writable: true });
  } else if (!ArrayBuffer.isView(value) && !(value instanceof String)) {
    for (const [key, item] of Object.entries(value)) {
      Object.defineProperty(copy, key, {
        value: cloneItem(item),
        writable: true,
        enumerable: true,
        configurable: true,
      });
    }
  }
  return copy;
}

/**
 * Creates a value of the same type, without the members that could form a cycle.
 * @type {(value: any, cloneItem: (item: unknown) => any) => any}
 */
function createEmptyCopy(value, cloneItem) {
  if (Array.isArray(value)) return new Array(value.length);
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  if (value instanceof Date) return new Date(value.getTime());
  if (value instanceof RegExp) return new RegExp(value);
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (value instanceof Number || value instanceof String || value instanceof Boolean) return Object(value.valueOf());
  if (value instanceof File) return new File([value], value.name, value);
  if (value instanceof Blob) return new Blob([value], value);
  if (value instanceof DOMException) return new DOMException(value.message, value.name);
  if (value instanceof Error) {
    return new (NATIVE_ERROR_CLASSES.find(({ name }) => name === value.name) ?? Error)(value.message);
  }
  if (!ArrayBuffer.isView(value)) return {};
  const length = "length" in value ? value.length : value.byteLength;
  return Reflect.construct(value instanceof Uint8Array ? Uint8Array : value.constructor, [
    cloneItem(value.buffer),
    value.byteOffset,
    length,
  ]);
}
