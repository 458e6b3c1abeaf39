// The legacy Stream class, and the life cycle that the readable and the writable side of a stream share.

import { subscribeToAbort } from "../../globals/abort.js";
import { nextTick } from "../callbacks.js";
import { createAbortError, createError, createValueError, validateSignal } from "../errors.js";
import { EventEmitter } from "../events/emitter.js";
import { extendConstructor } from "../properties.js";

export const defaultHighWaterMarks = { bytes: 65_536, objects: 16 };

/** @type {any} */
export const Stream = /** @this {any} */ function Stream(/** @type {unknown} */ options) {
  EventEmitter.call(this, options);
};
extendConstructor(Stream, EventEmitter);

/** @type {(this: any, destination: any, options?: any) => any} */
Stream.prototype.pipe = function (destination, options) {
  /** @type {[any, string, Function][]} */
  const subscriptions = [];
  const unsubscribe = () =>
    subscriptions.forEach(([emitter, name, listener]) => emitter.removeListener(name, listener));
  const writeChunk = (/** @type {unknown} */ chunk) => {
    if (destination.writable && destination.write(chunk) === false) this.pause?.();
  };
  subscriptions.push([this, "data", writeChunk], [destination, "drain", () => this.readable && this.resume?.()]);
  if (!destination._isStdio && options?.end !== false) {
    subscriptions.push([this, "end", () => destination.end()], [this, "close", () => destination.destroy?.()]);
  }
  subscriptions.push([this, "end", unsubscribe], [this, "close", unsubscribe], [destination, "close", unsubscribe]);
  for (const [emitter, name, listener] of subscriptions) emitter.on(name, listener);
  destination.emit("pipe", this);
  return destination;
};

/**
 * Creates the fields that `_readableState` and `_writableState` share. Packages read them by these names.
 * @param {any} options
 * @param {string} [side] The prefix of the options for one side of a Duplex.
 */
export function createSideState(options, side) {
  const objectMode = Boolean(options?.objectMode || (side && options?.[`${side}ObjectMode`]));
  const highWaterMark = options?.highWaterMark ?? (side && options?.[`${side}HighWaterMark`]) ??
    defaultHighWaterMarks[objectMode ? "objects" : "bytes"];
  if (!Number.isInteger(highWaterMark) || highWaterMark < 0) {
    throw createValueError("options.highWaterMark", highWaterMark);
  }
  return {
    objectMode,
    highWaterMark,
    length: 0,
    sync: true,
    constructed: true,
    ended: false,
    destroyed: false,
    errored: null,
    errorEmitted: false,
    closed: false,
    closeEmitted: false,
    emitClose: options?.emitClose !== false,
    autoDestroy: options?.autoDestroy !== false,
    defaultEncoding: options?.defaultEncoding ?? "utf8",
  };
}

/** @param {any} stream */
export const getState = (stream) => stream._writableState ?? stream._readableState;

/** @type {(stream: any, fields: object) => void} */
export function updateStates(stream, fields) {
  for (const state of [stream._readableState, stream._writableState]) if (state) Object.assign(state, fields);
}

/** @type {(stream: any, options: any, methodNames: string[]) => void} */
export function installMethods(stream, options, methodNames) {
  for (const name of methodNames) if (typeof options?.[name] === "function") stream[`_${name}`] = options[name];
}

/** @param {string} methodName */
export function createNotImplementedError(methodName) {
  return createError(Error, "ERR_METHOD_NOT_IMPLEMENTED", `The ${methodName}() method is not implemented`);
}

export const createMultipleCallbackError = () =>
  createError(Error, "ERR_MULTIPLE_CALLBACK", "Callback called multiple times");

/**
 * Calls a method of a stream's implementation. An exception counts as an error passed to its callback.
 * @type {(action: (callback: (error?: any) => void) => void, onComplete: (error?: any) => void) => void}
 */
export function callImplementation(action, onComplete) {
  let isComplete = false;
  const complete = (/** @type {unknown} */ error) => {
    if (isComplete) return;
    isComplete = true;
    onComplete(error);
  };
  try {
    action(complete);
  } catch (error) {
    complete(error);
  }
}

/** @type {(signal: any, stream: any) => any} */
export function addAbortSignal(signal, stream) {
  validateSignal(signal ?? null, "signal");
  const abort = () => stream.destroy(createAbortError(signal.reason));
  if (signal.aborted) abort();
  else stream.once("close", subscribeToAbort(signal, abort));
  return stream;
}

const CONSTRUCTED = Symbol("constructed");

/**
 * Finishes the constructor of a stream whose states exist. `onReady` is called after its `_construct` has succeeded.
 * @type {(stream: any, options: any, onReady: () => void) => void}
 */
export function initializeStream(stream, options, onReady) {
  Stream.call(stream, options);
  installMethods(stream, options, ["destroy", "construct"]);
  if (options?.signal) addAbortSignal(options.signal, stream);
  if (typeof stream._construct !== "function") return;
  updateStates(stream, { constructed: false });
  const onComplete = (/** @type {unknown} */ error) => {
    updateStates(stream, { constructed: true });
    if (getState(stream).destroyed) stream.emit(CONSTRUCTED);
    else if (error) failStream(stream, error);
    else onReady();
  };
  nextTick(callImplementation, (/** @type {Function} */ callback) => {
    stream._construct(callback);
  }, (/** @type {unknown} */ error) => nextTick(onComplete, error));
}

/** @type {(stream: any, error: unknown) => void} */
export function storeError(stream, error) {
  if (error && !getState(stream).errored) updateStates(stream, { errored: error });
}

/** @type {(stream: any, error: unknown) => void} */
function emitError(stream, error) {
  if (getState(stream).errorEmitted) return;
  updateStates(stream, { errorEmitted: true });
  stream.emit("error", error);
}

/** @type {(stream: any, error: unknown, isDeferred?: boolean) => void} */
export function failStream(stream, error, isDeferred = false) {
  const { destroyed, autoDestroy } = getState(stream);
  if (destroyed) return;
  if (autoDestroy) return void stream.destroy(error);
  storeError(stream, error);
  if (isDeferred) nextTick(emitError, stream, error);
  else emitError(stream, error);
}

/** @type {(stream: any, error: unknown, callback?: Function) => any} */
export function destroyStream(stream, error, callback) {
  if (getState(stream).destroyed) {
    callback?.();
    return stream;
  }
  storeError(stream, error);
  updateStates(stream, { destroyed: true });
  const onComplete = (/** @type {unknown} */ finalError) => {
    storeError(stream, finalError);
    updateStates(stream, { closed: true });
    callback?.(finalError);
    nextTick(() => {
      if (finalError) emitError(stream, finalError);
      updateStates(stream, { closeEmitted: true });
      if (getState(stream).emitClose) stream.emit("close");
    });
  };
  const release = () => callImplementation((complete) => stream._destroy(error || null, complete), onComplete);
  if (getState(stream).constructed) release();
  else stream.once(CONSTRUCTED, release);
  return stream;
}

/** Destroys a stream once each of its sides has ended. */
export function destroyIfComplete(/** @type {any} */ stream) {
  const isReadDone = stream._readableState?.endEmitted ?? true;
  const isWriteDone = stream._writableState?.finished ?? true;
  if (getState(stream).autoDestroy && isReadDone && isWriteDone) stream.destroy();
}

/** @type {import("../properties.js").Methods} */
export const LIFECYCLE_METHODS = {
  _destroy: (error, callback) => callback(error),
  [Symbol.for("nodejs.rejection")](error) {
    this.destroy(error);
  },
};

/** @type {object & ThisType<any>} */
export const LIFECYCLE_ACCESSORS = {
  get destroyed() {
    return getState(this)?.destroyed ?? false;
  },
  set destroyed(destroyed) {
    updateStates(this, { destroyed });
  },
  get closed() {
    return getState(this)?.closed ?? false;
  },
  get errored() {
    return getState(this)?.errored ?? null;
  },
};

/**
 * Defines a getter for each entry of `readers`. It returns undefined on the prototype, which has no state.
 * @type {(prototype: object, stateName: string, readers: Record<string, (state: any) => unknown>) => void}
 */
export function defineStateGetters(prototype, stateName, readers) {
  for (const [name, readState] of Object.entries(readers)) {
    Object.defineProperty(prototype, name, {
      configurable: true,
      get() {
        return this[stateName] && readState(this[stateName]);
      },
      // Legacy streams assign `readable` and `writable`.
      set(value) {
        if (this[stateName]) this[stateName][name] = value;
      },
    });
  }
}
