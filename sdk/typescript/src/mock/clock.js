// A clock whose timers run only when a test advances it.

import { requireArgument } from "../expect/matchers/support.js";

const MAX_DELAY_MS = 2 ** 31 - 1;

/** @typedef {"timeout" | "interval" | "immediate"} TimerKind */
/** @typedef {{ id: number, kind: TimerKind, job: () => void, delay: number, deadline: number }} FakeTimer */

/** The ids are distinct from those of real timers, which `clearTimeout` passes on. */
let lastTimerId = 1e12;

/** @type {(first: FakeTimer, second: FakeTimer) => boolean} */
function runsBefore(first, second) {
  if (first.deadline !== second.deadline) return first.deadline < second.deadline;
  const isFirstImmediate = first.kind === "immediate";
  return isFirstImmediate === (second.kind === "immediate") ? first.id < second.id : isFirstImmediate;
}

/** @param {number} duration */
function requireDuration(duration) {
  requireArgument(Number.isFinite(duration) && duration >= 0, "the time to advance", "a non-negative number", duration);
}

export class FakeClock {
  /** The milliseconds that the clock has advanced. Deadlines use it, so `setDate` moves no timer. */
  elapsedTime = 0;
  /**
   * The callbacks of a fake `process.nextTick` and `queueMicrotask`.
   * @type {(() => void)[]}
   */
  ticks = [];
  /** @type {Map<number, FakeTimer>} */
  #timers = new Map();
  #startDate;
  #loopLimit;
  /** It is 1 while a timer runs, so that a timer which restarts itself cannot stop the clock. */
  #minimumDelay = 0;

  /**
   * @param {number} date
   * @param {number} loopLimit
   */
  constructor(date, loopLimit) {
    this.#startDate = date;
    this.#loopLimit = loopLimit;
  }

  getDate() {
    return this.#startDate + Math.floor(this.elapsedTime);
  }

  /** @param {number} date */
  setDate(date) {
    this.#startDate = date - Math.floor(this.elapsedTime);
  }

  countTimers() {
    return this.#timers.size + this.ticks.length;
  }

  /** Returns the time until the last timer is due. */
  getRemainingTime() {
    return this.#timers.values().reduce((longest, timer) => Math.max(longest, timer.deadline - this.elapsedTime), 0);
  }

  /**
   * @param {() => void} job
   * @param {unknown} requestedDelay
   * @param {TimerKind} kind
   */
  addTimer(job, requestedDelay, kind) {
    const delay = Math.max(Math.trunc(Number(requestedDelay)) || 0, 0);
    const timer = { id: ++lastTimerId, kind, job, delay: delay > MAX_DELAY_MS ? 1 : delay, deadline: 0 };
    this.scheduleTimer(timer);
    return timer;
  }

  /** @param {FakeTimer} timer */
  scheduleTimer(timer) {
    timer.deadline = this.elapsedTime + Math.max(timer.delay, this.#minimumDelay);
    this.#timers.set(timer.id, timer);
  }

  /** @param {number} id */
  removeTimer(id) {
    return this.#timers.delete(id);
  }

  removeAllTimers() {
    this.#timers.clear();
    this.ticks.length = 0;
  }

  runTicks() {
    for (let count = 0; this.ticks.length > 0; count++) {
      this.#checkLoopLimit(count);
      this.ticks.shift()?.();
    }
  }

  /** @param {number} count */
  #checkLoopLimit(count) {
    if (count >= this.#loopLimit) throw new Error(`Aborting after running ${count} timers, assuming an infinite loop!`);
  }

  /**
   * Yields the next timer for as long as one is due by `endTime`.
   * @param {number} endTime
   */
  *#iterateDueTimers(endTime) {
    while (this.#timers.size > 0) {
      const timer = this.#timers.values().reduce((first, other) => runsBefore(first, other) ? first : other);
      if (timer.deadline > endTime) return;
      yield timer;
    }
  }

  /** @param {FakeTimer} timer */
  #runTimer(timer, minimumDelay = 1) {
    this.elapsedTime = Math.max(this.elapsedTime, timer.deadline);
    if (timer.kind === "interval") timer.deadline += Math.max(timer.delay, 1);
    else this.removeTimer(timer.id);
    this.#minimumDelay = minimumDelay;
    try {
      timer.job();
    } finally {
      this.#minimumDelay = 0;
    }
    this.runTicks();
  }

  /**
   * Advances as `node:test` does: the time changes first, and the timers that are then due all see that time.
   * @param {number} duration
   */
  jumpBy(duration) {
    requireDuration(duration);
    this.elapsedTime += duration;
    for (const timer of this.#iterateDueTimers(this.elapsedTime)) this.#runTimer(timer, 0);
  }

  // Each of the following generators yields after a timer, where an asynchronous caller lets promises settle.

  /** @param {number} duration */
  *advanceBy(duration) {
    requireDuration(duration);
    const endTime = this.elapsedTime + duration;
    this.runTicks();
    for (const timer of this.#iterateDueTimers(endTime)) yield this.#runTimer(timer);
    this.elapsedTime = Math.max(this.elapsedTime, endTime);
  }

  *runAllTimers() {
    this.runTicks();
    let count = 0;
    for (const timer of this.#iterateDueTimers(Infinity)) {
      this.#checkLoopLimit(count++);
      yield this.#runTimer(timer);
    }
  }

  *runPendingTimers() {
    yield* this.advanceBy(this.getRemainingTime());
  }

  /** @param {number} stepCount */
  *advanceToNextTimer(stepCount) {
    this.runTicks();
    for (const timer of this.#iterateDueTimers(Infinity).take(stepCount)) {
      yield this.#runTimer(timer);
      yield* this.advanceBy(0);
    }
  }
}
