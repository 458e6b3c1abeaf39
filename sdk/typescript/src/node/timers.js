// node:timers and node:timers/promises.

import { subscribeToAbort } from "../globals/abort.js";
import {
  clearImmediate,
  clearInterval,
  clearTimeout,
  setImmediate,
  setInterval,
  setTimeout,
} from "../globals/timers.js";
import { helpers } from "../runtime/async.js";
import { setTimerRef, startImmediate, startTimer, stopImmediate, stopTimer } from "../runtime/loop.js";
import { PROMISIFY_CUSTOM } from "./callbacks.js";
import { createAbortError, validateSignal, validateType } from "./errors.js";

/** @type {(start: (job: () => void) => any, stop: (id: any) => void, value: unknown, options: any) => Promise<any>} */
export function waitForTimer(start, stop, value, options) {
  return new Promise((resolve, reject) => {
    const { signal } = validateType(options, "options", "object");
    validateSignal(signal);
    if (signal?.aborted) throw createAbortError(signal.reason);
    const id = start(() => {
      unsubscribe();
      resolve(value);
    });
    const unsubscribe = subscribeToAbort(signal, () => {
      stop(id);
      reject(createAbortError(signal.reason));
    });
  });
}

/** @type {(delay?: any, value?: unknown, options?: any) => Promise<any>} */
function waitForTimeout(delay = 1, value = undefined, options = {}) {
  const start = (/** @type {() => void} */ job) => {
    const id = startTimer(job, Math.max(validateType(delay, "delay", "number") || 0, 1));
    if (options.ref === false) setTimerRef(id, false);
    return id;
  };
  return waitForTimer(start, stopTimer, value, options);
}

/** @type {(value?: unknown, options?: any) => Promise<any>} */
const waitForImmediate = (value, options = {}) => waitForTimer(startImmediate, stopImmediate, value, options);

export const timersPromisesModule = {
  setTimeout: waitForTimeout,
  setImmediate: waitForImmediate,
  setInterval: helpers.wrapAsyncGenerator(function* (delay, value, options) {
    while (true) yield yield helpers.awaitAsyncGenerator(waitForTimeout(delay, value, options));
  }),
  scheduler: {
    /** @type {(delay: unknown, options: unknown) => Promise<void>} */
    wait: (delay, options) => waitForTimeout(delay, undefined, options),
    yield: () => waitForImmediate(),
  },
};

export const timersModule = {
  setTimeout,
  clearTimeout,
  setInterval,
  clearInterval,
  setImmediate,
  clearImmediate,
  promises: timersPromisesModule,
};

Object.defineProperty(setTimeout, PROMISIFY_CUSTOM, { value: waitForTimeout });
Object.defineProperty(setImmediate, PROMISIFY_CUSTOM, { value: waitForImmediate });
