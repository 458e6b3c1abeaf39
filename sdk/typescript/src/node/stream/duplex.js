// Duplex, Transform and PassThrough.

import { detachResult } from "../../globals/webidl.js";
import { extendConstructor, isInstance } from "../properties.js";
import { createNotImplementedError, initializeStream, installMethods } from "./base.js";
import { initializeReadableSide, Readable, resumeReading } from "./readable.js";
import { defineWritableMembers, initializeWritableSide, resumeWriting } from "./writable.js";

/** The callback of the write that waits until the readable side has capacity. */
const BLOCKED_WRITE = Symbol("blockedWrite");

/** @type {any} */
export const Duplex = /** @this {any} */ function Duplex(/** @type {any} */ options) {
  if (!isInstance(this, Duplex)) return Reflect.construct(Duplex, [options]);
  initializeReadableSide(this, options, "readable");
  initializeWritableSide(this, options, "writable");
  this.allowHalfOpen = options?.allowHalfOpen !== false;
  if (options?.readable === false) Object.assign(this._readableState, { ended: true, endEmitted: true });
  if (options?.writable === false) {
    Object.assign(this._writableState, { ending: true, ended: true, finalCalled: true, finished: true });
  }
  initializeStream(this, options, () => {
    resumeReading(this);
    resumeWriting(this);
  });
};
extendConstructor(Duplex, Readable);
defineWritableMembers(Duplex.prototype);

/** @type {any} */
export const Transform = /** @this {any} */ function Transform(/** @type {any} */ options) {
  if (!isInstance(this, Transform)) return Reflect.construct(Transform, [options]);
  Duplex.call(this, options);
  this._readableState.sync = false;
  installMethods(this, options, ["transform", "flush"]);
  // A subclass that has its own `_final` must still flush and end the readable side.
  this.on("prefinish", () => {
    if (this._final !== METHODS._final) {
      METHODS._final.call(this, (/** @type {any} */ error) => error && this.destroy(error));
    }
  });
};
extendConstructor(Transform, Duplex);

/** @type {import("../properties.js").Methods} */
const METHODS = {
  _transform() {
    throw createNotImplementedError("_transform");
  },
  _write(chunk, encoding, callback) {
    const state = this._readableState;
    const previousLength = state.length;
    /** @type {(error: unknown, output: unknown) => void} */
    const onTransformed = (error, output) => {
      if (error) return callback(error);
      if (output !== undefined && output !== null) this.push(output);
      const hasCapacity = state.length === previousLength || state.length < state.highWaterMark;
      if (hasCapacity || state.ended || this._writableState.ended) callback();
      else this[BLOCKED_WRITE] = callback;
    };
    detachResult(this._transform(chunk, encoding, onTransformed));
  },
  _read() {
    const callback = this[BLOCKED_WRITE];
    this[BLOCKED_WRITE] = undefined;
    callback?.();
  },
  _final(callback) {
    /** @type {(error?: unknown, output?: unknown) => void} */
    const onFlushed = (error, output) => {
      if (error) return callback(error);
      if (output !== undefined && output !== null) this.push(output);
      this.push(null);
      callback();
    };
    if (typeof this._flush === "function" && !this.destroyed) this._flush(onFlushed);
    else onFlushed();
  },
};
Object.assign(Transform.prototype, METHODS);

/** @type {any} */
export const PassThrough = /** @this {any} */ function PassThrough(/** @type {any} */ options) {
  if (!isInstance(this, PassThrough)) return Reflect.construct(PassThrough, [options]);
  Transform.call(this, options);
};
extendConstructor(PassThrough, Transform);
/** @type {(chunk: unknown, encoding: string, callback: Function) => void} */
PassThrough.prototype._transform = (chunk, _, callback) => callback(null, chunk);
