// The conventions that all classes of the web platform share.

import { describeType } from "../conversions.js";
import { Promise } from "../runtime/promise.js";

export const INSPECT = Symbol.for("nodejs.util.inspect.custom");

/**
 * The key of an own property with the state that Node.js exposes to a deep comparison. Without it, `deepEqual`
 * would accept instances that differ only in their private fields.
 */
export const COMPARED_STATE = Symbol("state");

/** The first argument of a constructor that only the SDK may call. */
export const INTERNAL = Symbol();

/**
 * Creates an error with a `code`, as Node.js does.
 * @param {new (message: string) => Error} errorClass
 * @param {string} code
 * @param {string} message
 */
export function createCodedError(errorClass, code, message) {
  return Object.assign(new errorClass(message), { code });
}

/** @type {(name: string, expected: string, value: unknown) => Error} */
export function createArgumentTypeError(name, expected, value) {
  return createCodedError(TypeError, "ERR_INVALID_ARG_TYPE", `${name} must be ${expected}, not ${describeType(value)}`);
}

/** @param {unknown} token */
export function rejectPublicConstruction(token) {
  if (token !== INTERNAL) throw createCodedError(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
}

/** @type {(name: string, actualCount: number, minCount: number) => void} */
export function requireArguments(name, actualCount, minCount) {
  if (actualCount >= minCount) return;
  const message = `${name}: ${minCount} argument${minCount === 1 ? "" : "s"} required, but ${actualCount} found.`;
  throw createCodedError(TypeError, "ERR_MISSING_ARGS", message);
}

/** @param {unknown} value */
export function toWellFormedString(value) {
  return `${value}`.toWellFormed();
}

/**
 * Nothing can await what a callback returns, but its rejection must still be reported.
 * @param {unknown} result
 */
export function detachResult(result) {
  // Calling `then` on another thenable, such as a query builder, would start it.
  if (result instanceof Promise) Promise.prototype.then.call(result);
}

/**
 * Gives a class its `Symbol.toStringTag`, makes its members enumerable, and defines how it is inspected.
 * @template {{ prototype: any, name: string }} T
 * @param {T} constructor
 * @param {string[] | ((instance: T["prototype"]) => unknown)} [inspected] The properties, or the value, to show.
 */
export function defineInterface(constructor, inspected) {
  const { prototype, name } = constructor;
  for (const key of Object.getOwnPropertyNames(prototype)) {
    if (key !== "constructor") Object.defineProperty(prototype, key, { enumerable: true });
  }
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
  if (!inspected) return;
  /** @type {(this: any, depth: number, options: object, inspect: Function) => string} */
  const value = function (_depth, options, inspect) {
    const shown = Array.isArray(inspected)
      ? Object.fromEntries(inspected.map((key) => [key, this[key]]))
      : inspected(this);
    return `${name} ${inspect(shown, options)}`;
  };
  Object.defineProperty(prototype, INSPECT, { value, writable: true, configurable: true });
}

/**
 * Defines read-only constants on a class and on its prototype.
 * @param {{ prototype: object }} constructor
 * @param {Record<string, number>} constants
 */
export function defineConstants(constructor, constants) {
  for (const [name, value] of Object.entries(constants)) {
    Object.defineProperty(constructor, name, { value, enumerable: true });
    Object.defineProperty(constructor.prototype, name, { value, enumerable: true });
  }
}

/**
 * Defines `entries`, `keys`, `values`, `forEach` and iteration. An iterator sees changes that are made meanwhile.
 * @template {{ prototype: any }} T
 * @param {T} constructor
 * @param {(instance: T["prototype"]) => [string, unknown][]} getPairs
 */
export function definePairIterators({ prototype }, getPairs) {
  /** @type {(instance: unknown, select: (pair: [string, unknown]) => unknown) => Generator<any>} */
  const iterate = function* (instance, select) {
    for (let index = 0; index < getPairs(instance).length; index++) yield select(getPairs(instance)[index]);
  };
  Object.assign(prototype, {
    entries() {
      return iterate(this, ([name, value]) => [name, value]);
    },
    keys() {
      return iterate(this, ([name]) => name);
    },
    values() {
      return iterate(this, ([, value]) => value);
    },
    /** @type {(callback: Function, receiver?: unknown) => void} */
    forEach(callback, receiver = undefined) {
      if (typeof callback !== "function") throw createArgumentTypeError("the callback", "a function", callback);
      for (const [name, value] of iterate(this, (pair) => pair)) callback.call(receiver, value, name, this);
    },
  });
  Object.defineProperty(prototype, Symbol.iterator, { value: prototype.entries, writable: true, configurable: true });
}
