// Calls the methods of an underlying source, sink or transformer.

import { createDeferred, inspectPromise, onSettled } from "../../runtime/promise.js";
import { enqueueMicrotask } from "../../runtime/tasks.js";
import { createArgumentTypeError, createCodedError } from "../webidl.js";

/** @typedef {import("../../runtime/promise.js").Deferred} Deferred */

/** @param {string} message */
export function createStateError(message) {
  return createCodedError(TypeError, "ERR_INVALID_STATE", `Invalid state: ${message}`);
}

/**
 * Returns a method of `target`, bound to it, or undefined if there is none.
 * @type {(target: any, name: string) => ((...args: any[]) => unknown) | undefined}
 */
export function bindOptionalMethod(target, name) {
  const method = target?.[name];
  if (method === undefined) return undefined;
  if (typeof method !== "function") throw createArgumentTypeError(`\`${name}\``, "a function", method);
  return method.bind(target);
}

/**
 * Awaits the result of `algorithm`. An error that it throws is treated as a rejection.
 * @type {(algorithm: () => unknown, onFulfilled: (value: any) => void, onRejected: (error: unknown) => void) => void}
 */
export function runAlgorithm(algorithm, onFulfilled, onRejected) {
  try {
    onSettled(algorithm(), onFulfilled, onRejected);
  } catch (error) {
    enqueueMicrotask(() => onRejected(error));
  }
}

/**
 * Rejects `deferred`, or a replacement if it has settled, and returns the one that was rejected.
 * @type {(deferred: Deferred, error: unknown) => Deferred}
 */
export function rejectOrReplace(deferred, error) {
  const rejected = inspectPromise(deferred.promise).state === "pending" ? deferred : createDeferred("none");
  rejected.reject(error);
  return rejected;
}

/**
 * Returns a promise that `operation` settles. The caller need not await it, but must handle its rejection.
 * @param {(deferred: Deferred) => void} operation
 */
export function startOperation(operation) {
  const deferred = createDeferred("optional");
  try {
    operation(deferred);
  } catch (error) {
    deferred.reject(error);
  }
  return deferred.promise;
}
