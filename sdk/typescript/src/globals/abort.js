import { setTimerRef, startTimer } from "../runtime/timers.js";
import { DOMException } from "./dom-exception.js";
import { defineEventHandlers, dispatchTrustedEvent, Event, EventTarget } from "./events.js";
import {
  COMPARED_STATE,
  createArgumentTypeError,
  createCodedError,
  defineInterface,
  INTERNAL,
  rejectPublicConstruction,
} from "./webidl.js";

const MAX_TIMEOUT = 2 ** 32 - 1;

/** @type {(signal: AbortSignal, reason: unknown) => void} */
let abortSignal;

export class AbortSignal extends EventTarget {
  /** @type {{ isAborted: boolean, reason: unknown }} */
  [COMPARED_STATE] = { isAborted: false, reason: undefined };
  /**
   * The signals that `any` derived from this one, directly or not.
   * @type {AbortSignal[]}
   */
  #dependents = [];
  /** @type {AbortSignal[]} */
  #sources = [this];

  static {
    abortSignal = (signal, reason = new DOMException("This operation was aborted", "AbortError")) => {
      if (signal.aborted) return;
      const signals = [signal, ...signal.#dependents.splice(0)].filter((it) => !it.aborted);
      // Every signal is aborted before the first listener runs.
      for (const aborted of signals) aborted[COMPARED_STATE] = { isAborted: true, reason };
      for (const aborted of signals) dispatchTrustedEvent(aborted, new Event("abort"));
    };
  }

  /** @param {unknown} [token] */
  constructor(token = undefined) {
    rejectPublicConstruction(token);
    super();
  }

  get aborted() {
    return this[COMPARED_STATE].isAborted;
  }

  get reason() {
    return this[COMPARED_STATE].reason;
  }

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }

  /** @param {unknown} [reason] */
  static abort(reason = undefined) {
    const signal = new AbortSignal(INTERNAL);
    abortSignal(signal, reason);
    return signal;
  }

  /** @param {number} delay */
  static timeout(delay) {
    if (typeof delay !== "number") throw createArgumentTypeError("the delay", "a number", delay);
    if (!Number.isInteger(delay) || delay < 0 || delay > MAX_TIMEOUT) {
      const message = `the delay must be an integer from 0 to ${MAX_TIMEOUT}, not ${delay}`;
      throw createCodedError(RangeError, "ERR_OUT_OF_RANGE", message);
    }
    const signal = new AbortSignal(INTERNAL);
    const reason = new DOMException("The operation was aborted due to timeout", "TimeoutError");
    setTimerRef(startTimer(() => abortSignal(signal, reason), delay), false);
    return signal;
  }

  /** @param {Iterable<AbortSignal>} iterable */
  static any(iterable) {
    if (!(Symbol.iterator in Object(iterable))) throw createArgumentTypeError("the signals", "an array", iterable);
    const signals = Array.from(iterable, requireSignal);
    const aborted = signals.find((signal) => signal.aborted);
    if (aborted) return AbortSignal.abort(aborted.reason);
    const dependent = new AbortSignal(INTERNAL);
    dependent.#sources = [...new Set(signals.flatMap((signal) => signal.#sources))];
    for (const source of dependent.#sources) source.#dependents.push(dependent);
    return dependent;
  }
}

export class AbortController {
  #signal = new AbortSignal(INTERNAL);

  get signal() {
    return this.#signal;
  }

  /** @param {unknown} [reason] */
  abort(reason = undefined) {
    abortSignal(this.#signal, reason);
  }
}

/**
 * @param {unknown} signal
 * @returns {AbortSignal}
 */
export function requireSignal(signal) {
  if (signal instanceof AbortSignal) return signal;
  throw createArgumentTypeError("a signal", "an AbortSignal", signal);
}

/**
 * Calls `callback` when `signal` aborts, and returns a function that cancels this subscription.
 * @param {AbortSignal | null | undefined} signal
 * @param {() => void} callback
 */
export function subscribeToAbort(signal, callback) {
  signal?.addEventListener("abort", callback, { once: true });
  return () => signal?.removeEventListener("abort", callback);
}

defineInterface(AbortSignal, ["aborted"]);
defineEventHandlers(AbortSignal, ["abort"]);
defineInterface(AbortController, ["signal"]);
