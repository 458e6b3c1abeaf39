import assert from "tapgate:scenario/assert@0.1.1";
import { rejectSurplusArguments, validateArguments } from "./arguments.js";
import {
  describeType,
  isThenable,
  NOT_A_CONDITION,
  toCheckName,
  toOptionalMilliseconds,
  validateOptions,
} from "./conversions.js";
import { evaluateCondition, isCollectionOfFailedConditions, isEmptyCollection } from "./condition.js";
import { recordError, reportPosition } from "./failure.js";
import { inspectValue } from "./globals/inspect.js";
import { getCurrentCall, markCallFailed } from "./runtime/calls.js";
import { runDueTasks, startTimer } from "./runtime/loop.js";
import { isProcedureCall } from "./runtime/procedures.js";
import { onSettled, Promise } from "./runtime/promise.js";
import { closeScope, enterScope, getCurrentScope, openScope } from "./runtime/scope.js";

/** One call of `eventually`, from the host's `begin-poll` to its last `end-attempt`. */
class Poll {
  #attempt;
  #name;
  #handleTimeout;
  #caller = getCurrentCall();
  /** @type {Error | undefined} */
  #origin;
  /**
   * What the current attempt returned, before it is awaited.
   * @type {unknown}
   */
  #returned;

  /**
   * @param {() => unknown} attempt
   * @param {string} name
   * @param {() => void} handleTimeout
   */
  constructor(attempt, name, handleTimeout) {
    this.#attempt = attempt;
    this.#name = name;
    this.#handleTimeout = handleTimeout;
  }

  /**
   * Returns the value of the attempt that passed, or a promise of it once an attempt is asynchronous.
   * @returns {unknown}
   */
  run() {
    for (;;) {
      const value = this.#startAttempt();
      if (isThenable(value)) return this.#runAsync(value);
      const status = this.#endAttempt(value);
      if (status !== "again") return this.#getResult(status, value);
      runDueTasks();
    }
  }

  /** @param {unknown} firstResult */
  #runAsync(firstResult) {
    this.#origin = new Error();
    return new Promise((resolve, reject) => {
      /** @param {unknown} pending */
      const awaitAttempt = (pending) =>
        onSettled(pending, finishAttempt, (error) => finishAttempt(this.#failAttempt(error)));
      // The timer lets the attempt's pending microtasks run inside it, and keeps other timers from starving.
      const finishAttempt = (/** @type {unknown} */ value) =>
        startTimer(() => {
          const status = this.#endAttempt(value);
          if (status === "again") return startTimer(() => awaitAttempt(this.#startAttempt()), 0);
          try {
            resolve(this.#getResult(status, value));
          } catch (error) {
            reject(error);
          }
        }, 0);
      awaitAttempt(firstResult);
    });
  }

  #startAttempt() {
    getCurrentScope().hasNoResult = false;
    try {
      return this.#returned = this.#attempt.call(undefined);
    } catch (error) {
      return this.#failAttempt(error);
    }
  }

  /** @param {unknown} error */
  #failAttempt(error) {
    recordError(error, this.#origin);
    return FAILED;
  }

  /**
   * @param {unknown} value
   * @returns {"again" | "passed" | "gave-up"}
   */
  #endAttempt(value) {
    try {
      if (value instanceof Error) recordError(value, this.#origin, "the attempt returned an error: ");
      else if (value !== FAILED && !assert.checkAttemptResult(this.#classifyResult(value), this.#name)) {
        reportPosition(this.#origin ?? new Error());
      }
    } catch (error) {
      this.#failAttempt(error);
    }
    const status = assert.endAttempt();
    if (status !== "again") closeScope();
    return status;
  }

  /**
   * Throws for a value that is truthy by accident, such as an iterator.
   * @param {any} value
   * @returns {import("tapgate:scenario/assert@0.1.1").AttemptResult}
   */
  #classifyResult(value) {
    if (typeof value === "boolean") return { tag: "condition", val: value };
    if (value?.[NOT_A_CONDITION]) return { tag: "handle", val: value[NOT_A_CONDITION] };
    // A `map` of a procedure returns an array of undefined. Over no items it has checked nothing, and is empty.
    const isVoid = value === undefined || isCollectionOfFailedConditions(value);
    if (isVoid && (getCurrentScope().hasNoResult || isProcedureCall(this.#attempt, this.#returned))) {
      return { tag: "nothing" };
    }
    const isEmpty = !value || isEmptyCollection(value) || !evaluateCondition(value);
    return isEmpty ? { tag: "empty", val: inspectValue(value).toWellFormed() } : { tag: "value" };
  }

  /**
   * @param {string} status
   * @param {unknown} value
   */
  #getResult(status, value) {
    if (status === "passed") return value;
    markCallFailed(this.#caller, this.#origin ?? new Error());
    return this.#handleTimeout();
  }
}

/** The sentinel result of an attempt that threw. */
const FAILED = Symbol();

/**
 * @param {any[]} args The attempt and its options.
 * @param {() => void} handleTimeout
 */
export function pollUntilPassed(args, handleTimeout) {
  const [attempt, options] = args;
  const poll = validateArguments(() => {
    rejectSurplusArguments("eventually", args, 2);
    if (typeof attempt !== "function") throw new TypeError(`eventually needs a function, not ${describeType(attempt)}`);
    validateOptions(options, ["timeout", "interval", "name"], "eventually");
    const name = toCheckName(options?.name);
    assert.beginPoll(toOptionalMilliseconds(options?.timeout), toOptionalMilliseconds(options?.interval));
    return new Poll(attempt, name, handleTimeout);
  });
  const caller = getCurrentScope();
  openScope();
  try {
    return poll.run();
  } finally {
    enterScope(caller);
  }
}
