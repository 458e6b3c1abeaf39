// Derives the asynchronous forms of a synchronous function.

import { detachResult } from "../globals/webidl.js";
import { enqueueTick, startImmediate } from "../runtime/loop.js";
import { validateType } from "./errors.js";

export const PROMISIFY_CUSTOM = Symbol.for("nodejs.util.promisify.custom");

/** @type {(callback: Function, ...args: unknown[]) => void} */
export function nextTick(callback, ...args) {
  validateType(callback, "callback", "function");
  enqueueTick(() => detachResult(callback(...args)));
}

/** As in Node.js, these errors are thrown and not passed to the callback. */
const ARGUMENT_ERROR_CODES = [
  "ERR_INVALID_ARG_TYPE",
  "ERR_INVALID_ARG_VALUE",
  "ERR_OUT_OF_RANGE",
  "ERR_CRYPTO_INVALID_DIGEST",
];

/** @param {unknown} result */
const wrapResult = (result) => result === undefined ? [] : [result];

/** @type {(action: (...args: any[]) => any, toArguments?: (result: any) => unknown[]) => (...args: any[]) => void} */
export function toCallbackFunction(action, toArguments = wrapResult) {
  return (...args) => {
    const callback = validateType(args.pop(), "callback", "function");
    /** @type {unknown[]} */
    let outcome;
    try {
      outcome = [null, ...toArguments(action(...args))];
    } catch (/** @type {any} */ error) {
      if (ARGUMENT_ERROR_CODES.includes(error?.code)) throw error;
      outcome = [error];
    }
    startImmediate(() => nextTick(callback, ...outcome));
  };
}

/** @type {(action: (...args: any[]) => any) => (...args: any[]) => Promise<any>} */
export const toPromiseFunction = (action) => (...args) => Promise.try(action, ...args);
