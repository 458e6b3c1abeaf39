// Distinguishes a procedure, which has no result, from a function whose result is `undefined`.
// host/crates/languages/typescript/src/annotate.rs inserts the marker and the calls that this module relies on.

import { getCurrentScope, ROOT } from "./scope.js";

const PROCEDURE_MARKER = /"tapgate:procedure"\)?;\s*\}$/;
const MARKER_SUFFIX_LENGTH = 256;

/**
 * The compiler moves an async function's body, with its marker, into a generator function.
 * @type {WeakMap<object, Function>}
 */
const asyncBodies = new WeakMap();

/**
 * @param {object} promise
 * @param {Function} body
 */
export function registerAsyncBody(promise, body) {
  if (getCurrentScope() !== ROOT) asyncBodies.set(promise, body);
}

/**
 * @param {unknown} callee
 * @param {any} result What the call returned, before it is awaited.
 */
export function isProcedureCall(callee, result) {
  const body = asyncBodies.get(result) ?? callee;
  if (typeof body !== "function") return false;
  return PROCEDURE_MARKER.test(Function.prototype.toString.call(body).slice(-MARKER_SUFFIX_LENGTH));
}

/**
 * Wraps a call that an attempt of `eventually` returns.
 * @param {unknown} result
 * @param {unknown} [callee]
 */
export function trackReturnedCall(result, callee) {
  getCurrentScope().hasNoResult = typeof result !== "boolean" && isProcedureCall(callee, result);
  return result;
}

/**
 * Wraps an expression that an attempt returns and that never has a result, such as a call of `forEach`.
 * @param {unknown} result
 */
export function trackReturnedVoid(result) {
  getCurrentScope().hasNoResult = true;
  return result;
}
