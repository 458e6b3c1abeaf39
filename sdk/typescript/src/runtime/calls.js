// Tracks the call of an async function or a `then` handler, inside `eventually`, in which a check failed.
//
// A task queue starts its next task where the previous one ended, which may be inside an unrelated attempt.
// That is detectable only when the task settles a promise that was created outside the attempt.

import { getCurrentScope, ROOT } from "./scope.js";

/** @typedef {{ caller: Call | undefined, scope: import("./scope.js").Scope, failure?: Error }} Call */

/** @type {Call | undefined} */
let runningCall;

export function getCurrentCall() {
  return runningCall && (runningCall.scope === getCurrentScope() || !runningCall.scope.isOpen)
    ? runningCall
    : undefined;
}

/** @returns {Call | undefined} */
export function createCall() {
  const scope = getCurrentScope();
  return scope === ROOT ? undefined : { caller: getCurrentCall(), scope };
}

/**
 * Makes `call` the running call, and returns the previous one.
 * @param {Call | undefined} call
 */
export function switchCall(call) {
  const previous = runningCall;
  runningCall = call;
  return previous;
}

/**
 * @param {Call | undefined} call
 * @param {Error} failure
 */
export function markCallFailed(call, failure) {
  for (; call; call = call.caller) call.failure ??= failure;
}
