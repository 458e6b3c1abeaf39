// The buffer of a Readable: how chunks enter and leave it, and the events that follow.

import { detachResult } from "../../globals/webidl.js";
import { Buffer, toBuffer } from "../buffer/index.js";
import { nextTick } from "../callbacks.js";
import { createError, createTypeError } from "../errors.js";
import { destroyIfComplete, failStream } from "./base.js";

/** @type {(stream: any, value: any, encoding: any, isPrepended: boolean) => boolean} */
export function insertChunk(stream, value, encoding, isPrepended) {
  const state = stream._readableState;
  if (value === null) {
    state.reading = false;
    markEnd(stream);
    return false;
  }
  let chunk = value;
  let error;
  if (!state.objectMode && value !== undefined) {
    if (ArrayBuffer.isView(value)) chunk = value instanceof Buffer ? value : toBuffer(value);
    else if (typeof value !== "string") error = createTypeError("chunk", "string Buffer TypedArray DataView", value);
    else if ((encoding ?? state.defaultEncoding) !== state.encoding) {
      chunk = Buffer.from(value, encoding ?? state.defaultEncoding);
    }
  }
  const hasData = () => state.objectMode || chunk?.length > 0;
  if (isPrepended && state.endEmitted) {
    error ??= createError(Error, "ERR_STREAM_UNSHIFT_AFTER_END_EVENT", "stream.unshift() after end event");
  } else if (!isPrepended && state.ended && hasData()) {
    error ??= createError(Error, "ERR_STREAM_PUSH_AFTER_EOF", "stream.push() after EOF");
  }
  if (error) failStream(stream, error);
  if (error || state.destroyed || state.errored) return false;

  if (!isPrepended) state.reading = false;
  if (state.decoder && chunk instanceof Buffer) {
    chunk = isPrepended ? chunk.toString(state.encoding) : state.decoder.write(chunk);
  }
  if (hasData()) deliverChunk(stream, chunk, isPrepended);
  scheduleReadAhead(stream);
  return !state.ended && (state.length < state.highWaterMark || state.length === 0);
}

/** @type {(stream: any, chunk: any, isPrepended: boolean) => void} */
function deliverChunk(stream, chunk, isPrepended) {
  const state = stream._readableState;
  if (state.flowing && state.length === 0 && !state.sync && stream.listenerCount("data") > 0) {
    state.dataEmitted = true;
    stream.emit("data", chunk);
    return;
  }
  state.length += state.objectMode ? 1 : chunk.length;
  if (isPrepended) state.buffer.unshift(chunk);
  else state.buffer.push(chunk);
  if (state.needReadable) scheduleReadable(stream);
}

/** @param {any} stream */
function markEnd(stream) {
  const state = stream._readableState;
  if (state.ended) return;
  const remainder = state.decoder?.end();
  if (remainder) {
    state.buffer.push(remainder);
    state.length += state.objectMode ? 1 : remainder.length;
  }
  state.ended = true;
  if (state.sync) scheduleReadable(stream);
  else emitReadable(stream);
}

/** @param {any} stream */
export function scheduleReadable(stream) {
  const state = stream._readableState;
  state.needReadable = false;
  if (!state.emittedReadable) nextTick(emitReadable, stream);
  state.emittedReadable = true;
}

/** @param {any} stream */
function emitReadable(stream) {
  const state = stream._readableState;
  if (!state.destroyed && !state.errored && (state.length > 0 || state.ended)) {
    stream.emit("readable");
    state.emittedReadable = false;
  }
  state.needReadable = !state.flowing && !state.ended && state.length <= state.highWaterMark;
  drainWhileFlowing(stream);
}

/** @param {any} stream */
export function drainWhileFlowing(stream) {
  while (stream._readableState.flowing && stream.read() !== null);
}

/**
 * Fills the buffer up to the high-water mark, in the next tick.
 * @param {any} stream
 */
export function scheduleReadAhead(stream) {
  const state = stream._readableState;
  if (state.readingMore || state.reading || !state.constructed) return;
  state.readingMore = true;
  nextTick(() => {
    let previousLength;
    while (!state.ended && !state.reading && state.length !== previousLength) {
      if (state.length >= state.highWaterMark && !(state.flowing && state.length === 0)) break;
      previousLength = state.length;
      stream.read(0);
    }
    state.readingMore = false;
  });
}

/** @type {(state: any, size: number) => number} */
function countAvailable(state, size) {
  if (size <= 0 || state.length === 0) return 0;
  if (state.objectMode) return 1;
  if (Number.isNaN(size)) return state.flowing || !state.decoder ? state.buffer[0].length : state.length;
  return size <= state.length ? size : state.ended ? state.length : 0;
}

/** @type {(state: any, count: number) => unknown} */
function removeFromBuffer(state, count) {
  state.length -= count;
  if (state.objectMode || state.buffer[0].length === count) return state.buffer.shift();
  let partCount = 0;
  let surplus = -count;
  while (surplus < 0) surplus += state.buffer[partCount++].length;
  const parts = state.buffer.splice(0, partCount);
  if (surplus > 0) {
    const lastPart = parts.pop();
    parts.push(lastPart.slice(0, -surplus));
    state.buffer.unshift(lastPart.slice(-surplus));
  }
  return state.decoder ? parts.join("") : Buffer.concat(parts);
}

/** @param {any} stream */
function callRead(stream) {
  const state = stream._readableState;
  state.reading = true;
  state.sync = true;
  if (state.length === 0) state.needReadable = true;
  try {
    detachResult(stream._read(state.highWaterMark));
  } catch (error) {
    failStream(stream, error);
  }
  state.sync = false;
}

/**
 * @param {any} stream
 * @param {number} size NaN requests whatever is available.
 */
export function readChunk(stream, size) {
  const state = stream._readableState;
  if (size > state.highWaterMark) state.highWaterMark = 2 ** Math.ceil(Math.log2(size));
  if (size !== 0) state.emittedReadable = false;
  const isFull = state.length >= Math.max(state.highWaterMark, 1);
  if (size === 0 && state.needReadable && (isFull || state.ended)) {
    if (state.length === 0) scheduleEnd(stream);
    else scheduleReadable(stream);
    return null;
  }
  if (state.ended && state.length === 0) {
    scheduleEnd(stream);
    return null;
  }

  const needsData = state.needReadable || state.length === 0 ||
    state.length - countAvailable(state, size) < state.highWaterMark;
  if (needsData && state.constructed && !state.ended && !state.reading && !state.destroyed && !state.errored) {
    callRead(stream);
  }
  const count = countAvailable(state, size);
  const chunk = count > 0 ? removeFromBuffer(state, count) : null;
  if (count === 0) state.needReadable = state.length <= state.highWaterMark;
  if (state.length === 0 && !state.ended) state.needReadable = true;
  if (state.length === 0 && state.ended && size !== count) scheduleEnd(stream);
  if (count > 0 && !state.errorEmitted && !state.closeEmitted) {
    state.dataEmitted = true;
    stream.emit("data", chunk);
  }
  return chunk;
}

/** @param {any} stream */
function scheduleEnd(stream) {
  const state = stream._readableState;
  nextTick(() => {
    if (state.endEmitted || state.errored || state.closeEmitted || state.length > 0) return;
    state.endEmitted = true;
    stream.emit("end");
    if (stream.writable && stream.allowHalfOpen === false) nextTick(() => stream.writable && stream.end());
    else destroyIfComplete(stream);
  });
}
