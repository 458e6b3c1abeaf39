// TransformStream and its controller.

import { createDeferred, onSettled } from "../../runtime/promise.js";
import { defineInterface, INTERNAL, rejectPublicConstruction } from "../webidl.js";
import { bindOptionalMethod, createStateError, runAlgorithm } from "./algorithms.js";
import { getReadableState, ReadableStream } from "./readable.js";
import { getWritableState, WritableStream } from "./writable.js";

/** @typedef {import("./queue.js").Strategy} Strategy */

/** Connects the two sides of a TransformStream. */
class TransformState {
  #hasBackpressure = true;
  #backpressureChange = createDeferred("none");
  /**
   * The result of `flush` or `cancel`, only one of which runs.
   * @type {import("./algorithms.js").Deferred | undefined}
   */
  #completion;

  /**
   * @param {any} transformer
   * @param {Strategy} writableStrategy
   * @param {Strategy} readableStrategy
   */
  constructor(transformer, writableStrategy, readableStrategy) {
    const controller = new TransformStreamDefaultController(INTERNAL, this);
    const transform = bindOptionalMethod(transformer, "transform") ?? ((chunk) => this.enqueue(chunk));
    const flush = bindOptionalMethod(transformer, "flush");
    const cancel = bindOptionalMethod(transformer, "cancel");
    const started = createDeferred("none");
    const start = () => started.promise;
    /** @type {(reason: unknown) => unknown} */
    const abortWritable = (reason) => this.#finish(() => cancel?.(reason), () => this.readableState.fail(reason));
    /** @type {(reason: unknown) => unknown} */
    const cancelReadable = (reason) => this.#finish(() => cancel?.(reason), () => this.#failWritable(reason));
    this.writable = new WritableStream({
      start,
      write: (/** @type {unknown} */ chunk) => this.#write(() => transform(chunk, controller)),
      close: () => this.#finish(() => flush?.(controller), () => this.#closeReadable()),
      abort: abortWritable,
    }, writableStrategy);
    this.readable = new ReadableStream({ start, pull: () => this.#setBackpressure(false), cancel: cancelReadable }, {
      highWaterMark: readableStrategy?.highWaterMark ?? 0,
      size: readableStrategy?.size,
    });
    this.writableState = getWritableState(this.writable);
    this.readableState = getReadableState(this.readable);
    started.resolve(bindOptionalMethod(transformer, "start")?.(controller));
  }

  /**
   * Returns a promise of the next change.
   * @param {boolean} hasBackpressure
   */
  #setBackpressure(hasBackpressure) {
    this.#backpressureChange.resolve();
    this.#backpressureChange = createDeferred("none");
    this.#hasBackpressure = hasBackpressure;
    return this.#backpressureChange.promise;
  }

  /** @param {() => unknown} transformChunk */
  #write(transformChunk) {
    const { promise, resolve, reject } = createDeferred("none");
    const runTransform = () => {
      if (this.writableState.status === "erroring") return reject(this.writableState.storedError);
      runAlgorithm(transformChunk, resolve, (error) => {
        this.fail(error);
        reject(error);
      });
    };
    if (this.#hasBackpressure) onSettled(this.#backpressureChange.promise, runTransform, reject);
    else runTransform();
    return promise;
  }

  /** @type {(algorithm: () => unknown, endOtherSide: () => void) => unknown} */
  #finish(algorithm, endOtherSide) {
    if (this.#completion) return this.#completion.promise;
    const { promise, resolve, reject } = this.#completion = createDeferred("none");
    runAlgorithm(algorithm, () => {
      if (this.readableState.status === "errored") return reject(this.readableState.storedError);
      endOtherSide();
      resolve();
    }, (error) => {
      this.fail(error);
      reject(error);
    });
    return promise;
  }

  #closeReadable() {
    if (this.readableState.isOpen) this.readableState.requestClose();
  }

  /** @param {unknown} error */
  #failWritable(error) {
    this.writableState.fail(error);
    if (this.#hasBackpressure) this.#setBackpressure(false);
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    if (!this.readableState.isOpen) throw createStateError("Unable to enqueue");
    try {
      this.readableState.enqueue(chunk);
    } catch (error) {
      this.#failWritable(error);
      throw error;
    }
    if (!this.readableState.needsChunk && !this.#hasBackpressure) this.#setBackpressure(true);
  }

  /** @param {unknown} error */
  fail(error) {
    this.readableState.fail(error);
    this.#failWritable(error);
  }

  terminate() {
    this.#closeReadable();
    this.#failWritable(createStateError("TransformStream has been terminated"));
  }
}

export class TransformStream {
  #state;

  /**
   * @param {any} [transformer]
   * @param {Strategy} [writableStrategy]
   * @param {Strategy} [readableStrategy]
   */
  constructor(transformer = {}, writableStrategy = {}, readableStrategy = {}) {
    if (transformer?.readableType !== undefined || transformer?.writableType !== undefined) {
      throw new RangeError("`transformer.readableType` and `transformer.writableType` must be undefined");
    }
    this.#state = new TransformState(transformer, writableStrategy, readableStrategy);
  }

  get readable() {
    return this.#state.readable;
  }

  get writable() {
    return this.#state.writable;
  }
}

export class TransformStreamDefaultController {
  #state;

  /**
   * @param {unknown} token
   * @param {TransformState} state
   */
  constructor(token, state) {
    rejectPublicConstruction(token);
    this.#state = state;
  }

  /** @returns {number | null} */
  get desiredSize() {
    return this.#state.readableState.desiredSize;
  }

  /** @param {unknown} [chunk] */
  enqueue(chunk = undefined) {
    this.#state.enqueue(chunk);
  }

  /** @param {unknown} [error] */
  error(error = undefined) {
    this.#state.fail(error);
  }

  terminate() {
    this.#state.terminate();
  }
}

defineInterface(TransformStream, ["readable", "writable"]);
defineInterface(TransformStreamDefaultController);
