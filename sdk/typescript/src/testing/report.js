// Reports the errors of tests to the host.

import tests from "tapgate:scenario/tests@0.1.1";
import { copyStack } from "../expect/assertion-error.js";
import { describeFailure, findPosition, recordError, TapgateError } from "../failure.js";
import { InterruptionError } from "./invocation.js";

/**
 * @typedef {object} TestFailure
 * @property {any} error
 * @property {Error} [origin] Provides the position if `error` has none.
 * @property {string} [prefix]
 * @property {boolean} [isExpectable] It satisfies `test.fails`, unlike the failure of a hook.
 * @property {boolean} [isInherited] Earlier work can be its cause, so neither `retry` nor `todo` suppresses it.
 * @property {boolean} [isReported]
 */

/**
 * Returns a failure that the runner detected, at the position of `origin`.
 * @type {(message: string, origin: Error | undefined) => TestFailure}
 */
export function createFailure(message, origin) {
  return { error: copyStack(new TapgateError("failed", message), origin) };
}

/** @param {TestFailure} failure */
export function reportFailure(failure) {
  if (failure.isReported) return;
  if (failure.isInherited) tests.disableRetry();
  const { origin, prefix = "" } = failure;
  const { error } = failure.error instanceof InterruptionError
    ? createFailure(failure.error.message, failure.error)
    : failure;
  const { name, message, expected, actual } = describeFailure(error);
  // `recordError` knows which errors of the SDK are recorded already.
  if (expected === undefined && actual === undefined && (error instanceof TapgateError || error instanceof TypeError)) {
    return recordError(error, origin, prefix);
  }
  const position = findPosition(error instanceof Error ? error : undefined) ?? findPosition(origin);
  tests.failTest(prefix + name, message ?? null, expected ?? null, actual ?? null, position);
}
