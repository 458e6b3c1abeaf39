// Detects a promise that is used in place of its result, as in `expect(response.json().password).toBeUndefined()`.

import { isThenable } from "../conversions.js";
import { Promise, unawaitedPromises } from "./promise.js";

/** Matches the stack of a property read that a module makes itself, and not through a function of the SDK. */
const READ_BY_MODULE = /at readMissingProperty \(.*\n.*<input>/;

/**
 * For each promise, an Error with the stack of its first such use.
 * @type {Map<any, Error>}
 */
const useOrigins = new Map();

/** @type {(promise: any, origin: Error) => void} */
function recordUse(promise, origin) {
  const tracked = unawaitedPromises.get(promise);
  if (!tracked) return;
  tracked.optional = false;
  if (!useOrigins.has(promise)) useOrigins.set(promise, origin);
}

/**
 * Call it for an assertion that every promise passes, unless one of `operands` is a promise too.
 * @type {(subject: any, operands: unknown[]) => void}
 */
export function recordAssertionOnPromise(subject, operands) {
  if (unawaitedPromises.has(subject) && !operands.some(isThenable)) recordUse(subject, new Error());
}

/** Starts to record each read of a property that a promise lacks. */
export function observePromiseReads() {
  /** @type {(target: object, key: PropertyKey, receiver: any) => unknown} */
  function readMissingProperty(target, key, receiver) {
    if (typeof key === "string" && !(key in target) && unawaitedPromises.has(receiver)) {
      const origin = new Error();
      if (READ_BY_MODULE.test(origin.stack ?? "")) recordUse(receiver, origin);
    }
    return Reflect.get(target, key, receiver);
  }
  Object.setPrototypeOf(Promise.prototype, new Proxy({}, { get: readMissingProperty }));
}

/** Returns the origins of the recorded uses of promises that still have no handler, and forgets all uses. */
export function takeMisuseOrigins() {
  const origins = [...useOrigins].filter(([promise]) => unawaitedPromises.has(promise)).map(([, origin]) => origin);
  useOrigins.clear();
  return origins;
}
