// Readable.

import { nextTick } from "../callbacks.js";
import { EventEmitter } from "../events/emitter.js";
import { defineAccessors, extendConstructor, isInstance } from "../properties.js";
import { StringDecoder } from "../string-decoder.js";
import * as base from "./base.js";
import { drainWhileFlowing, insertChunk, readChunk, scheduleReadable, scheduleReadAhead } from "./read-buffer.js";

/** @type {any} */
export const Readable = /** @this {any} */ function Readable(/** @type {any} */ options) {
  if (!isInstance(this, Readable)) return Reflect.construct(Readable, [options]);
  initializeReadableSide(this, options);
  base.initializeStream(this, options, () => resumeReading(this));
};
extendConstructor(Readable, base.Stream);

/** @type {(stream: any, options: any, side?: string) => void} */
export function initializeReadableSide(stream, options, side) {
  const decoder = options?.encoding ? new StringDecoder(options.encoding) : null;
  stream._readableState = {
    ...base.createSideState(options, side),
    decoder,
    encoding: decoder?.encoding ?? null,
    buffer: [],
    pipes: [],
    /** The destinations that have not drained yet. */
    blockedPipes: new Set(),
    flowing: null,
    paused: null,
    reading: false,
    readingMore: false,
    needReadable: false,
    emittedReadable: false,
    readableListening: false,
    resumeScheduled: false,
    dataEmitted: false,
    endEmitted: false,
  };
  base.installMethods(stream, options, ["read"]);
}

/** @param {any} stream */
export function resumeReading(stream) {
  if (stream._readableState.needReadable) scheduleReadAhead(stream);
}

/** @param {any} stream */
function updateListeningMode(stream) {
  const state = stream._readableState;
  state.readableListening = stream.listenerCount("readable") > 0;
  if (state.resumeScheduled && state.paused === false) state.flowing = true;
  else if (stream.listenerCount("data") > 0) stream.resume();
  else if (!state.readableListening) state.flowing = null;
}

/** @type {(source: any, destination: any, endsDestination: boolean) => void} */
function connectPipe(source, destination, endsDestination) {
  const state = source._readableState;
  const endPipe = () => endsDestination ? destination.end() : source.unpipe(destination);
  const disconnect = () => source.unpipe(destination);
  const block = () => {
    if (!state.pipes.includes(destination)) return;
    state.blockedPipes.add(destination);
    source.pause();
  };
  const unblock = () => {
    if (state.blockedPipes.delete(destination) && state.blockedPipes.size === 0 && source.listenerCount("data") > 0) {
      source.resume();
    }
  };
  const onError = (/** @type {unknown} */ error) => {
    disconnect();
    if (destination.listenerCount("error") > 0) return;
    if (base.getState(destination)?.errorEmitted === false) base.failStream(destination, error);
    else destination.emit("error", error);
  };
  const onUnpipe = (/** @type {unknown} */ unpipedSource) => {
    if (unpipedSource !== source) return;
    for (const [emitter, name, listener] of subscriptions) emitter.removeListener(name, listener);
    unblock();
  };
  /** @type {[any, string, Function][]} */
  const subscriptions = [
    [destination, "unpipe", onUnpipe],
    [destination, "error", onError],
    [destination, "drain", unblock],
    [destination, "close", disconnect],
    [destination, "finish", disconnect],
    [source, "end", endPipe],
    [source, "data", (/** @type {unknown} */ chunk) => destination.write(chunk) === false && block()],
  ];
  for (const [emitter, name, listener] of subscriptions) {
    if (name === "error" && emitter.prependListener) emitter.prependListener(name, listener);
    else emitter.on(name, listener);
  }
  if (state.endEmitted) nextTick(endPipe);
  destination.emit("pipe", source);
  if (destination.writableNeedDrain) block();
  else source.resume();
}

/** @type {import("../properties.js").Methods} */
const METHODS = {
  _read() {
    throw base.createNotImplementedError("_read");
  },
  read(size) {
    return readChunk(this, Math.trunc(size ?? NaN));
  },
  push(chunk, encoding) {
    return insertChunk(this, chunk, encoding || undefined, false);
  },
  unshift(chunk, encoding) {
    return insertChunk(this, chunk, encoding || undefined, true);
  },
  destroy(error, callback) {
    return base.destroyStream(this, error, callback);
  },
  setEncoding(encoding) {
    const state = this._readableState;
    state.decoder = new StringDecoder(encoding);
    state.encoding = state.decoder.encoding;
    const text = state.buffer.map((/** @type {unknown} */ chunk) => state.decoder.write(chunk)).join("");
    state.buffer = text ? [text] : [];
    state.length = state.objectMode ? state.buffer.length : text.length;
    return this;
  },
  isPaused() {
    return this._readableState.paused === true || this._readableState.flowing === false;
  },
  pause() {
    const state = this._readableState;
    state.paused = true;
    if (state.flowing === false) return this;
    state.flowing = false;
    this.emit("pause");
    return this;
  },
  resume() {
    const state = this._readableState;
    state.paused = false;
    if (state.flowing) return this;
    state.flowing = !state.readableListening;
    if (state.resumeScheduled) return this;
    state.resumeScheduled = true;
    nextTick(() => {
      if (!state.reading) this.read(0);
      state.resumeScheduled = false;
      this.emit("resume");
      drainWhileFlowing(this);
      if (state.flowing && !state.reading) this.read(0);
    });
    return this;
  },
  on(name, listener) {
    EventEmitter.prototype.on.call(this, name, listener);
    const state = this._readableState;
    if (name === "data") {
      state.readableListening = this.listenerCount("readable") > 0;
      if (state.flowing !== false) this.resume();
    } else if (name === "readable" && !state.endEmitted && !state.readableListening) {
      Object.assign(state, { readableListening: true, needReadable: true, flowing: false, emittedReadable: false });
      if (state.length > 0) scheduleReadable(this);
      else if (!state.reading) nextTick(() => this.read(0));
    }
    return this;
  },
  removeListener(name, listener) {
    EventEmitter.prototype.removeListener.call(this, name, listener);
    if (name === "readable") nextTick(updateListeningMode, this);
    return this;
  },
  removeAllListeners(...names) {
    EventEmitter.prototype.removeAllListeners.apply(this, names);
    if (names.length === 0 || names[0] === "readable") nextTick(updateListeningMode, this);
    return this;
  },
  pipe(destination, options) {
    this._readableState.pipes.push(destination);
    connectPipe(this, destination, options?.end !== false && !destination._isStdio);
    return destination;
  },
  wrap(source) {
    const pushChunk = (/** @type {unknown} */ chunk) => this.push(chunk) || source.pause?.();
    source.on("data", pushChunk).on("end", () => this.push(null)).on("close", () => this.destroy());
    source.on("error", (/** @type {unknown} */ error) => base.failStream(this, error));
    this._read = () => void source.resume?.();
    return this;
  },
  unpipe(destination) {
    const state = this._readableState;
    const isRemoved = (/** @type {unknown} */ pipe) => !destination || pipe === destination;
    const removedPipes = state.pipes.filter(isRemoved);
    state.pipes = state.pipes.filter((/** @type {unknown} */ pipe) => !isRemoved(pipe));
    if (state.pipes.length === 0 && (!destination || removedPipes.length > 0)) this.pause();
    for (const pipe of removedPipes) pipe.emit("unpipe", this);
    return this;
  },
};

Object.assign(Readable.prototype, base.LIFECYCLE_METHODS, METHODS);
Object.assign(Readable.prototype, { addListener: METHODS.on, off: METHODS.removeListener });
defineAccessors(Readable.prototype, base.LIFECYCLE_ACCESSORS);
base.defineStateGetters(Readable.prototype, "_readableState", {
  readable: (state) => state.readable !== false && !state.destroyed && !state.errorEmitted && !state.endEmitted,
  readableEnded: (state) => state.endEmitted,
  readableFlowing: (state) => state.flowing,
  readableObjectMode: (state) => state.objectMode,
  readableHighWaterMark: (state) => state.highWaterMark,
  readableLength: (state) => state.length,
  readableBuffer: (state) => state.buffer,
  readableEncoding: (state) => state.encoding,
  readableDidRead: (state) => state.dataEmitted,
  readableAborted: (state) => Boolean(state.destroyed || state.errored) && !state.endEmitted,
});
