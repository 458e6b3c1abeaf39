// ReadableStream and its readers.

import { NOT_A_CONDITION, toBytes } from "../../conversions.js";
import { helpers } from "../../runtime/async.js";
import { createDeferred, onSettled, Promise } from "../../runtime/promise.js";
import { createArgumentTypeError, createCodedError, defineInterface, INTERNAL } from "../webidl.js";
import { bindOptionalMethod, createStateError, runAlgorithm, startOperation } from "./algorithms.js";
import { ReadableByteStreamController, ReadableStreamDefaultController } from "./controllers.js";
import { pipeStream, teeStream } from "./pipe.js";
import { ByteLengthQueuingStrategy, ChunkQueue } from "./queue.js";
import { ReadableState } from "./readable-state.js";
import { getWritableState } from "./writable.js";

/** @type {(stream: unknown) => ReadableState} */
export let getReadableState;

/** @type {(name: string, value: unknown) => Error} */
const createValueError = (name, value) =>
  createCodedError(TypeError, "ERR_INVALID_ARG_VALUE", `\`${name}\` has the invalid value ${String(value)}`);

export class ReadableStream {
  #state;

  static {
    getReadableState = (stream) => {
      if (stream instanceof ReadableStream) return stream.#state;
      throw createArgumentTypeError("the stream", "a ReadableStream", stream);
    };
  }

  /**
   * @param {any} [source]
   * @param {import("./queue.js").Strategy} [strategy]
   */
  constructor(source = {}, strategy = {}) {
    if (Object(source) !== source) throw createArgumentTypeError("the source", "an object", source);
    const isByteStream = source.type === "bytes";
    if (!isByteStream && source.type !== undefined) throw createValueError("source.type", source.type);
    if (isByteStream && strategy?.size) throw new RangeError("a byte stream cannot have `strategy.size`");
    const queue = isByteStream
      ? new ChunkQueue({ highWaterMark: strategy?.highWaterMark, size: ByteLengthQueuingStrategy.prototype.size }, 0)
      : new ChunkQueue(strategy, 1);
    const state = this.#state = new ReadableState(queue, isByteStream);
    const controller = isByteStream
      ? new ReadableByteStreamController(INTERNAL, state, source.autoAllocateChunkSize)
      : new ReadableStreamDefaultController(INTERNAL, state);
    state.pullAlgorithm = bindOptionalMethod(source, "pull")?.bind(undefined, controller);
    state.cancelAlgorithm = bindOptionalMethod(source, "cancel");
    state.start(bindOptionalMethod(source, "start")?.(controller));
  }

  /** @param {any} iterable */
  static from(iterable) {
    if (!iterable?.[Symbol.asyncIterator] && !iterable?.[Symbol.iterator]) {
      throw createCodedError(TypeError, "ERR_ARG_NOT_ITERABLE", `${String(iterable)} must be iterable`);
    }
    const iterator = helpers.asyncIterator(iterable);
    const pull = helpers.asyncToGenerator(function* (controller) {
      const { done, value } = yield iterator.next();
      if (done) controller.close();
      else controller.enqueue(value);
    });
    const cancel = (/** @type {unknown} */ reason) => iterator.return?.(reason);
    return new ReadableStream({ pull, cancel }, { highWaterMark: 0 });
  }

  get [NOT_A_CONDITION]() {
    return "a stream is truthy even if it is empty; read it, and check its contents";
  }

  get locked() {
    return this.#state.lock !== undefined;
  }

  /** @param {unknown} [reason] */
  cancel(reason = undefined) {
    return startOperation((deferred) => {
      this.#state.requireUnlocked();
      this.#state.cancel(reason, deferred);
    });
  }

  /** @param {{ mode?: string }} [options] */
  getReader(options = undefined) {
    if (options?.mode === undefined) return new ReadableStreamDefaultReader(this);
    if (options.mode !== "byob") throw createValueError("options.mode", options.mode);
    return new ReadableStreamBYOBReader(this);
  }

  /** @type {(transform: { readable: unknown, writable: unknown }, options?: any) => any} */
  pipeThrough({ readable, writable }, options = undefined) {
    getReadableState(readable);
    pipeStream(this.#state, getWritableState(writable), options ?? {}, createDeferred("none"));
    return readable;
  }

  /** @type {(destination: unknown, options?: any) => Promise} */
  pipeTo(destination, options = undefined) {
    return startOperation((deferred) =>
      pipeStream(this.#state, getWritableState(destination), options ?? {}, deferred)
    );
  }

  tee() {
    this.#state.requireUnlocked();
    const source = { type: this.#state.isByteStream ? "bytes" : undefined };
    const branches = [new ReadableStream(source), new ReadableStream(source)];
    teeStream(this.#state, branches.map(getReadableState));
    return branches;
  }

  /** @param {{ preventCancel?: boolean }} [options] */
  values(options = undefined) {
    return createAsyncIterator(this.#state, Boolean(options?.preventCancel));
  }

  /** @param {{ preventCancel?: boolean }} [options] */
  [Symbol.asyncIterator](options = undefined) {
    return this.values(options);
  }
}

/** @type {(state: ReadableState, preventsCancel: boolean) => object} */
function createAsyncIterator(state, preventsCancel) {
  state.acquireLock();
  let isFinished = false;
  /** @type {Promise | undefined} */
  let previousStep;
  const finishIteration = () => {
    isFinished = true;
    state.releaseLock();
  };
  /** @type {(value: unknown, step: (resolve: (result: unknown) => void, reject: (error: unknown) => void) => void) => Promise} */
  const enqueueStep = (value, step) =>
    previousStep = new Promise((resolve, reject) => {
      const runStep = () => isFinished ? resolve({ done: true, value }) : step(resolve, reject);
      onSettled(previousStep, runStep, runStep);
    });
  return {
    next: () =>
      enqueueStep(undefined, (resolve, reject) =>
        state.read({
          onChunk: (value) => resolve({ done: false, value }),
          onClose() {
            finishIteration();
            resolve({ done: true, value: undefined });
          },
          onError(error) {
            finishIteration();
            reject(error);
          },
        })),
    return: (/** @type {unknown} */ value) =>
      enqueueStep(value, (resolve, reject) => {
        const cancellation = createDeferred("none");
        if (preventsCancel) cancellation.resolve();
        else state.cancel(value, cancellation);
        finishIteration();
        runAlgorithm(() => cancellation.promise, () => resolve({ done: true, value }), reject);
      }),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

/** @type {(reader: Reader) => ReadableState} */
let getLockedState;

class Reader {
  #state;
  #lock;

  static {
    getLockedState = (reader) => {
      if (reader.#state.lock !== reader.#lock) throw createStateError("The reader is not attached to a stream");
      return reader.#state;
    };
  }

  /** @param {unknown} stream */
  constructor(stream) {
    this.#state = getReadableState(stream);
    this.#lock = this.#state.acquireLock();
  }

  get closed() {
    return this.#lock.closed.promise;
  }

  /** @param {unknown} [reason] */
  cancel(reason = undefined) {
    return startOperation((deferred) => getLockedState(this).cancel(reason, deferred));
  }

  releaseLock() {
    if (this.#state.lock === this.#lock) this.#state.releaseLock();
  }
}

export class ReadableStreamDefaultReader extends Reader {
  read() {
    return new Promise((resolve, reject) =>
      getLockedState(this).read({
        onChunk: (value) => resolve({ done: false, value }),
        onClose: () => resolve({ done: true, value: undefined }),
        onError: reject,
      })
    );
  }
}

export class ReadableStreamBYOBReader extends Reader {
  /** @param {unknown} stream */
  constructor(stream) {
    if (!getReadableState(stream).isByteStream) throw new TypeError("a BYOB reader needs a byte stream");
    super(stream);
  }

  /** @type {(view: any, options?: { min?: number }) => Promise} */
  read(view, options = undefined) {
    return new Promise((resolve, reject) => {
      if (!ArrayBuffer.isView(view)) throw createArgumentTypeError("the view", "a typed array or a DataView", view);
      if (view.byteLength === 0) throw createStateError("View or Viewed ArrayBuffer is zero-length or detached");
      const state = getLockedState(this);
      const bytes = toBytes(view, "the view");
      const elementSize = /** @type {any} */ (view).BYTES_PER_ELEMENT ?? 1;
      const minLength = (options?.min ?? 1) * elementSize;
      if (minLength > bytes.length) throw new RangeError(`options.min is ${options?.min}, which exceeds the view`);
      let length = 0;
      const resolveRead = (/** @type {boolean} */ done) =>
        resolve({
          done,
          value: Reflect.construct(view.constructor, [view.buffer, view.byteOffset, length / elementSize]),
        });
      const readMore = () =>
        state.read({
          buffer: bytes.subarray(length),
          onChunk(chunk) {
            length += chunk.length;
            if (length < minLength || length % elementSize !== 0) readMore();
            else resolveRead(false);
          },
          onClose: () => resolveRead(true),
          onError: reject,
        });
      readMore();
    });
  }
}

defineInterface(ReadableStream, ["locked"]);
defineInterface(ReadableStreamDefaultReader);
defineInterface(ReadableStreamBYOBReader);
