// The scheduling globals, with the Timeout and Immediate objects of Node.js. Every export is installed as a global.

import { enqueueMicrotask } from "../runtime/tasks.js";
import { restartTimer, setTimerRef, startImmediate, startTimer, stopImmediate, stopTimer } from "../runtime/timers.js";
import { createArgumentTypeError, detachResult } from "./webidl.js";

/** Node.js replaces a longer delay with the shortest one. */
const MAX_DELAY = 2 ** 31 - 1;

/** @type {(callback: unknown, args: unknown[], receiver?: unknown) => () => void} */
function createJob(callback, args, receiver) {
  if (typeof callback !== "function") throw createArgumentTypeError("a callback", "a function", callback);
  return () => detachResult(callback.apply(receiver, args));
}

class ScheduledCallback {
  _id = 0;
  #isReferenced = true;

  ref() {
    setTimerRef(this._id, this.#isReferenced = true);
    return this;
  }

  unref() {
    setTimerRef(this._id, this.#isReferenced = false);
    return this;
  }

  hasRef() {
    return this.#isReferenced;
  }
}

class Timeout extends ScheduledCallback {
  /** @type {(() => void) | undefined} */
  #job;
  #delay;

  /**
   * @param {unknown} callback
   * @param {unknown} delay
   * @param {unknown[]} args
   * @param {boolean} isRepeating
   */
  constructor(callback, delay, args, isRepeating) {
    super();
    const milliseconds = Number(delay);
    this.#job = createJob(callback, args, this);
    this.#delay = milliseconds > 0 && milliseconds <= MAX_DELAY ? milliseconds : 0;
    this._id = startTimer(this.#job, this.#delay, isRepeating, callback);
  }

  /** Restarts the delay, also after the timer has fired. */
  refresh() {
    if (this.#job && !restartTimer(this._id)) {
      this._id = startTimer(this.#job, this.#delay);
      setTimerRef(this._id, this.hasRef());
    }
    return this;
  }

  close() {
    stopTimer(this._id);
    this.#job = undefined;
    return this;
  }

  [Symbol.toPrimitive]() {
    return this._id;
  }

  [Symbol.dispose]() {
    this.close();
  }
}

class Immediate extends ScheduledCallback {
  [Symbol.dispose]() {
    stopImmediate(this._id);
  }
}

/** @type {(callback: unknown, delay?: unknown, ...args: unknown[]) => Timeout} */
export function setTimeout(callback, delay, ...args) {
  return new Timeout(callback, delay, args, false);
}

/** @type {(callback: unknown, delay?: unknown, ...args: unknown[]) => Timeout} */
export function setInterval(callback, delay, ...args) {
  return new Timeout(callback, delay, args, true);
}

/** @param {unknown} timer A Timeout or its id. */
export function clearTimeout(timer) {
  if (timer instanceof Timeout) timer.close();
  else if (typeof timer === "number" || typeof timer === "string") stopTimer(Number(timer));
}

/** @param {unknown} timer */
export function clearInterval(timer) {
  clearTimeout(timer);
}

/** @type {(callback: unknown, ...args: unknown[]) => Immediate} */
export function setImmediate(callback, ...args) {
  const immediate = new Immediate();
  immediate._id = startImmediate(createJob(callback, args, immediate));
  return immediate;
}

/** @param {unknown} immediate */
export function clearImmediate(immediate) {
  if (immediate instanceof Immediate) stopImmediate(immediate._id);
}

/** @param {unknown} callback */
export function queueMicrotask(callback) {
  enqueueMicrotask(createJob(callback, []));
}
