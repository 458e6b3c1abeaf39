// Converts between a Readable and an async iterable. The generators are driven by the SDK's async helpers.

import { helpers } from "../../runtime/async.js";
import { Buffer } from "../buffer/index.js";
import { createAbortError, createError, createTypeError, validateInteger, validateType } from "../errors.js";
import { throwUnsupported } from "../unsupported.js";
import { watchCompletion } from "./finished.js";
import { Readable } from "./readable.js";

const { asyncIterator, asyncToGenerator, awaitAsyncGenerator, wrapAsyncGenerator } = helpers;

/** @param {any} value */
export const isIterable = (value) => Boolean(value?.[Symbol.asyncIterator] ?? value?.[Symbol.iterator]);

const iterateChunks = wrapAsyncGenerator(function* (stream, options) {
  let wake = () => {};
  const onReadable = () => wake();
  /** @type {{ error: unknown } | undefined} */
  let outcome;
  stream.on("readable", onReadable);
  const stopWatching = watchCompletion(stream, { writable: false }, (/** @type {unknown} */ error) => {
    outcome = { error };
    wake();
  });
  try {
    while (true) {
      const chunk = stream.destroyed ? null : stream.read();
      if (chunk !== null) yield chunk;
      else if (outcome?.error) throw outcome.error;
      else if (outcome) return;
      else yield awaitAsyncGenerator(new Promise((resolve) => wake = () => resolve(undefined)));
    }
  } finally {
    if (options?.destroyOnReturn !== false && !outcome) stream.destroy(createAbortError());
    else if (!outcome?.error) {
      stream.removeListener("readable", onReadable);
      stopWatching();
    }
  }
});

/** @type {(source: any, options?: object) => any} */
export function createReadableFrom(source, options) {
  if (!isIterable(source)) throw createTypeError("iterable", "Iterable", source);
  const iterator = asyncIterator(typeof source === "string" || source instanceof Buffer ? [source] : source);
  const stream = new Readable({ objectMode: true, highWaterMark: 1, ...options });
  const pushStep = (/** @type {IteratorResult<unknown>} */ { done, value }) => {
    if (!done && value === null) {
      throw createError(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
    }
    stream.push(done ? null : value);
  };
  let hasThrown = false;
  const failRead = (/** @type {unknown} */ error) => {
    hasThrown = true;
    throw error;
  };
  const destroy = (/** @type {unknown} */ error) => stream.destroy(error);
  stream._read = () => void Promise.try(() => iterator.next()).then(pushStep, failRead).catch(destroy);
  const closeIterator = asyncToGenerator(function* (error) {
    if (error && iterator.throw && (yield iterator.throw(error)).done) return;
    if (!hasThrown) yield iterator.return?.();
  });
  /** @type {(error: unknown, callback: (error: unknown) => void) => void} */
  stream._destroy = (error, callback) => void closeIterator(error).then(() => callback(error), callback);
  return stream;
}

/**
 * Awaits `visit` for each chunk, until it returns true.
 * @type {(source: any, visit: (chunk: any) => unknown, signal?: any) => any}
 */
const visitChunks = asyncToGenerator(function* (source, visit, signal) {
  const iterator = asyncIterator(source);
  try {
    for (let step = yield iterator.next(); !step.done; step = yield iterator.next()) {
      if (signal?.aborted) throw createAbortError(signal.reason);
      if ((yield visit(step.value)) === true) return;
    }
  } finally {
    yield iterator.return?.();
  }
});

/** @type {(source: any, options?: any) => Promise<any[]>} */
export function collectChunks(source, options) {
  /** @type {unknown[]} */
  const chunks = [];
  return visitChunks(source, (chunk) => void chunks.push(chunk), options?.signal).then(() => chunks);
}

/** Yields the items of the iterable that `expand` returns for each of the first `maxCount` chunks. */
const expandChunks = wrapAsyncGenerator(function* (source, expand, options, maxCount = Infinity) {
  const iterator = asyncIterator(source);
  try {
    for (let index = 0; index < maxCount; index++) {
      const step = yield awaitAsyncGenerator(iterator.next());
      if (options?.signal?.aborted) throw createAbortError(options.signal.reason);
      if (step.done) return;
      yield* helpers.asyncGeneratorDelegate(asyncIterator(yield awaitAsyncGenerator(expand(step.value, index))));
    }
  } finally {
    yield awaitAsyncGenerator(iterator.return?.());
  }
});

/** @type {(callback: any, options: any) => (...args: unknown[]) => Promise<any>} */
function bindCallback(callback, options) {
  validateType(callback, "fn", "function");
  if (options?.concurrency > 1) throwUnsupported("the option `concurrency` of a stream's methods");
  return (...args) => Promise.try(callback, ...args, { signal: options?.signal });
}

/** @type {(stream: any, callback: any, options: any, toItems: (result: any, chunk: any) => unknown) => any} */
function transformChunks(stream, callback, options, toItems) {
  const call = bindCallback(callback, options);
  const expand = (/** @type {unknown} */ chunk) => call(chunk).then((result) => toItems(result, chunk));
  return createReadableFrom(expandChunks(stream, expand, options));
}

/** @type {(stream: any, callback: any, options: any, isMatch: (result: unknown) => boolean) => Promise<unknown[]>} */
function findFirstMatch(stream, callback, options, isMatch) {
  const call = bindCallback(callback, options);
  /** @type {unknown[]} */
  const matches = [];
  const visit = (/** @type {unknown} */ chunk) =>
    call(chunk).then((result) => isMatch(result) && matches.push(chunk) > 0);
  return visitChunks(stream, visit, options?.signal).then(() => matches);
}

/** @type {import("../properties.js").Methods} */
export const ITERATION_METHODS = {
  [Symbol.asyncIterator]() {
    return iterateChunks(this);
  },
  iterator(options) {
    return iterateChunks(this, options);
  },
  toArray(options) {
    return collectChunks(this, options);
  },
  map(callback, options) {
    return transformChunks(this, callback, options, (result) => [result]);
  },
  filter(callback, options) {
    return transformChunks(this, callback, options, (result, chunk) => result ? [chunk] : []);
  },
  flatMap(callback, options) {
    return transformChunks(this, callback, options, (result) => result);
  },
  take(count, options) {
    const wrapChunk = (/** @type {unknown} */ chunk) => [chunk];
    return createReadableFrom(expandChunks(this, wrapChunk, options, validateInteger(count, "number")));
  },
  drop(count, options) {
    validateInteger(count, "number");
    /** @type {(chunk: unknown, index: number) => unknown[]} */
    const expand = (chunk, index) => index < count ? [] : [chunk];
    return createReadableFrom(expandChunks(this, expand, options));
  },
  forEach(callback, options) {
    return findFirstMatch(this, callback, options, () => false).then(() => {});
  },
  find(callback, options) {
    return findFirstMatch(this, callback, options, Boolean).then(([chunk]) => chunk);
  },
  some(callback, options) {
    return findFirstMatch(this, callback, options, Boolean).then((matches) => matches.length > 0);
  },
  every(callback, options) {
    return findFirstMatch(this, callback, options, (result) => !result).then((matches) => matches.length === 0);
  },
  reduce(callback, ...args) {
    const call = bindCallback(callback, args[1]);
    const totals = args.slice(0, 1);
    const visit = (/** @type {unknown} */ chunk) =>
      totals.length === 0 ? totals.push(chunk) : call(totals[0], chunk).then((total) => void (totals[0] = total));
    return visitChunks(this, visit, args[1]?.signal).then(() => {
      if (totals.length > 0) return totals[0];
      throw createError(TypeError, "ERR_MISSING_ARGS", "Reduce of an empty stream requires an initial value");
    });
  },
};
