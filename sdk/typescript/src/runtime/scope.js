// Tracks the `eventually` call that the running code belongs to.
//
// The host buffers failures in the innermost open poll and may discard them. Asynchronous tasks
// interleave, so the polls that a task does not belong to are suspended before it runs.

import runtime from "tapgate:javascript/runtime";

/**
 * @typedef {object} Scope
 * @property {number} suspensionId The id for `runtime.resume`, while the poll is suspended.
 * @property {Scope | undefined} parent
 * @property {boolean} isOpen
 * @property {boolean} [hasNoResult] The current attempt returned a call of a procedure.
 */

/** @type {Scope} */
export const ROOT = { parent: undefined, isOpen: true, suspensionId: 0 };

/**
 * The polls that are open in the host and not suspended, the innermost last.
 * @type {Scope[]}
 */
const activeScopes = [];

let openedScopeCount = 0;

/** Whether `eventually` has been called on this instance. */
export function hasOpenedScope() {
  return openedScopeCount > 0;
}

export function getCurrentScope() {
  return activeScopes[activeScopes.length - 1] ?? ROOT;
}

/** Must be called after the host has opened a poll. */
export function openScope() {
  const scope = { parent: getCurrentScope(), isOpen: true, suspensionId: 0 };
  activeScopes.push(scope);
  openedScopeCount++;
  return scope;
}

/** Must be called after the host has ended its innermost poll. Code that outlives it moves to its parent. */
export function closeScope() {
  const scope = activeScopes.pop();
  if (scope) scope.isOpen = false;
}

/** @type {(scope: Scope | undefined, ancestor: Scope) => boolean} */
export function isWithinScope(scope, ancestor) {
  return scope !== undefined && (scope === ancestor || isWithinScope(scope.parent, ancestor));
}

/** @param {Scope} scope */
export function enterScope(scope) {
  if (scope === getCurrentScope()) return;
  const targetScopes = [];
  for (let ancestor = scope; ancestor.parent; ancestor = ancestor.parent) {
    if (ancestor.isOpen) targetScopes.unshift(ancestor);
  }
  let sharedCount = 0;
  while (sharedCount < activeScopes.length && activeScopes[sharedCount] === targetScopes[sharedCount]) sharedCount++;
  for (const exited of activeScopes.splice(sharedCount).reverse()) exited.suspensionId = runtime.park();
  for (const entered of targetScopes.slice(sharedCount)) {
    runtime.resume(entered.suspensionId);
    activeScopes.push(entered);
  }
}
