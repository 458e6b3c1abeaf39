// Runs the event loop to completion, and reports leftover promises and intervals.

import { isThenable } from "../conversions.js";
import { createStoppedError, findPosition, recordError, recordFailure } from "../failure.js";
import { drainEventLoop, hasCrashed, runWhile } from "./loop.js";
import { awaitedOrigins, onSettled, unawaitedPromises } from "./promise.js";

/**
 * Runs the event loop until `value` has settled. This implements top-level `await`.
 * @param {unknown} value
 * @returns {unknown}
 */
export function waitUntilSettled(value) {
  if (!isThenable(value)) return value;
  /** @type {{ value: unknown } | { error: unknown } | undefined} */
  let outcome;
  onSettled(value, (value) => outcome = { value }, (error) => outcome = { error });
  runWhile(() => !outcome);
  if (outcome && "error" in outcome) throw outcome.error;
  if (outcome) return outcome.value;
  // A stall is often the consequence of an unhandled rejection.
  if (!hasCrashed() && !recordUnhandledRejections()) {
    recordFailure(
      "the scenario waits for a promise that can never settle",
      [...awaitedOrigins.values()].findLast(findPosition),
    );
  }
  throw createStoppedError();
}

/** Runs the remaining tasks, and fails the case for each running interval and each promise that was never awaited. */
export function finishScenario() {
  const intervalOrigins = drainEventLoop();
  if (hasCrashed() || recordUnhandledRejections()) return;
  for (const origin of intervalOrigins) {
    recordFailure("this interval was still running when the scenario ended; call clearInterval", origin);
  }
  const reportedStacks = new Set();
  for (const { state, origin } of unawaitedPromises.values()) {
    if (reportedStacks.has(origin.stack)) continue;
    reportedStacks.add(origin.stack);
    // A package may let its own work run in the background.
    if (!findPosition(origin)?.isDirect) continue;
    recordFailure(
      `this promise ${state === "pending" ? "never settled and " : ""}was never awaited; add \`await\``,
      origin,
    );
  }
}

/** Records the rejections that have no handler, and returns whether there were any. */
export function recordUnhandledRejections() {
  const rejected = [...unawaitedPromises].filter(([, { state }]) => state === "rejected");
  for (const [promise, { value, origin }] of rejected) {
    unawaitedPromises.delete(promise);
    recordError(value, origin, "in a promise that was never awaited: ");
  }
  return rejected.length > 0;
}
