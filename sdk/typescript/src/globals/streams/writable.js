// WritableStream, its writer and its controller.

import { createArgumentTypeError, defineInterface, INTERNAL, rejectPublicConstruction } from "../webidl.js";
import { bindOptionalMethod, createStateError, startOperation } from "./algorithms.js";
import { ChunkQueue } from "./queue.js";
import { WritableState } from "./writable-state.js";

/** @type {(stream: unknown) => WritableState} */
export let getWritableState;

export class WritableStream {
  #state;

  static {
    getWritableState = (stream) => {
      if (stream instanceof WritableStream) return stream.#state;
      throw createArgumentTypeError("the stream", "a WritableStream", stream);
    };
  }

  /**
   * @param {any} [sink]
   * @param {import("./queue.js").Strategy} [strategy]
   */
  constructor(sink = {}, strategy = {}) {
    if (Object(sink) !== sink) throw createArgumentTypeError("the sink", "an object", sink);
    if (sink.type !== undefined) throw new RangeError(`\`sink.type\` must be undefined, not ${sink.type}`);
    const state = this.#state = new WritableState(new ChunkQueue(strategy, 1));
    const controller = new WritableStreamDefaultController(INTERNAL, state);
    const write = bindOptionalMethod(sink, "write");
    state.writeAlgorithm = (chunk) => write?.(chunk, controller);
    state.closeAlgorithm = bindOptionalMethod(sink, "close");
    state.abortAlgorithm = bindOptionalMethod(sink, "abort");
    state.start(bindOptionalMethod(sink, "start")?.(controller));
  }

  get locked() {
    return this.#state.lock !== undefined;
  }

  /** @param {unknown} [reason] */
  abort(reason = undefined) {
    return startOperation((deferred) => {
      this.#state.requireUnlocked();
      this.#state.abort(reason, deferred);
    });
  }

  close() {
    return startOperation((deferred) => {
      this.#state.requireUnlocked();
      this.#state.close(deferred);
    });
  }

  getWriter() {
    return new WritableStreamDefaultWriter(this);
  }
}

export class WritableStreamDefaultWriter {
  #state;
  #lock;

  /** @param {unknown} stream */
  constructor(stream) {
    this.#state = getWritableState(stream);
    this.#lock = this.#state.acquireLock();
  }

  #getLockedState() {
    if (this.#state.lock !== this.#lock) throw createStateError("Writer is not bound to a WritableStream");
    return this.#state;
  }

  get closed() {
    return this.#lock.closed.promise;
  }

  get ready() {
    return this.#lock.ready.promise;
  }

  get desiredSize() {
    return this.#getLockedState().desiredSize;
  }

  /** @param {unknown} [chunk] */
  write(chunk = undefined) {
    return startOperation((deferred) => this.#getLockedState().write(chunk, deferred));
  }

  close() {
    return startOperation((deferred) => this.#getLockedState().close(deferred));
  }

  /** @param {unknown} [reason] */
  abort(reason = undefined) {
    return startOperation((deferred) => this.#getLockedState().abort(reason, deferred));
  }

  releaseLock() {
    if (this.#state.lock === this.#lock) this.#state.releaseLock();
  }
}

export class WritableStreamDefaultController {
  #state;

  /**
   * @param {unknown} token
   * @param {WritableState} state
   */
  constructor(token, state) {
    rejectPublicConstruction(token);
    this.#state = state;
  }

  get signal() {
    return this.#state.abortController.signal;
  }

  /** @param {unknown} [error] */
  error(error = undefined) {
    this.#state.fail(error);
  }
}

defineInterface(WritableStream, ["locked"]);
defineInterface(WritableStreamDefaultWriter);
defineInterface(WritableStreamDefaultController);
