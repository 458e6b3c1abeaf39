// Writable.

import { normalizeEncoding } from "../buffer/encodings.js";
import { Buffer, toBuffer } from "../buffer/index.js";
import { nextTick } from "../callbacks.js";
import { createError, createTypeError } from "../errors.js";
import { defineAccessors, extendConstructor, isInstance } from "../properties.js";
import * as base from "./base.js";

/** @typedef {{ chunk: any, encoding: string, callback?: Function, size: number }} WriteRequest */

/** @type {any} */
export const Writable = /** @this {any} */ function Writable(/** @type {any} */ options) {
  if (!isInstance(this, Writable) && !this?._readableState) {
    return Reflect.construct(Writable, [options]);
  }
  initializeWritableSide(this, options);
  base.initializeStream(this, options, () => resumeWriting(this));
};
extendConstructor(Writable, base.Stream);
// A Duplex has these methods without inheriting them.
Object.defineProperty(Writable, Symbol.hasInstance, {
  /** @type {(this: Function, value: any) => boolean} */
  value: function (value) {
    const isDuplex = this === Writable && value instanceof base.Stream && Boolean(value._writableState);
    return isDuplex || isInstance(value, this);
  },
});

/** @type {(stream: any, options: any, side?: string) => void} */
export function initializeWritableSide(stream, options, side) {
  stream._writableState = {
    ...base.createSideState(options, side),
    decodeStrings: options?.decodeStrings !== false,
    buffered: [],
    endCallbacks: [],
    pendingcb: 0,
    corked: 0,
    writing: false,
    needDrain: false,
    ending: false,
    finalCalled: false,
    prefinished: false,
    finished: false,
  };
  base.installMethods(stream, options, ["write", "writev", "final"]);
}

/** @param {string} methodName */
const createDestroyedError = (methodName) =>
  createError(Error, "ERR_STREAM_DESTROYED", `Cannot call ${methodName} after a stream was destroyed`);

/**
 * Returns whether the caller may continue to write, or the error if the stream accepts no more data.
 * @type {(stream: any, chunk: any, encoding: any, callback?: Function) => boolean | Error}
 */
function enqueueChunk(stream, chunk, encoding, callback) {
  const state = stream._writableState;
  if (chunk === null) throw createError(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
  const request = { chunk, encoding: encoding || state.defaultEncoding, callback, size: 1 };
  if (!state.objectMode) {
    if (request.encoding !== "buffer") normalizeEncoding(request.encoding);
    if (ArrayBuffer.isView(chunk)) request.chunk = chunk instanceof Buffer ? chunk : toBuffer(chunk);
    else if (typeof chunk !== "string") throw createTypeError("chunk", "string Buffer TypedArray DataView", chunk);
    else if (state.decodeStrings) request.chunk = Buffer.from(chunk, request.encoding);
    if (typeof request.chunk !== "string") request.encoding = "buffer";
    request.size = request.chunk.length;
  }
  if (state.ending || state.destroyed) {
    const error = state.ending
      ? createError(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end")
      : createDestroyedError("write");
    if (callback) nextTick(callback, error);
    base.failStream(stream, error, true);
    return error;
  }
  state.pendingcb++;
  state.length += request.size;
  state.buffered.push(request);
  writeBufferedChunks(stream);
  const hasCapacity = state.length < state.highWaterMark || state.length === 0;
  if (!hasCapacity) state.needDrain = true;
  return hasCapacity && !state.errored && !state.destroyed;
}

/** @param {any} stream */
function writeBufferedChunks(stream) {
  const state = stream._writableState;
  while (state.buffered.length > 0 && !state.writing && !state.corked && state.constructed) {
    if (state.errored || state.destroyed) return;
    /** @type {WriteRequest[]} */
    const requests = state.buffered.splice(0, stream._writev ? Infinity : 1);
    let isSynchronous = true;
    let isComplete = false;
    const onWritten = (/** @type {unknown} */ error) => {
      if (isComplete) return base.failStream(stream, base.createMultipleCallbackError());
      isComplete = true;
      state.writing = false;
      for (const { size } of requests) state.length -= size;
      base.storeError(stream, error);
      if (isSynchronous) return nextTick(completeRequests, stream, requests, error);
      writeBufferedChunks(stream);
      completeRequests(stream, requests, error);
    };
    state.writing = true;
    if (requests.length > 1) stream._writev(requests.map(({ chunk, encoding }) => ({ chunk, encoding })), onWritten);
    else stream._write(requests[0].chunk, requests[0].encoding, onWritten);
    isSynchronous = false;
  }
}

/** @type {(stream: any, requests: WriteRequest[], error: unknown) => void} */
function completeRequests(stream, requests, error) {
  const state = stream._writableState;
  if (state.needDrain && state.length === 0 && !error && !state.ending && !state.destroyed) {
    state.needDrain = false;
    stream.emit("drain");
  }
  state.pendingcb -= requests.length;
  for (const { callback } of requests) callback?.(error ?? null);
  if (error || state.destroyed) rejectPendingCallbacks(state);
  if (error) base.failStream(stream, error);
  else finishIfFlushed(stream);
}

/** @param {any} state */
function rejectPendingCallbacks(state) {
  if (state.writing) return;
  for (const { size, callback } of state.buffered.splice(0)) {
    state.length -= size;
    callback?.(state.errored ?? createDestroyedError("write"));
  }
  for (const callback of state.endCallbacks.splice(0)) callback(state.errored ?? createDestroyedError("end"));
}

/** @param {any} stream */
export function resumeWriting(stream) {
  writeBufferedChunks(stream);
  finishIfFlushed(stream);
}

/** @param {any} stream */
function finishIfFlushed(stream) {
  const state = stream._writableState;
  const isHealthy = () => !state.destroyed && !state.errored;
  if (!state.ending || state.finalCalled || !state.constructed || state.length > 0 || !isHealthy()) return;
  if (state.writing || state.buffered.length > 0) return;
  state.finalCalled = true;
  const emitFinish = () => {
    if (!isHealthy()) return;
    state.finished = true;
    for (const callback of state.endCallbacks.splice(0)) callback(null);
    stream.emit("finish");
    base.destroyIfComplete(stream);
  };
  base.callImplementation((callback) => stream._final ? stream._final(callback) : callback(), (error) => {
    if (error) {
      for (const callback of state.endCallbacks.splice(0)) callback(error);
      return base.failStream(stream, error, true);
    }
    state.prefinished = true;
    if (!state.destroyed) stream.emit("prefinish");
    nextTick(emitFinish);
  });
}

/** @type {import("../properties.js").Methods} */
export const WRITABLE_METHODS = {
  write(chunk, encoding, callback) {
    if (typeof encoding === "function") return enqueueChunk(this, chunk, undefined, encoding) === true;
    return enqueueChunk(this, chunk, encoding, typeof callback === "function" ? callback : undefined) === true;
  },
  end(...args) {
    const state = this._writableState;
    const callbackIndex = args.findIndex((value) => typeof value === "function");
    const [callback] = callbackIndex < 0 ? [] : args.splice(callbackIndex);
    const [chunk, encoding] = args;
    const outcome = chunk === undefined || chunk === null ? true : enqueueChunk(this, chunk, encoding);
    let error = outcome instanceof Error ? outcome : undefined;
    if (state.finished) {
      error ??= createError(Error, "ERR_STREAM_ALREADY_FINISHED", "Cannot call end after a stream was finished");
    } else if (state.destroyed) error ??= createDestroyedError("end");
    error ??= state.errored;
    if (callback && error) nextTick(callback, error);
    else if (callback) state.endCallbacks.push(callback);
    if (!error && !state.ending) {
      state.corked = 0;
      writeBufferedChunks(this);
      state.ending = true;
      finishIfFlushed(this);
      state.ended = true;
    }
    return this;
  },
  cork() {
    this._writableState.corked++;
  },
  uncork() {
    this._writableState.corked = Math.max(this._writableState.corked - 1, 0);
    writeBufferedChunks(this);
  },
  setDefaultEncoding(encoding) {
    normalizeEncoding(encoding);
    this._writableState.defaultEncoding = encoding.toLowerCase();
    return this;
  },
  destroy(error, callback) {
    if (!this._writableState.destroyed) nextTick(rejectPendingCallbacks, this._writableState);
    return base.destroyStream(this, error, callback);
  },
  _write(chunk, encoding, callback) {
    if (!this._writev) throw base.createNotImplementedError("_write");
    this._writev([{ chunk, encoding }], callback);
  },
};

/** @param {object} prototype */
export function defineWritableMembers(prototype) {
  Object.assign(prototype, WRITABLE_METHODS);
  base.defineStateGetters(prototype, "_writableState", {
    writable: (state) => state.writable !== false && !state.destroyed && !state.errored && !state.ending,
    writableEnded: (state) => state.ending,
    writableFinished: (state) => state.finished,
    writableObjectMode: (state) => state.objectMode,
    writableHighWaterMark: (state) => state.highWaterMark,
    writableLength: (state) => state.length,
    writableCorked: (state) => state.corked,
    writableBuffer: (state) => state.buffered.slice(),
    writableNeedDrain: (state) => state.needDrain && !state.destroyed && !state.ending,
    writableAborted: (state) => Boolean(state.destroyed || state.errored) && !state.finished,
  });
}

defineWritableMembers(Writable.prototype);
defineAccessors(Writable.prototype, base.LIFECYCLE_ACCESSORS);
Object.assign(Writable.prototype, base.LIFECYCLE_METHODS, {
  /** @this {any} */
  pipe() {
    base.failStream(this, createError(Error, "ERR_STREAM_CANNOT_PIPE", "Cannot pipe, not readable"));
  },
});
