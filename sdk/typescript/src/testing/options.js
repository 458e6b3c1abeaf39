// Validates the options of tests, groups and hooks.

import { validateArguments } from "../arguments.js";
import { describeType, validateOptions } from "../conversions.js";
import { recordUsageError } from "../failure.js";

/** The longest delay of a timer. Frameworks treat a longer timeout as none. */
const MAX_TIMEOUT = 2 ** 31 - 1;

/**
 * Records an unknown option as a failure without throwing, so that one run lists those of the whole file.
 * @type {(options: unknown, keys: string[], functionName: string) => void}
 */
export function reportUnknownOptions(options, keys, functionName) {
  try {
    validateOptions(options, keys, functionName);
  } catch (error) {
    recordUsageError(error);
  }
}

/**
 * Converts a timeout in milliseconds, for which 0 means none.
 * @param {unknown} value
 */
export function toTimeout(value) {
  const timeout = toOptionalNumber(value, "a timeout in milliseconds");
  return timeout === 0 || (timeout ?? 0) > MAX_TIMEOUT ? Infinity : timeout;
}

/**
 * @param {unknown} value
 * @param {string} description
 */
export function toOptionalNumber(value, description) {
  return validateArguments(() => {
    if (value === undefined || value === null) return undefined;
    if (typeof value === "number" && value >= 0) return value;
    const actual = typeof value === "number" ? value : describeType(value);
    throw new TypeError(`${description} must be a number that is at least 0, not ${actual}`);
  });
}

/**
 * Converts the value of `skip` or `todo`, which is a flag or a reason.
 * @param {unknown} value
 * @param {string} defaultReason
 */
export function toReason(value, defaultReason) {
  if (!value) return undefined;
  return typeof value === "string" ? value.toWellFormed() : defaultReason;
}
