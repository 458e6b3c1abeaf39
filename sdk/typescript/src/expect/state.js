// The assertion state of the running test or scenario: its counts, and the failures that were not thrown.

import assert from "tapgate:scenario/assert@0.1.1";
import { findPosition, recordError } from "../failure.js";
import { onSettled, Promise } from "../runtime/promise.js";
import { getCurrentScope, ROOT } from "../runtime/scope.js";
import { copyStack, createAssertionError } from "./assertion-error.js";

/** @typedef {{ origin: Error, isInAttempt: boolean }} ExpectCall */
/** @typedef {{ name: string, origin: Error, isAwaited: boolean, isSettled: boolean, error?: unknown }} AsyncAssertion */

class TestState {
  /** @type {string | undefined} */
  title;
  /** @type {string | undefined} */
  path;
  passedCount = 0;
  /** What `expect.assertions` counts. It includes failed assertions, and excludes `node:assert`. */
  expectCount = 0;
  /** @type {number | undefined} */
  sealedCount;
  /** @type {{ count: number, origin: Error } | undefined} */
  requiredCount;
  /**
   * The call of `expect.hasAssertions`.
   * @type {Error | undefined}
   */
  requiredAny;
  /** @type {unknown[]} */
  softErrors = [];
  /**
   * The calls of `expect` on which no matcher has been called.
   * @type {Set<ExpectCall>}
   */
  unusedCalls = new Set();
  /** @type {Set<AsyncAssertion>} */
  asyncAssertions = new Set();
  /**
   * A function for each running poll, which ends it.
   * @type {Set<() => void>}
   */
  pollCancellers = new Set();
}

let state = new TestState();
let isScenario = false;

export function getTestState() {
  return state;
}

/** Makes assertions report to the host as checks do, for a scenario that is one case. */
export function enterScenarioMode() {
  isScenario = true;
}

/**
 * @param {string} title
 * @param {{ file?: string }} [options]
 */
export function beginTestState(title, { file } = {}) {
  state.title = title;
  state.path = file;
  state.passedCount = 0;
  state.expectCount = 0;
}

/** Excludes the assertions that follow, which belong to teardown, from the count for `expect.assertions`. */
export function sealExpectCount() {
  state.sealedCount ??= state.expectCount;
}

/**
 * @param {{ hasFailed?: boolean }} [options] A test that has failed stopped early, so only its soft failures count.
 * @returns {{ assertionCount: number, errors: unknown[] }}
 */
export function finishTestState({ hasFailed = false } = {}) {
  const finished = state;
  for (const cancelPoll of [...finished.pollCancellers].reverse()) cancelPoll();
  state = new TestState();
  const errors = hasFailed ? finished.softErrors : [...finished.softErrors, ...listOmissions(finished)];
  return { assertionCount: finished.passedCount, errors };
}

export function finishScenarioAssertions() {
  for (const error of finishTestState().errors) recordError(error);
}

/** @param {TestState} finished */
function* listOmissions(finished) {
  const { unusedCalls, asyncAssertions, requiredCount, requiredAny } = finished;
  const expectCount = finished.sealedCount ?? finished.expectCount;
  /** @type {(summary: string, origin: Error) => Error} */
  const createError = (summary, origin) => copyStack(createAssertionError({ summary }), origin);
  for (const { origin } of new Map([...unusedCalls].map((call) => [call.origin.stack, call])).values()) {
    yield createError(
      "expect(received) has no matcher call, so it asserts nothing; add one such as .toBe(true)",
      origin,
    );
  }
  for (const { name, origin, isAwaited, error } of asyncAssertions) {
    const reason = isAwaited ? "was still pending when the test ended" : "was never awaited";
    const outcome = error instanceof Error ? `\nit failed with: ${error.message}` : "";
    yield createError(`${name} ${reason}; add \`await\`${outcome}`, origin);
  }
  if (requiredCount && requiredCount.count !== expectCount) {
    yield createError(`expect.assertions(${requiredCount.count}): the count is ${expectCount}`, requiredCount.origin);
  }
  if (requiredAny && expectCount === 0) yield createError("expect.hasAssertions(): the count is 0", requiredAny);
}

/** @param {string} name */
export function countPassedAssertion(name) {
  state.passedCount++;
  // An attempt of `eventually` that returns nothing passes only if the host saw a check.
  if (isScenario || getCurrentScope() !== ROOT) assert.ok(true, name);
}

/**
 * Counts an assertion of `node:assert`. Packages call it on their own invariants, which is no check of a scenario.
 * @param {string} name
 * @param {Error} [origin]
 */
export function countPassedNodeAssertion(name, origin) {
  if (!isScenario || findPosition(origin ?? new Error())?.isDirect) countPassedAssertion(name);
}

/** @param {unknown} error */
export function recordSoftFailure(error) {
  if (isScenario) recordError(error);
  else state.softErrors.push(error);
}

/** @returns {ExpectCall} */
export function beginExpectCall() {
  const call = { origin: new Error(), isInAttempt: getCurrentScope() !== ROOT };
  state.unusedCalls.add(call);
  return call;
}

/** @param {ExpectCall} call */
export function markExpectCallUsed(call) {
  state.unusedCalls.delete(call);
  if (!call.isInAttempt) return;
  // An earlier attempt may have thrown while it evaluated the arguments of this matcher.
  const locateCall = (/** @type {ExpectCall} */ { origin }) => Object.values(findPosition(origin) ?? {}).join();
  for (const unused of state.unusedCalls) {
    if (unused.isInAttempt && locateCall(unused) === locateCall(call)) state.unusedCalls.delete(unused);
  }
}

/**
 * Returns a thenable for an asynchronous assertion. The test fails unless it is awaited and settles.
 * @param {string} name
 * @param {Error} origin
 * @param {(resolve: (value?: unknown) => void, reject: (error: unknown) => void) => void} executor
 * @param {boolean} [isLazy] The assertion starts only when it is awaited.
 * @returns {any}
 */
export function trackAsyncAssertion(name, origin, executor, isLazy = false) {
  const { asyncAssertions } = state;
  /** @type {AsyncAssertion} */
  const assertion = { name, origin, isAwaited: false, isSettled: false };
  asyncAssertions.add(assertion);
  const updateAssertion = (/** @type {Partial<AsyncAssertion>} */ changes) => {
    Object.assign(assertion, changes);
    if (assertion.isAwaited && assertion.isSettled) asyncAssertions.delete(assertion);
  };
  const startAssertion = () => {
    const started = new Promise(executor);
    onSettled(
      started,
      () => updateAssertion({ isSettled: true }),
      (error) => updateAssertion({ isSettled: true, error }),
    );
    return started;
  };
  let promise = isLazy ? undefined : startAssertion();
  const awaitAssertion = () => {
    updateAssertion({ isAwaited: true });
    return promise ??= startAssertion();
  };
  return {
    then: (/** @type {any[]} */ ...handlers) => awaitAssertion().then(...handlers),
    catch: (/** @type {any} */ handler) => awaitAssertion().catch(handler),
    finally: (/** @type {any} */ handler) => awaitAssertion().finally(handler),
    [Symbol.toStringTag]: "Promise",
  };
}
