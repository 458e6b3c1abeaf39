// The timers and immediates of the event loop. Fake timers replace the globals, and do not affect these.

import runtime from "tapgate:javascript/runtime";
import { getCurrentScope } from "./scope.js";
import { runTask } from "./tasks.js";
import { TimerQueue } from "./timer-queue.js";

/**
 * @typedef {object} TimerState
 * @property {number} id
 * @property {number} delay
 * @property {number} turn The number of the task that started it.
 * @property {boolean} isReferenced Whether the event loop waits for it before it ends.
 * @property {unknown} callback The function that was passed to `setTimeout` or `setInterval`.
 * @property {Error} [origin] The stack that started an interval. A timer that fires once has none.
 */
/** @typedef {TimerState & import("./tasks.js").Task & import("./timer-queue.js").QueueEntry} Timer */
/** @typedef {import("./tasks.js").Task & { id: number, turn: number, isReferenced: boolean }} Immediate */

/** As in Node.js, a shorter delay is ordered like this one. */
const MIN_DELAY = 1;

/** @type {TimerQueue<Timer>} */
const timerQueue = new TimerQueue();
/** @type {Map<unknown, Timer>} */
const timersById = new Map();
/** @type {Map<unknown, Immediate>} */
const immediatesById = new Map();
/** The number of referenced timers and immediates, without the intervals. */
let referencedCount = 0;
let lastId = 0;
let currentTurn = 0;

/**
 * @param {() => void} job
 * @param {number} delay
 * @param {unknown} [callback]
 */
export function startTimer(job, delay, isRepeating = false, callback = undefined) {
  /** @type {Timer} */
  const timer = {
    id: ++lastId,
    job,
    callback,
    scope: getCurrentScope(),
    delay: isRepeating ? Math.max(delay, MIN_DELAY) : delay,
    turn: 0,
    isReferenced: true,
    origin: isRepeating ? new Error() : undefined,
    deadline: 0,
    sequence: 0,
    heapIndex: 0,
  };
  if (!isRepeating) referencedCount++;
  timersById.set(timer.id, timer);
  scheduleTimer(timer);
  return timer.id;
}

/** @param {Timer} timer */
function scheduleTimer(timer) {
  timer.deadline = runtime.now() + Math.max(timer.delay, MIN_DELAY);
  timer.turn = currentTurn;
  timerQueue.insert(timer);
}

/**
 * Restarts the delay of a timer, and returns whether the timer exists.
 * @param {unknown} id
 */
export function restartTimer(id) {
  const timer = timersById.get(id);
  if (!timer) return false;
  timerQueue.remove(timer);
  scheduleTimer(timer);
  return true;
}

/** @param {unknown} id */
export function stopTimer(id) {
  const timer = timersById.get(id);
  if (!timer) return;
  setTimerRef(id, false);
  timersById.delete(id);
  timerQueue.remove(timer);
}

/** @param {() => void} job */
export function startImmediate(job) {
  const id = ++lastId;
  immediatesById.set(id, { id, job, scope: getCurrentScope(), turn: currentTurn, isReferenced: true });
  referencedCount++;
  return id;
}

/** @param {unknown} id */
export function stopImmediate(id) {
  if (!immediatesById.has(id)) return;
  setTimerRef(id, false);
  immediatesById.delete(id);
}

/**
 * @param {unknown} id Of a timer or an immediate.
 * @param {boolean} isReferenced
 */
export function setTimerRef(id, isReferenced) {
  const timer = timersById.get(id);
  const entry = timer ?? immediatesById.get(id);
  if (!entry || entry.isReferenced === isReferenced) return;
  entry.isReferenced = isReferenced;
  if (!timer?.origin) referencedCount += isReferenced ? 1 : -1;
}

/** Returns the timers in the order in which they were started. */
export function listTimers() {
  return Array.from(
    timersById.values(),
    ({ id, deadline, delay, origin, isReferenced, callback }) => ({
      id,
      deadline,
      period: origin && delay,
      isReferenced,
      callback,
    }),
  );
}

export function getLastTimerId() {
  return lastId;
}

export function hasPendingImmediates() {
  return immediatesById.size > 0;
}

export function hasTimers() {
  return timersById.size > 0 || immediatesById.size > 0;
}

/** Whether a referenced immediate, or a referenced timer that fires once, remains. */
export function hasReferencedTimers() {
  return referencedCount > 0;
}

/** Returns an Error with the stack that started each referenced interval. */
export function listIntervalOrigins() {
  return [...timersById.values()].flatMap(({ isReferenced, origin }) => isReferenced && origin ? [origin] : []);
}

/** Returns the milliseconds until the next timer or immediate is due, or Infinity if there is none. */
export function getTimeToNextTimer() {
  return immediatesById.size > 0 ? 0 : getRemainingTime(timerQueue.peek());
}

/** @param {Timer | undefined} timer */
function getRemainingTime(timer) {
  if (!timer) return Infinity;
  return timer.delay === 0 ? 0 : Math.max(timer.deadline - runtime.now(), 0);
}

/** Returns a function that tests whether a timer or an immediate that is due now has yet to run. */
export function createDueTimerTest() {
  if (!hasTimers()) return () => false;
  const now = runtime.now();
  const lastTurn = currentTurn;
  return () => {
    const timer = timerQueue.peek();
    if (timer && timer.turn <= lastTurn && (timer.delay === 0 || timer.deadline <= now)) return true;
    return (peekImmediate()?.turn ?? Infinity) <= lastTurn;
  };
}

function peekImmediate() {
  return immediatesById.size > 0 ? immediatesById.values().next().value : undefined;
}

/** Separates the timers that were started so far from later immediates. Call it before each task. */
export function beginTurn() {
  currentTurn++;
}

/** Runs the next timer or immediate. An immediate precedes the timers of its own task and of later ones. */
export function fireNextTimer() {
  const timer = /** @type {Timer} */ (timerQueue.peek());
  const immediate = peekImmediate();
  if (immediate && (getRemainingTime(timer) > 0 || timer.turn >= immediate.turn)) {
    stopImmediate(immediate.id);
    return runTask(immediate);
  }
  if (timer.origin) restartTimer(timer.id);
  else stopTimer(timer.id);
  runTask(timer);
}
