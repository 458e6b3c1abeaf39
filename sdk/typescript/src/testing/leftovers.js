// Handles the timers, requests and promises that a test leaves behind.
//
// A result cannot change after its test has ended, so the runner first waits for the work that could still fail it.
// It does not wait for work that ordinary suites abandon, such as the timer of a timeout that lost a race.

import runtime from "tapgate:javascript/runtime";
import { findPosition } from "../failure.js";
import { getLastTimerId, hasPendingImmediates, listTimers, runWhile, startTimer, stopTimer } from "../runtime/loop.js";
import { listOperationOrigins } from "../runtime/operations.js";
import { unawaitedPromises } from "../runtime/promise.js";
import { takeMisuseOrigins } from "../runtime/promise-misuse.js";
import { isTestCodePromise } from "./async-functions.js";
import { createFailure } from "./report.js";

/** @typedef {import("./report.js").TestFailure} TestFailure */

/** Any timer that is due within this many milliseconds of the test's end is awaited. */
const SHORT_WAIT = 50;
/** The limit for a request, and for a timer that can lead to an assertion. */
export const LONG_WAIT = 2_000;
/** Matches the compiled source of a function that asserts or throws. `assert.equal` has lost the name `assert` there. */
const ASSERTING_SOURCE = /\b(expect|assert|check|must|thrown)\b|\.(ok|fail|match|\w*[eE]qual)\)?\(/;
/** Matches the stack of a promise that the author's own call of `then` created. */
const THEN_CALL = /at then \(.*\n.*<input>/;

/**
 * The promises that existed when the current test began.
 * @type {WeakSet<object>}
 */
const earlierPromises = new WeakSet();
/**
 * The promises from the collection of the tests, which any test may still await.
 * @type {WeakSet<object>}
 */
const collectionPromises = new WeakSet();

export function markCollectionPromises() {
  for (const promise of unawaitedPromises.keys()) collectionPromises.add(promise);
}

/**
 * Returns a failure for each rejection that has no handler, and stops tracking the settled promises.
 * @param {boolean} isLastTest
 * @returns {TestFailure[]}
 */
export function takeUnhandledRejections(isLastTest) {
  const failures = [];
  for (const [promise, { state, value, origin }] of unawaitedPromises) {
    if (state === "pending" || (state === "rejected" && collectionPromises.has(promise) && !isLastTest)) continue;
    unawaitedPromises.delete(promise);
    if (state !== "rejected") continue;
    const prefix = "in a promise that was never awaited: ";
    failures.push({ error: value, origin, prefix, isInherited: earlierPromises.has(promise) });
  }
  return failures;
}

/**
 * Returns a failure for each promise that the test file has used in place of its result, and that nothing awaits.
 * @param {string} testFilePath
 */
export function takeMisusedPromises(testFilePath) {
  const origins = takeMisuseOrigins().filter((origin) => {
    const position = findPosition(origin);
    return position?.isDirect && testFilePath.endsWith(`/${position.file}`);
  });
  const message = "this value is a promise that was never awaited, and not its result; add `await`";
  return origins.map((origin) => createFailure(message, origin));
}

/** Node.js runs every timer before its process ends, and an error in one fails the file. */
export function waitForFinalTimers() {
  const endTime = runtime.now();
  runWhile(() =>
    listTimers().some(({ deadline, period, isReferenced, callback }) =>
      isReferenced && !period && (deadline - endTime <= LONG_WAIT || ASSERTING_SOURCE.test(String(callback)))
    )
  );
}

/** Distinguishes the work that starts after its construction from earlier work. */
export class LeftoverTracker {
  #lastEarlierTimerId = getLastTimerId();
  #earlierOperations = new Set(listOperationOrigins());
  #firstEarlierDeadline = [...listTimers()].reduce((earliest, { deadline }) => Math.min(earliest, deadline), Infinity);
  /** @type {Map<unknown, boolean>} */
  #isAuthorsByStack = new Map();

  constructor() {
    for (const promise of unawaitedPromises.keys()) earlierPromises.add(promise);
  }

  /** Whether an error that a callback throws now can be that of earlier work. */
  hasEarlierWorkRun() {
    return this.#earlierOperations.size > 0 || runtime.now() >= this.#firstEarlierDeadline;
  }

  /** Returns the pending promises that the author's code created and that have no handler. */
  listForgottenPromises() {
    return [...unawaitedPromises].filter(([promise, { state, origin }]) => {
      if (state !== "pending" || earlierPromises.has(promise)) return false;
      if (!this.#isAuthorsByStack.has(origin.stack)) {
        this.#isAuthorsByStack.set(origin.stack, findPosition(origin)?.isDirect ?? false);
      }
      return this.#isAuthorsByStack.get(origin.stack);
    });
  }

  #listTimers() {
    return [...listTimers()].filter((timer) => timer.id > this.#lastEarlierTimerId && timer.isReferenced);
  }

  #hasOperations() {
    return listOperationOrigins().some((origin) => !this.#earlierOperations.has(origin));
  }

  /** Runs the event loop for as long as the remaining work is likely to affect the verdict. */
  waitForWork() {
    if (getLastTimerId() === this.#lastEarlierTimerId && !hasPendingImmediates() && !this.#hasOperations()) return;
    const endTime = runtime.now();
    // It ends a turn that would otherwise block on a request.
    const limitTimerId = startTimer(() => {}, LONG_WAIT);
    runWhile(() => {
      const waitedTime = runtime.now() - endTime;
      const hasForgottenPromise = this.listForgottenPromises().length > 0;
      if (this.#hasOperations() && (waitedTime < LONG_WAIT || hasForgottenPromise)) return true;
      if (hasPendingImmediates() && waitedTime < (hasForgottenPromise ? LONG_WAIT : SHORT_WAIT)) return true;
      return this.#listTimers().some(({ id, deadline, period, callback }) => {
        const delay = deadline - endTime;
        if (id === limitTimerId || delay > LONG_WAIT) return false;
        if (hasForgottenPromise) return true;
        // An interval is awaited only until its next run.
        if (period && deadline - period > endTime) return false;
        return delay <= SHORT_WAIT || ASSERTING_SOURCE.test(String(callback));
      });
    });
    stopTimer(limitTimerId);
  }

  /** Returns a failure for test code that nothing awaits and that a timer will resume after `waitForWork`. */
  listUnfinishedWork() {
    const timers = this.#listTimers().filter((timer) => !timer.period);
    if (timers.length === 0) return [];
    const unfinished = this.listForgottenPromises().find(([promise, { origin }]) =>
      isTestCodePromise(promise) || THEN_CALL.test(origin.stack ?? "")
    );
    if (!unfinished) return [];
    // The code must not resume in a later test.
    for (const { id } of timers) stopTimer(id);
    return [
      createFailure(
        "this promise was still pending after the test, and was never awaited; add `await`",
        unfinished[1].origin,
      ),
    ];
  }
}
