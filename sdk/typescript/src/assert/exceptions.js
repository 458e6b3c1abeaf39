// The assertions of `node:assert` about what a function throws or a promise rejects with.

import { formatValue } from "../expect/format.js";
import { isObject } from "../expect/values.js";
import { isDeepStrictEqual } from "./deep-equality.js";
import { createArgumentError, createFailure, createTypeError } from "./errors.js";

/** @typedef {{ value: any } | undefined} Thrown */

/** @type {(operator: string) => string} */
const getOutcomeName = (operator) => /reject/i.test(operator) ? "rejection" : "exception";

/**
 * Describes how a thrown value differs from what a class, a function, a RegExp or an object requires.
 * @param {any} actual
 * @param {any} expected
 * @returns {string | undefined}
 */
function describeMismatch(actual, expected) {
  if (expected instanceof RegExp) {
    return expected.exec(String(actual)) ? undefined : `The input did not match the regular expression ${expected}.`;
  }
  if (typeof expected === "function") {
    if (expected.prototype !== undefined && actual instanceof expected) return;
    if (Object.prototype.isPrototypeOf.call(Error, expected)) {
      return `The error is expected to be an instance of "${expected.name}".`;
    }
    const result = expected.call({}, actual);
    if (result === true) return;
    return `The validation function is expected to return "true". Received ${formatValue(result)}`;
  }
  if (!isObject(actual)) return "The thrown value is expected to be an object.";
  const keys = [...Object.keys(expected), ...expected instanceof Error ? ["name", "message"] : []];
  if (keys.length === 0) {
    throw createTypeError("ERR_INVALID_ARG_VALUE", "The argument 'error' may not be an empty object.");
  }
  const key = keys.find((key) => {
    const matchesPattern = typeof actual[key] === "string" && expected[key] instanceof RegExp &&
      expected[key].exec(actual[key]);
    return !matchesPattern && !(key in actual && isDeepStrictEqual(actual[key], expected[key]));
  });
  if (key === undefined) return;
  return `The error's "${key}" is expected to be ${formatValue(expected[key])}. Received ${formatValue(actual[key])}`;
}

/** @type {(operator: string, thrown: Thrown, args: any[]) => void} */
export function requireException(operator, thrown, args) {
  if (typeof args[0] === "string") {
    if (args.length > 1) throw createArgumentError("error", "an object, a function or a RegExp", args[0]);
    if (thrown && (isObject(thrown.value) ? thrown.value.message : thrown.value) === args[0]) {
      throw createTypeError("ERR_AMBIGUOUS_ARGUMENT", `The error "${args[0]}" is identical to the "message" argument.`);
    }
    return requireException(operator, thrown, [undefined, args[0]]);
  }
  const [expected, message] = args;
  if (expected !== undefined && expected !== null && Object(expected) !== expected) {
    throw createArgumentError("error", "an object, a function or a RegExp", expected);
  }
  if (!thrown) {
    const name = expected?.name ? ` (${expected.name})` : "";
    const text = `Missing expected ${getOutcomeName(operator)}${name}${message ? `: ${message}` : "."}`;
    throw createFailure({ expected, operator }, [text]);
  }
  const mismatch = expected ? describeMismatch(thrown.value, expected) : undefined;
  if (mismatch) throw createFailure({ actual: thrown.value, expected, operator, message: mismatch }, [message]);
}

/** @type {(operator: string, thrown: Thrown, args: any[]) => void} */
export function rejectException(operator, thrown, args) {
  if (!thrown) return;
  const [expected, message] = typeof args[0] === "string" ? [undefined, args[0]] : args;
  if (expected && typeof expected !== "function" && !(expected instanceof RegExp)) {
    throw createArgumentError("expected", "a function or a RegExp", expected);
  }
  if (expected && describeMismatch(thrown.value, expected)) throw thrown.value;
  const text = `Got unwanted ${getOutcomeName(operator)}${message ? `: ${message}` : "."}`;
  throw createFailure({ actual: thrown.value, expected, operator }, [
    `${text}\nActual message: "${thrown.value?.message}"`,
  ]);
}

/**
 * Returns the promise that `rejects` or `doesNotReject` examines.
 * @param {any} source
 */
export function getPromise(source) {
  const promise = typeof source === "function" ? source() : source;
  if (typeof promise?.then === "function" && typeof promise.catch === "function") return promise;
  if (typeof source !== "function") throw createArgumentError("promiseFn", "a function or a promise", source);
  throw createTypeError(
    "ERR_INVALID_RETURN_VALUE",
    `The "promiseFn" function must return a promise. Received ${formatValue(promise)}`,
  );
}
