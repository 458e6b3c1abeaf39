// The host turns async functions into generators, which these helpers drive.

import { trackThrownValue } from "../failure.js";
import { allowUndefined, parseJson, rejectNull } from "../json.js";
import { createCall, switchCall } from "./calls.js";
import { waitUntilSettled } from "./completion.js";
import { registerAsyncBody, trackReturnedCall, trackReturnedVoid } from "./procedures.js";
import { onSettled, Promise } from "./promise.js";

/** @typedef {"next" | "throw" | "return"} Method */
/** @typedef {(this: unknown, ...args: any[]) => Generator<any, any, any>} Body */

/** @param {Body} body */
function asyncToGenerator(body) {
  return /** @this {unknown} */ function (/** @type {unknown[]} */ ...args) {
    const promise = new Promise((resolve, reject) => {
      const generator = body.apply(this, args);
      const call = createCall();
      /** @type {(method: Method, sent?: unknown) => unknown} */
      const advance = (method, sent) => {
        const previous = switchCall(call);
        try {
          const { done, value } = generator[method](sent);
          return done ? resolve(value) : onSettled(value, resume, throwError);
        } catch (error) {
          reject(error);
        } finally {
          switchCall(previous);
        }
      };
      const resume = (/** @type {unknown} */ value) => advance("next", value);
      const throwError = (/** @type {unknown} */ error) => advance("throw", error);
      advance("next");
    });
    registerAsyncBody(promise, body);
    return promise;
  };
}

/** What an async generator yields to `await`, as opposed to what it yields to its consumer. */
class AwaitRequest {
  /**
   * @param {unknown} value
   * @param {boolean} isClosing The generator is being closed, and returns afterwards.
   */
  constructor(value, isClosing = false) {
    this.value = value;
    this.isClosing = isClosing;
  }
}

/** What `yield*` passes on from the inner iterator. Unlike the operand of `yield`, it is not awaited. */
class DelegatedValue {
  /** @param {unknown} value */
  constructor(value) {
    this.value = value;
  }
}

class AsyncGenerator {
  #generator;
  /** @type {{ method: Method, sent: unknown, resolve: (step: unknown) => void, reject: (error: unknown) => void }[]} */
  #requests = [];

  /** @param {Generator<any, any, any>} generator */
  constructor(generator) {
    this.#generator = generator;
  }

  /** @param {unknown} [sent] */
  next(sent) {
    return this.#enqueueRequest("next", sent);
  }

  /** @param {unknown} [sent] */
  throw(sent) {
    return this.#enqueueRequest("throw", sent);
  }

  /** @param {unknown} [sent] */
  return(sent) {
    return this.#enqueueRequest("return", sent);
  }

  [Symbol.asyncIterator]() {
    return this;
  }

  get [Symbol.toStringTag]() {
    return "AsyncGenerator";
  }

  /**
   * @param {Method} method
   * @param {unknown} sent
   */
  #enqueueRequest(method, sent) {
    return new Promise((resolve, reject) => {
      if (this.#requests.push({ method, sent, resolve, reject }) === 1) this.#startRequest();
    });
  }

  #startRequest() {
    const [request] = this.#requests;
    if (request.method !== "return") return this.#advance(request.method, request.sent);
    onSettled(
      request.sent,
      (value) => this.#advance("return", request.sent = value),
      (error) => this.#advance("throw", error),
    );
  }

  /**
   * @param {Method} method
   * @param {unknown} sent
   */
  #advance(method, sent) {
    try {
      const { done, value } = this.#generator[method](sent);
      const throwError = (/** @type {unknown} */ error) => this.#advance("throw", error);
      if (value instanceof DelegatedValue) this.#settleRequest("resolve", { value: value.value, done });
      // Only the operand of a `return` statement is awaited at the end.
      else if (done && (value === undefined || (method === "return" && value === sent))) {
        this.#settleRequest("resolve", { value, done });
      } else if (!(value instanceof AwaitRequest)) {
        onSettled(value, (value) => this.#settleRequest("resolve", { value, done }), throwError);
      } else if (value.isClosing) {
        onSettled(value.value, () => this.#advance("return", this.#requests[0].sent), throwError);
      } else onSettled(value.value, (value) => this.#advance("next", value), throwError);
    } catch (error) {
      this.#settleRequest("reject", error);
    }
  }

  /**
   * @param {"resolve" | "reject"} resolverName
   * @param {unknown} outcome
   */
  #settleRequest(resolverName, outcome) {
    this.#requests.shift()?.[resolverName](outcome);
    if (this.#requests.length > 0) this.#startRequest();
  }
}

/** @param {Body} body */
function wrapAsyncGenerator(body) {
  return /** @this {unknown} */ function (/** @type {unknown[]} */ ...args) {
    return new AsyncGenerator(body.apply(this, args));
  };
}

const fromSync = wrapAsyncGenerator(function* (iterable) {
  const iterator = iterable[Symbol.iterator]();
  let step = iterator.next();
  try {
    while (!step.done) step = iterator.next(yield step.value);
  } finally {
    if (!step.done) iterator.return?.();
  }
  // The standard awaits the final value even if it is undefined.
  if (step.value === undefined) yield new AwaitRequest(undefined);
  return step.value;
});

/** @param {any} iterable */
function getAsyncIterator(iterable) {
  return iterable[Symbol.asyncIterator]?.() ?? fromSync(iterable);
}

/**
 * `yield*` in an async generator.
 * @param {any} inner
 * @returns {Generator<unknown, unknown, any>}
 */
function* asyncGeneratorDelegate(inner) {
  let step = yield new AwaitRequest(inner.next());
  while (!step.done) {
    let outcome;
    try {
      outcome = { method: "next", sent: yield new DelegatedValue(step.value) };
    } catch (error) {
      outcome = { method: "throw", sent: error };
      if (!inner.throw) throw error;
    } finally {
      if (!outcome) yield new AwaitRequest(inner.return?.(), true);
    }
    step = yield new AwaitRequest(inner[outcome.method](outcome.sent));
  }
  return step.value;
}

export const fromAsync = asyncToGenerator(function* (items, map = (/** @type {unknown} */ item) => item) {
  const iterator = getAsyncIterator(Symbol.asyncIterator in Object(items) ? items : Array.from(items));
  const results = [];
  for (let step = yield iterator.next(); !step.done; step = yield iterator.next()) {
    results.push(yield map(step.value, results.length));
  }
  return results;
});

/** The helpers that compiled modules call. The compiler fixes the keys. */
export const helpers = {
  asyncToGenerator,
  wrapAsyncGenerator,
  awaitAsyncGenerator: (/** @type {unknown} */ value) => new AwaitRequest(value),
  asyncGeneratorDelegate,
  asyncIterator: getAsyncIterator,
  waitFor: waitUntilSettled,
  // `void work()` declares that the promise is intentionally not awaited.
  background: (/** @type {unknown} */ value) => value instanceof Promise && value.then(),
  thrown: trackThrownValue,
  parseJson,
  allowUndefined,
  rejectNull,
  trackReturnedCall,
  trackReturnedVoid,
};
