// Runs callbacks in their poll scope, and holds the two queues that are drained after each task.

import { recordError } from "../failure.js";
import { enterScope, getCurrentScope, ROOT } from "./scope.js";

/** @typedef {{ job: () => void, scope: import("./scope.js").Scope }} Task */
/** @typedef {Task & { next?: QueuedTask }} QueuedTask */
/** @typedef {{ first?: QueuedTask, last?: QueuedTask }} TaskQueue */

/** @type {TaskQueue} */
const microtasks = { first: undefined, last: undefined };
/** @type {TaskQueue} */
const ticks = { first: undefined, last: undefined };
let hasUncaughtError = false;
/** @type {((error: unknown) => void) | undefined} */
let uncaughtErrorHandler;

/** @type {(queue: TaskQueue) => (job: () => void, scope?: Task["scope"]) => void} */
const createEnqueueFunction = (queue) => (job, scope = getCurrentScope()) => {
  const task = { job, scope, next: undefined };
  if (queue.first && queue.last) queue.last.next = task;
  else queue.first = task;
  queue.last = task;
};

export const enqueueMicrotask = createEnqueueFunction(microtasks);

/** Implements `process.nextTick`: `job` runs before the microtasks, or after all of them if one of them queued it. */
export const enqueueTick = createEnqueueFunction(ticks);

/** @param {TaskQueue} queue */
function drainQueue(queue) {
  while (queue.first) {
    const task = queue.first;
    queue.first = task.next;
    runTask(task);
  }
}

export function hasMicrotasks() {
  return microtasks.first !== undefined || ticks.first !== undefined;
}

export function runMicrotasks() {
  while (hasMicrotasks()) {
    drainQueue(ticks);
    drainQueue(microtasks);
  }
}

/** @param {Task} task */
export function runTask({ job, scope }) {
  enterScope(scope);
  try {
    job();
  } catch (error) {
    // The scenario cannot catch this error, so it must not be discarded with an attempt.
    enterScope(ROOT);
    if (uncaughtErrorHandler) return uncaughtErrorHandler(error);
    recordError(error);
    hasUncaughtError = true;
  }
}

/** Whether a callback has thrown. Its error is already recorded. */
export function hasCrashed() {
  return hasUncaughtError;
}

/**
 * Passes the errors that callbacks throw to `handler`, which must record them. The event loop then continues.
 * @param {((error: unknown) => void) | undefined} handler
 */
export function setUncaughtErrorHandler(handler) {
  uncaughtErrorHandler = handler;
}
