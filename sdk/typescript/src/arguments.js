// An invalid call of the SDK fails the case even when the scenario catches the TypeError. Otherwise a
// `try` around a call that is expected to fail would also accept a call that was never made as written.

import { recordUsageError } from "./failure.js";

/**
 * Throws when `args` has a value after the first `maxCount`, which the function would ignore.
 * @param {string} name
 * @param {unknown[]} args
 * @param {number} maxCount
 */
export function rejectSurplusArguments(name, args, maxCount) {
  if (args.length <= maxCount || args.slice(maxCount).every((argument) => argument === undefined)) return;
  if (maxCount === 1 && isArrayCallback(args)) return;
  throw new TypeError(
    `\`${name}\` expects at most ${maxCount} argument${maxCount === 1 ? "" : "s"}, got ${args.length}\n` +
      "it takes no options or values after those; if it has an options object, put every option in that object",
  );
}

/**
 * Whether these are the arguments that `paths.map(context.fixture)` passes.
 * @param {unknown[]} args
 */
function isArrayCallback(args) {
  const [item, index, array] = args;
  return args.length === 3 && typeof index === "number" && Array.isArray(array) && array[index] === item;
}

/**
 * Calls `validate`, and records the TypeError that it throws before rethrowing it.
 * @template T
 * @param {() => T} validate
 */
export function validateArguments(validate) {
  try {
    return validate();
  } catch (error) {
    throw recordUsageError(error);
  }
}

/**
 * Wraps an SDK function so that it rejects surplus arguments and records its TypeErrors.
 * @param {string} name
 * @param {Function} operation It must not call back into the scenario, whose own TypeErrors are catchable.
 * @param {number} maxCount
 * @returns {any}
 */
export function guardFunction(name, operation, maxCount = operation.length) {
  return /** @this {unknown} */ function (/** @type {unknown[]} */ ...args) {
    try {
      if (args.length > maxCount) rejectSurplusArguments(name, args, maxCount);
      return operation.apply(this, args);
    } catch (error) {
      throw recordUsageError(error);
    }
  };
}

/**
 * Applies `guardFunction` to each method of a namespace object or a prototype.
 * @param {object} target
 * @param {Record<string, number>} maxCounts For methods whose `length` omits default or rest parameters.
 */
export function guardMethods(target, maxCounts = {}) {
  for (const [name, { value: method }] of Object.entries(Object.getOwnPropertyDescriptors(target))) {
    if (typeof method !== "function" || name === "constructor") continue;
    Object.defineProperty(target, name, { value: guardFunction(name, method, maxCounts[name]) });
  }
}
