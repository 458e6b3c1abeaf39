// The host operations that run in the background, such as the requests of `fetch`.

import timers from "tapgate:scenario/timers@0.1.1";
import io from "wasi:io/poll@0.2.12";
import { getCurrentScope } from "./scope.js";
import { runTask } from "./tasks.js";

/**
 * @typedef {object} Operation
 * @property {import("wasi:io/poll@0.2.12").Pollable} pollable
 * @property {Disposable} handle The parent resource of `pollable`. Disposing it cancels the operation.
 * @property {() => void} job Runs when the operation has ended, and must consume `handle`.
 * @property {Error} origin
 * @property {import("./scope.js").Scope} scope
 */

/** The host runs fewer operations at once, in order, so the later ones are still in its queue. */
const MAX_POLLED_COUNT = 512;

/** @type {Set<Operation>} */
const pendingOperations = new Set();
/** @type {Set<Operation>} */
const readyOperations = new Set();

/**
 * @param {Omit<Operation, "scope">} description
 * @returns {Operation}
 */
export function watchOperation({ pollable, handle, job, origin }) {
  const operation = { pollable, handle, job, origin, scope: getCurrentScope() };
  pendingOperations.add(operation);
  return operation;
}

/** @param {Operation} operation */
function removeOperation(operation) {
  if (!pendingOperations.delete(operation)) return false;
  readyOperations.delete(operation);
  operation.pollable[Symbol.dispose]();
  return true;
}

/**
 * Does nothing if `operation` has ended. Otherwise its job never runs.
 * @param {Operation} operation
 */
export function cancelOperation(operation) {
  if (removeOperation(operation)) operation.handle[Symbol.dispose]();
}

export function cancelOperations() {
  for (const operation of [...pendingOperations]) cancelOperation(operation);
}

export function hasPendingOperations() {
  return pendingOperations.size > 0;
}

export function hasReadyOperations() {
  return readyOperations.size > 0;
}

export function listOperationOrigins() {
  return Array.from(pendingOperations, ({ origin }) => origin);
}

/**
 * Blocks until an operation has ended or `timeout` milliseconds have passed.
 * @param {number} timeout
 */
export function waitForOperations(timeout) {
  const operations = pendingOperations.values().take(MAX_POLLED_COUNT).toArray();
  const pollables = operations.map(({ pollable }) => pollable);
  const timer = timeout === Infinity ? undefined : timers.startTimer(timeout);
  if (timer) pollables.push(timer);
  const readyIndices = io.poll(pollables).sort((left, right) => left - right);
  timer?.[Symbol.dispose]();
  for (const index of readyIndices) if (index < operations.length) readyOperations.add(operations[index]);
}

export function finishNextOperation() {
  const [operation] = readyOperations;
  removeOperation(operation);
  runTask(operation);
}
