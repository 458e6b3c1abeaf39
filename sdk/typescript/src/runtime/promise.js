// Replaces the engine's promises, which expose neither whether they were awaited nor which
// `eventually` a continuation belongs to. The verdict depends on both.

import { recordFailure } from "../failure.js";
import { createCall, getCurrentCall, switchCall } from "./calls.js";
import { getCurrentScope, isWithinScope } from "./scope.js";
import { enqueueMicrotask } from "./tasks.js";

/** @typedef {(value: any) => unknown} Handler */
/** @typedef {{ fulfilled: Handler, rejected: Handler, scope: import("./scope.js").Scope }} Reaction */
/** @typedef {{ state: "pending" | "fulfilled" | "rejected", value?: unknown, origin: Error, optional: boolean }} UnawaitedPromise */

/**
 * The promises that have no handler yet. An `optional` one needs none if it is fulfilled.
 * @type {Map<Promise, UnawaitedPromise>}
 */
export const unawaitedPromises = new Map();

/**
 * For each pending promise that has a handler, an Error with the stack that created it.
 * @type {Map<Promise, Error>}
 */
export const awaitedOrigins = new Map();

const QUEUED_FAILURE_MESSAGE =
  "this check failed in work that was queued outside `eventually`, and started by one of its attempts";

/** An executor for a promise that the caller settles and tracks. */
const NO_EXECUTOR = () => {};

/**
 * Calls one of the handlers in a later microtask, as `await` would.
 * @type {(value: unknown, fulfilled: Handler, rejected: Handler) => void}
 */
export let onSettled;

/** @typedef {{ promise: Promise, resolve: (value?: any) => void, reject: (reason?: any) => void }} Deferred */

/**
 * `tracking` selects what is reported if the promise gets no handler: that fact itself for "required", a rejection or
 * a stall for "optional", and nothing for "none".
 * @type {(tracking: "required" | "optional" | "none") => Deferred}
 */
export let createDeferred;

/** @type {(promise: Promise) => { state: UnawaitedPromise["state"], value: unknown }} */
export let inspectPromise;

/**
 * Exempts `promise` from being reported as unawaited or as an unhandled rejection, and returns it.
 * @template T
 * @param {T} promise
 */
export function markHandled(promise) {
  unawaitedPromises.delete(/** @type {Promise} */ (promise));
  return promise;
}

/**
 * Returns the class whose instances a static method creates. It tolerates an unbound call.
 * @type {(receiver: any) => typeof Promise}
 */
const getPromiseClass = (receiver) => receiver?.prototype instanceof Promise ? receiver : Promise;

export class Promise {
  /** @type {UnawaitedPromise["state"]} */
  #state = "pending";
  /** @type {unknown} */
  #value;
  /** @type {Reaction[]} */
  #reactions = [];
  #scope = getCurrentScope();
  /**
   * The call that resolved it.
   * @type {import("./calls.js").Call | undefined}
   */
  #resolvingCall;

  static {
    onSettled = (value, fulfilled, rejected) => {
      if (Object(value) !== value) return enqueueMicrotask(() => fulfilled(value));
      Promise.resolve(value).#subscribe(fulfilled, rejected);
    };
    createDeferred = (tracking) => {
      const promise = new Promise(NO_EXECUTOR);
      if (tracking !== "none") promise.#track(tracking === "optional");
      const deferred = /** @type {Deferred} */ ({ promise });
      promise.#execute((resolve, reject) => Object.assign(deferred, { resolve, reject }));
      return deferred;
    };
    inspectPromise = (promise) => ({ state: promise.#state, value: promise.#value });
  }

  /** @param {(resolve: Handler, reject: Handler) => void} executor */
  constructor(executor) {
    if (executor === NO_EXECUTOR) return;
    if (typeof executor !== "function") throw new TypeError("a Promise needs a function");
    this.#track(false);
    this.#execute(executor);
  }

  /** @param {boolean} optional */
  #track(optional) {
    unawaitedPromises.set(this, { state: this.#state, value: this.#value, origin: new Error(), optional });
  }

  /** @param {(resolve: Handler, reject: Handler) => void} executor */
  #execute(executor) {
    let isResolved = false;
    const callOnce = (/** @type {Handler} */ resolver) => (/** @type {unknown} */ value) => {
      if (isResolved) return;
      isResolved = true;
      if (!this.#resolvingCall?.failure) this.#resolvingCall = getCurrentCall();
      resolver(value);
    };
    const reject = callOnce((reason) => this.#settle("rejected", reason));
    try {
      executor(callOnce((value) => this.#resolve(value)), reject);
    } catch (error) {
      reject(error);
    }
  }

  /** @param {any} value */
  #resolve(value) {
    if (Object(value) !== value) return this.#settle("fulfilled", value);
    try {
      if (value === this) throw new TypeError("a promise cannot wait for itself");
      const then = value.then;
      if (typeof then !== "function") return this.#settle("fulfilled", value);
      enqueueMicrotask(() => this.#execute((resolve, reject) => then.call(value, resolve, reject)));
    } catch (error) {
      this.#settle("rejected", error);
    }
  }

  /**
   * @param {UnawaitedPromise["state"]} state
   * @param {unknown} value
   */
  #settle(state, value) {
    this.#state = state;
    this.#value = value;
    awaitedOrigins.delete(this);
    const resolvingCall = this.#resolvingCall;
    if (resolvingCall?.failure && !isWithinScope(this.#scope, resolvingCall.scope)) {
      enqueueMicrotask(() => recordFailure(QUEUED_FAILURE_MESSAGE, resolvingCall.failure), this.#scope);
    }
    const tracked = unawaitedPromises.get(this);
    if (tracked?.optional && state === "fulfilled") unawaitedPromises.delete(this);
    else if (tracked) Object.assign(tracked, { state, value });
    for (const reaction of this.#reactions.splice(0)) this.#scheduleReaction(reaction);
  }

  /** @param {Reaction} reaction */
  #scheduleReaction({ fulfilled, rejected, scope }) {
    enqueueMicrotask(() => (this.#state === "fulfilled" ? fulfilled : rejected)(this.#value), scope);
  }

  /**
   * @param {Handler} fulfilled
   * @param {Handler} rejected
   */
  #subscribe(fulfilled, rejected) {
    const tracked = unawaitedPromises.get(this);
    if (tracked?.state === "pending") awaitedOrigins.set(this, tracked.origin);
    unawaitedPromises.delete(this);
    const reaction = { fulfilled, rejected, scope: getCurrentScope() };
    if (this.#state === "pending") this.#reactions.push(reaction);
    else this.#scheduleReaction(reaction);
  }

  /**
   * @param {Handler | null} [onFulfilled]
   * @param {Handler | null} [onRejected]
   */
  then(onFulfilled, onRejected) {
    const { constructor } = /** @type {any} */ (this);
    const next = constructor === Promise
      ? new Promise(NO_EXECUTOR)
      : new (getPromiseClass(constructor?.[Symbol.species]))(() => {});
    next.#track(true);
    const call = createCall();
    /** @type {(handler: unknown, state: UnawaitedPromise["state"]) => Handler} */
    const createReaction = (handler, state) => (value) => {
      if (this.#resolvingCall && isWithinScope(next.#scope, this.#resolvingCall.scope)) {
        next.#resolvingCall = this.#resolvingCall;
      }
      if (typeof handler !== "function") return next.#settle(state, value);
      const previous = switchCall(next.#resolvingCall?.failure ? next.#resolvingCall : call);
      next.#execute((resolve) => resolve(handler(value)));
      switchCall(previous);
    };
    this.#subscribe(createReaction(onFulfilled, "fulfilled"), createReaction(onRejected, "rejected"));
    return next;
  }

  /** @param {Handler | null} [onRejected] */
  catch(onRejected) {
    return this.then(undefined, onRejected);
  }

  /** @param {(() => unknown) | null} [action] */
  finally(action) {
    if (typeof action !== "function") return this.then();
    return this.then(
      (value) => Promise.resolve(action()).then(() => value),
      (reason) =>
        Promise.resolve(action()).then(() => {
          throw reason;
        }),
    );
  }

  get [Symbol.toStringTag]() {
    return "Promise";
  }

  /**
   * @param {any} [value]
   * @returns {Promise}
   */
  static resolve(value) {
    const promiseClass = this === Promise ? Promise : getPromiseClass(this);
    if (Object(value) === value && #state in value && value.constructor === promiseClass) return value;
    const promise = promiseClass === Promise ? new Promise(NO_EXECUTOR) : markHandled(new promiseClass(() => {}));
    promise.#resolve(value);
    if (promise.#state !== "fulfilled") promise.#track(true);
    return promise;
  }

  static get [Symbol.species]() {
    return this;
  }

  /** @param {unknown} [reason] */
  static reject(reason) {
    return new (getPromiseClass(this))((_, reject) => reject(reason));
  }

  /**
   * @param {(...args: unknown[]) => unknown} action
   * @param {unknown[]} args
   */
  static try(action, ...args) {
    return new (getPromiseClass(this))((resolve) => resolve(action(...args)));
  }

  static withResolvers() {
    let resolve, reject;
    const promise = new (getPromiseClass(this))((...resolvers) => [resolve, reject] = resolvers);
    return { promise, resolve, reject };
  }

  /** @param {Iterable<unknown>} values */
  static race(values) {
    return new (getPromiseClass(this))((resolve, reject) => {
      for (const value of values) onSettled(value, resolve, reject);
    });
  }

  /** @param {Iterable<unknown>} values */
  static all(values) {
    return new (getPromiseClass(this))((resolve, reject) =>
      collectResults(values, (value, storeResult) => onSettled(value, storeResult, reject), resolve)
    );
  }

  /** @param {Iterable<unknown>} values */
  static allSettled(values) {
    /** @type {(value: unknown, storeResult: Handler) => void} */
    const watchOutcome = (value, storeResult) =>
      onSettled(
        value,
        (value) => storeResult({ status: "fulfilled", value }),
        (reason) => storeResult({ status: "rejected", reason }),
      );
    return new (getPromiseClass(this))((resolve) => collectResults(values, watchOutcome, resolve));
  }

  /** @param {Iterable<unknown>} values */
  static any(values) {
    return new (getPromiseClass(this))((resolve, reject) => {
      const rejectAll = (/** @type {unknown[]} */ errors) =>
        reject(new AggregateError(errors, "All promises were rejected"));
      collectResults(values, (value, storeResult) => onSettled(value, resolve, storeResult), rejectAll);
    });
  }
}

/**
 * Calls `onComplete` with one result for each value, in order, once `watch` has stored them all.
 * @param {Iterable<unknown>} values
 * @param {(value: unknown, storeResult: Handler) => void} watch
 * @param {(results: unknown[]) => void} onComplete
 */
function collectResults(values, watch, onComplete) {
  const results = [...values];
  let pendingCount = results.length;
  if (pendingCount === 0) onComplete(results);
  results.forEach((value, index) =>
    watch(value, (result) => {
      results[index] = result;
      if (--pendingCount === 0) onComplete(results);
    })
  );
}
