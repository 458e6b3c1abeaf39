// The state machine of a writable stream, which its controller, its writers and pipes share.

import { createDeferred, onSettled } from "../../runtime/promise.js";
import { AbortController } from "../abort.js";
import { createStateError, rejectOrReplace, runAlgorithm } from "./algorithms.js";

/** @typedef {import("./algorithms.js").Deferred} Deferred */
/** @typedef {import("./readable-state.js").Completion} Completion */
/** @typedef {{ ready: Deferred, closed: Deferred }} WriteLock */

export class WritableState {
  /** @type {"writable" | "erroring" | "errored" | "closed"} */
  status = "writable";
  /** @type {unknown} */
  storedError;
  /** @type {WriteLock | undefined} */
  lock;
  abortController = new AbortController();
  /** @type {((chunk: unknown) => unknown) | undefined} */
  writeAlgorithm;
  /** @type {(() => unknown) | undefined} */
  closeAlgorithm;
  /** @type {((reason: unknown) => unknown) | undefined} */
  abortAlgorithm;
  /** Holds `{ chunk, completion }` for each write, until the sink has finished it. */
  #queue;
  /** Whether the sink's `start`, `write` or `close` is running. */
  #isBusy = true;
  #hasBackpressure;
  /** @type {Completion | undefined} */
  #closeRequest;
  /** @type {{ deferred: Deferred, reason: unknown, wasErroring: boolean } | undefined} */
  #abortRequest;

  /** @param {import("./queue.js").ChunkQueue} queue */
  constructor(queue) {
    this.#queue = queue;
    this.#hasBackpressure = queue.desiredSize <= 0;
  }

  get isClosing() {
    return this.#closeRequest !== undefined || this.status === "closed";
  }

  get desiredSize() {
    if (this.status === "writable") return this.#queue.desiredSize;
    return this.status === "closed" ? 0 : null;
  }

  /** @param {unknown} startResult */
  start(startResult) {
    this.#callSink(() => startResult, () => {}, () => {});
  }

  /** @type {(algorithm: () => unknown, onFulfilled: () => void, onRejected: (error: unknown) => void) => void} */
  #callSink(algorithm, onFulfilled, onRejected) {
    this.#isBusy = true;
    runAlgorithm(algorithm, () => {
      this.#isBusy = false;
      onFulfilled();
      this.#advanceQueue();
    }, (error) => {
      this.#isBusy = false;
      onRejected(error);
      if (this.status === "writable") this.fail(error);
      else this.#advanceQueue();
    });
  }

  #advanceQueue() {
    if (this.#isBusy) return;
    if (this.status === "erroring") return this.#finishErroring();
    if (this.status !== "writable") return;
    if (!this.#queue.isEmpty) this.#processWrite();
    else if (this.#closeRequest) this.#processClose(this.#closeRequest);
  }

  #processWrite() {
    const { chunk } = this.#queue.peek();
    this.#callSink(() => this.writeAlgorithm?.(chunk), () => {
      this.#queue.shift().completion.resolve();
      this.#updateBackpressure();
    }, (error) => this.#queue.shift().completion.reject(error));
  }

  /** @param {Completion} request */
  #processClose(request) {
    this.#callSink(() => this.closeAlgorithm?.(), () => {
      this.#closeRequest = undefined;
      this.status = "closed";
      request.resolve();
      this.#abortRequest?.deferred.resolve();
      this.lock?.closed.resolve();
    }, (error) => {
      this.#closeRequest = undefined;
      request.reject(error);
      this.#abortRequest?.deferred.reject(error);
      this.#abortRequest = undefined;
    });
  }

  #updateBackpressure() {
    const hasBackpressure = this.#queue.desiredSize <= 0;
    if (this.status !== "writable" || this.isClosing || hasBackpressure === this.#hasBackpressure) return;
    this.#hasBackpressure = hasBackpressure;
    if (!this.lock) return;
    if (hasBackpressure) this.lock.ready = createDeferred("none");
    else this.lock.ready.resolve();
  }

  /** @type {(chunk: unknown, completion: Completion) => void} */
  write(chunk, completion) {
    if (this.status !== "errored" && this.isClosing) {
      return completion.reject(createStateError("WritableStream is closed"));
    }
    if (this.status !== "writable") return completion.reject(this.storedError);
    try {
      this.#queue.push({ chunk, completion }, this.#queue.measureChunk(chunk));
    } catch (error) {
      this.fail(error);
      return completion.reject(error);
    }
    this.#updateBackpressure();
    this.#advanceQueue();
  }

  /** @param {Completion} completion */
  close(completion) {
    if (this.isClosing || this.status === "errored") {
      return completion.reject(createStateError("WritableStream is closed"));
    }
    this.#closeRequest = completion;
    this.lock?.ready.resolve();
    this.#advanceQueue();
  }

  /** @param {Completion} completion */
  closeUnlessClosed(completion) {
    if (this.isClosing) completion.resolve();
    else if (this.status === "errored") completion.reject(this.storedError);
    else this.close(completion);
  }

  /** @type {(reason: unknown, completion: Completion) => void} */
  abort(reason, { resolve, reject }) {
    const hasEnded = () => this.status === "closed" || this.status === "errored";
    if (!hasEnded()) this.abortController.abort(reason);
    if (hasEnded()) return resolve();
    this.#abortRequest ??= { deferred: createDeferred("none"), reason, wasErroring: this.status === "erroring" };
    onSettled(this.#abortRequest.deferred.promise, resolve, reject);
    this.fail(reason);
  }

  /**
   * Errors the stream once the sink's current call has ended.
   * @param {unknown} error
   */
  fail(error) {
    if (this.status !== "writable") return;
    this.status = "erroring";
    this.storedError = error;
    if (this.lock) this.lock.ready = rejectOrReplace(this.lock.ready, error);
    this.#advanceQueue();
  }

  #finishErroring() {
    this.status = "errored";
    while (!this.#queue.isEmpty) this.#queue.shift().completion.reject(this.storedError);
    const rejectClose = () => {
      this.#closeRequest?.reject(this.storedError);
      this.#closeRequest = undefined;
      this.lock?.closed.reject(this.storedError);
    };
    const request = this.#abortRequest;
    if (!request || request.wasErroring) {
      request?.deferred.reject(this.storedError);
      return rejectClose();
    }
    runAlgorithm(() => this.abortAlgorithm?.(request.reason), () => {
      request.deferred.resolve();
      rejectClose();
    }, (error) => {
      request.deferred.reject(error);
      rejectClose();
    });
  }

  requireUnlocked() {
    if (this.lock) throw createStateError("WritableStream is locked");
  }

  acquireLock() {
    this.requireUnlocked();
    const ready = createDeferred("none");
    const closed = createDeferred("none");
    if (this.status === "erroring" || this.status === "errored") ready.reject(this.storedError);
    else if (this.isClosing || !this.#hasBackpressure) ready.resolve();
    if (this.status === "closed") closed.resolve();
    else if (this.status === "errored") closed.reject(this.storedError);
    return this.lock = { ready, closed };
  }

  releaseLock() {
    const lock = /** @type {WriteLock} */ (this.lock);
    const error = createStateError("Writer has been released");
    this.lock = undefined;
    lock.ready = rejectOrReplace(lock.ready, error);
    lock.closed = rejectOrReplace(lock.closed, error);
  }
}
