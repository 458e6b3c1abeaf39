// The event loop. Each of its turns runs one timer, immediate or finished host operation, and then the microtasks.

import runtime from "tapgate:javascript/runtime";
import { finishNextOperation, hasPendingOperations, hasReadyOperations, waitForOperations } from "./operations.js";
import { enterScope, getCurrentScope, ROOT } from "./scope.js";
import { hasCrashed, hasMicrotasks, runMicrotasks } from "./tasks.js";
import {
  beginTurn,
  createDueTimerTest,
  fireNextTimer,
  getTimeToNextTimer,
  hasReferencedTimers,
  hasTimers,
  listIntervalOrigins,
} from "./timers.js";

export { enqueueMicrotask, enqueueTick, hasCrashed, setUncaughtErrorHandler } from "./tasks.js";
export {
  getLastTimerId,
  hasPendingImmediates,
  listTimers,
  setTimerRef,
  startImmediate,
  startTimer,
  stopImmediate,
  stopTimer,
} from "./timers.js";

/** While timers are due without a pause, the operations are polled at this interval, in milliseconds. */
const BUSY_POLL_INTERVAL = 2;

let nextPollTime = 0;
/** The timers that were due at the last poll run first, so that a late response does not win against a timeout. */
let isEarlierTimerDue = () => false;

/** @param {number} timeout */
function pollOperations(timeout) {
  // A failure that an operation records meanwhile must not be discarded with an unrelated attempt.
  enterScope(ROOT);
  waitForOperations(timeout);
  isEarlierTimerDue = createDueTimerTest();
  if (hasTimers()) nextPollTime = runtime.now() + BUSY_POLL_INTERVAL;
}

function runTurn() {
  beginTurn();
  if (!hasReadyOperations()) {
    const timeout = getTimeToNextTimer();
    if (!hasPendingOperations()) {
      if (timeout > 0) runtime.sleep(timeout);
    } else if (timeout > 0 || runtime.now() >= nextPollTime) pollOperations(timeout);
  }
  if (hasReadyOperations() && !isEarlierTimerDue()) finishNextOperation();
  else if (hasTimers()) fireNextTimer();
}

/**
 * Runs microtasks, and further turns for as long as `shouldContinue` returns true and any work remains.
 * @param {() => boolean} shouldContinue
 */
export function runWhile(shouldContinue) {
  const scope = getCurrentScope();
  runMicrotasks();
  while ((hasTimers() || hasPendingOperations()) && !hasCrashed() && shouldContinue()) {
    runTurn();
    runMicrotasks();
  }
  enterScope(scope);
}

/** Runs the microtasks, the finished operations and the expired timers, without sleeping. */
export function runDueTasks() {
  if (!hasMicrotasks() && !hasTimers() && !hasPendingOperations()) return;
  const scope = getCurrentScope();
  if (hasPendingOperations()) pollOperations(0);
  runMicrotasks();
  const isTimerDue = createDueTimerTest();
  runWhile(() => hasReadyOperations() || isTimerDue());
  enterScope(scope);
}

/** Whether an operation, a referenced immediate or a referenced timer that fires once remains. */
function hasPendingWork() {
  return hasReferencedTimers() || hasPendingOperations();
}

/** Runs until only intervals and unreferenced timers are left, and returns the origin of each referenced interval. */
export function drainEventLoop() {
  runWhile(hasPendingWork);
  return listIntervalOrigins();
}
