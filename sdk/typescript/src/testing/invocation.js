// Calls a test or a hook, and waits for its promise or its `done` callback within its timeout.

import runtime from "tapgate:javascript/runtime";
import { isGenerator } from "../condition.js";
import { describeType, isThenable } from "../conversions.js";
import { helpers } from "../runtime/async.js";
import { runWhile, startTimer, stopTimer } from "../runtime/loop.js";
import { createDeferred, markHandled, onSettled } from "../runtime/promise.js";

/** @typedef {import("./tree.js").Callback} Callback */
/** @template [T=void] @typedef {Generator<unknown, T, any>} Routine A generator that yields what it awaits. */

/** The runner has stopped waiting for a function, which may still be running. */
export class InterruptionError extends Error {
  /**
   * @param {string} message
   * @param {Error} origin
   */
  constructor(message, origin) {
    super(message);
    this.stack = origin.stack;
  }
}

/**
 * The calls that have not ended, the innermost last.
 * @type {{ callback: Callback, usesDone: boolean, reject: (error: unknown) => void }[]}
 */
const activeCalls = [];

/**
 * Returns a promise of the function's result.
 * @param {Callback} callback
 * @param {object} options
 * @param {object} options.context
 * @param {number} options.timeout
 * @param {AbortSignal} [options.signal]
 * @param {(error: unknown) => void} options.onLateError Receives the error of a `done` call after the function's end.
 */
export function invokeCallback(callback, { context, timeout, signal, onLateError }) {
  const { body, flavor, label, origin } = callback;
  const args = [...callback.leadingArguments ?? []];
  if (flavor.passesContext && !callback.omitsContext) args.push(context);
  const usesDone = flavor.supportsDone && body.length > args.length;
  const outcome = createDeferred("none");
  const createTimeoutError = () => new InterruptionError(`${label} timed out after ${timeout} ms`, origin);
  const startTime = runtime.now();

  /** @type {(settle: (value: unknown) => void) => (value?: unknown) => void} */
  const createEnding = (settle) => (value) => {
    const index = activeCalls.indexOf(call);
    if (index === -1) return;
    activeCalls.splice(index, 1);
    stopTimer(timerId);
    settle(value);
  };
  const reject = createEnding(outcome.reject);
  const resolve = createEnding((value) => {
    // No timer can fire while a function blocks. The other frameworks do not count that time, because the
    // engine runs a computation much more slowly than Node.js does.
    const isLate = flavor.name === "tapgate" && runtime.now() - startTime > timeout;
    if (isLate) outcome.reject(createTimeoutError());
    else outcome.resolve({ value });
  });
  const call = { callback, usesDone, reject };
  const timerId = timeout === Infinity ? undefined : startTimer(() => reject(createTimeoutError()), timeout);
  activeCalls.push(call);
  if (signal?.aborted) reject(signal.reason);
  signal?.addEventListener("abort", () => reject(signal.reason));

  let doneCallCount = 0;
  const done = (/** @type {unknown} */ error) => {
    if (++doneCallCount > 1) onLateError(error ?? new Error(`${label} called \`done\` more than once`));
    // The rest of the caller runs first, and can still throw.
    else onSettled(undefined, () => error ? reject(error) : resolve(), reject);
  };
  try {
    const result = body.apply(context, usesDone ? [...args, done] : args);
    validateResult(callback, result, usesDone);
    if (!usesDone) onSettled(result, resolve, reject);
  } catch (error) {
    reject(error);
  }
  return outcome.promise;
}

/** @type {(callback: Callback, result: unknown, usesDone: boolean) => void} */
function validateResult({ flavor, label }, result, usesDone) {
  if (isGenerator(result)) throw new TypeError(`${label} returned a generator, whose body never ran`);
  if (usesDone && isThenable(result)) {
    markHandled(result);
    throw new TypeError(`${label} takes a \`done\` callback and also returns a promise; use only one of them`);
  }
  if (flavor.rejectsResults && label === "the test" && result !== undefined && !isThenable(result)) {
    throw new TypeError(`a test of Jest can return only a promise or undefined, not ${describeType(result)}`);
  }
}

/**
 * Ends the innermost call with an error that a timer threw, if the error is likely to prevent its completion.
 * Returns whether it did.
 * @param {unknown} error
 */
export function interruptCall(error) {
  const call = activeCalls.at(-1);
  const shouldInterrupt = call !== undefined && (call.usesDone || call.callback.flavor.name === "node");
  if (shouldInterrupt) call.reject(error);
  return shouldInterrupt;
}

/**
 * Starts a routine, and returns a promise of its result.
 * @param {Routine<unknown>} routine
 */
export function startRoutine(routine) {
  return markHandled(helpers.asyncToGenerator(() => routine)());
}

/**
 * Runs the event loop until `routine` has ended. A call that nothing can complete fails.
 * @param {Routine} routine
 */
export function runRoutine(routine) {
  /** @type {{ error?: unknown } | undefined} */
  let outcome;
  onSettled(startRoutine(routine), () => outcome = {}, (error) => outcome = { error });
  runWhile(() => !outcome);
  while (!outcome) {
    const call = activeCalls.at(-1);
    if (!call) throw new Error("the test runner waits for a promise that can never settle");
    const { label, origin } = call.callback;
    const reason = call.usesDone ? "never calls `done`" : "waits for a promise that can never settle";
    call.reject(new InterruptionError(`${label} ${reason}`, origin));
    runWhile(() => !outcome);
  }
  if ("error" in outcome) throw outcome.error;
}
