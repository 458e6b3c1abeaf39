// Retries a function for `expect.poll`, `vi.waitFor` and `vi.waitUntil`.
//
// Each attempt runs inside a poll of the host, which discards the unread 5xx responses of an attempt that is retried.
// Unlike `eventually`, a timeout throws the last error instead of recording it, so a test can catch it.

import assert from "tapgate:scenario/assert@0.1.1";
import runtime from "tapgate:javascript/runtime";
import { toOptionalMilliseconds, validateOptions } from "../conversions.js";
import { createStoppedError } from "../failure.js";
import { AbortController } from "../globals/abort.js";
import { advanceFakeTime } from "../mock/fake-timers.js";
import { startTimer, stopTimer } from "../runtime/loop.js";
import { onSettled } from "../runtime/promise.js";
import { closeScope, enterScope, getCurrentScope, openScope } from "../runtime/scope.js";
import { copyStack, createAssertionError } from "./assertion-error.js";
import { formatValue } from "./format.js";
import { getTestState } from "./state.js";

const DEFAULT_TIMEOUT_MS = 1000;
const DEFAULT_INTERVAL_MS = 50;
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** No attempt is retried this close to the deadline, where the host would record its failure and not discard it. */
const DEADLINE_MARGIN_MS = 3;

/**
 * @typedef {object} PollRequest
 * @property {string} name
 * @property {Error} origin
 * @property {number} timeout
 * @property {number} interval
 * @property {(signal: unknown) => unknown} attempt The signal is aborted when the poll fails.
 * @property {boolean} [needsTruthyResult] A falsy result is retried, and an error is not.
 */

/**
 * @param {string} name
 * @param {any} options
 * @param {string[]} [otherKeys]
 */
export function parsePollOptions(name, options, otherKeys = []) {
  validateOptions(options, ["timeout", "interval", ...otherKeys], name);
  const { timeout = DEFAULT_TIMEOUT_MS, interval = DEFAULT_INTERVAL_MS } = options ?? {};
  for (const [key, value] of Object.entries({ timeout, interval })) {
    if (typeof value !== "number" || !(value >= 0)) {
      throw new TypeError(`the \`${key}\` of ${name} must be a number of milliseconds, not ${formatValue(value)}`);
    }
  }
  return { timeout: Math.min(timeout, MAX_TIMEOUT_MS), interval };
}

/**
 * @param {PollRequest} request
 * @param {(value: unknown) => void} resolve
 * @param {(error: unknown) => void} reject
 */
export function startPoll({ name, origin, timeout, interval, attempt, needsTruthyResult }, resolve, reject) {
  const { pollCancellers } = getTestState();
  const controller = new AbortController();
  const callerScope = getCurrentScope();
  const deadline = runtime.now() + Math.floor(timeout);
  assert.beginPoll(toOptionalMilliseconds(Math.floor(timeout)), toOptionalMilliseconds(0));
  const scope = openScope();
  /** @type {unknown} */
  let lastError = copyStack(createAssertionError({ summary: `${name} timed out after ${timeout} ms` }), origin);
  /** @type {unknown} */
  let retryTimer;
  const deadlineTimer = startTimer(() => failPoll(lastError), timeout);

  function releasePoll() {
    closeScope();
    stopTimer(retryTimer);
    stopTimer(deadlineTimer);
    pollCancellers.delete(cancelPoll);
  }

  function cancelPoll() {
    const currentScope = getCurrentScope();
    enterScope(scope);
    while (assert.endAttempt() === "again");
    releasePoll();
    enterScope(currentScope);
  }

  /** @param {unknown} error */
  function failPoll(error) {
    cancelPoll();
    controller.abort();
    reject(error);
  }

  function scheduleRetry() {
    retryTimer = startTimer(retryAttempt, interval);
  }

  /** @param {unknown} value */
  function handleResult(value) {
    if (!scope.isOpen) return;
    if (needsTruthyResult && !value) return scheduleRetry();
    const status = assert.endAttempt();
    // A host check failed in the attempt.
    if (status === "again") return scheduleRetry();
    releasePoll();
    if (status === "passed") resolve(value);
    else reject(createStoppedError());
  }

  /** @param {unknown} error */
  function handleError(error) {
    if (!scope.isOpen) return;
    lastError = error;
    if (needsTruthyResult) failPoll(error);
    else scheduleRetry();
  }

  function retryAttempt() {
    if (runtime.now() + DEADLINE_MARGIN_MS >= deadline) return;
    // The host discards only an attempt that has a failure.
    assert.ok(false, `an attempt of ${name}`);
    if (assert.endAttempt() === "again") return runAttempt(interval);
    releasePoll();
    reject(lastError);
  }

  /** @param {number} elapsedTime */
  function runAttempt(elapsedTime) {
    try {
      if (elapsedTime > 0) advanceFakeTime(elapsedTime);
      onSettled(attempt(controller.signal), handleResult, handleError);
    } catch (error) {
      handleError(error);
    }
  }

  pollCancellers.add(cancelPoll);
  runAttempt(0);
  enterScope(callerScope);
}
