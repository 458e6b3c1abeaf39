// The state machine of a readable stream, which its controller, its readers and pipes share.

import { createDeferred } from "../../runtime/promise.js";
import { createStateError, rejectOrReplace, runAlgorithm } from "./algorithms.js";

/**
 * @typedef {object} ReadRequest
 * @property {(chunk: any) => void} onChunk
 * @property {() => void} onClose
 * @property {(error: unknown) => void} onError
 * @property {Uint8Array} [buffer] The destination of a BYOB read.
 */
/** @typedef {{ closed: import("./algorithms.js").Deferred, requests: ReadRequest[] }} ReadLock */
/** @typedef {{ resolve: () => void, reject: (error: unknown) => void }} Completion */

export class ReadableState {
  /** @type {"readable" | "closed" | "errored"} */
  status = "readable";
  /** @type {unknown} */
  storedError;
  /** @type {ReadLock | undefined} */
  lock;
  isDisturbed = false;
  /** @type {(() => unknown) | undefined} */
  pullAlgorithm;
  /** @type {((reason: unknown) => unknown) | undefined} */
  cancelAlgorithm;
  #queue;
  #isStarted = false;
  #isCloseRequested = false;
  #isPulling = false;
  #shouldPullAgain = false;

  /**
   * @param {import("./queue.js").ChunkQueue} queue
   * @param {boolean} isByteStream
   */
  constructor(queue, isByteStream) {
    this.#queue = queue;
    this.isByteStream = isByteStream;
  }

  get desiredSize() {
    if (this.status === "readable") return this.#queue.desiredSize;
    return this.status === "closed" ? 0 : null;
  }

  get isOpen() {
    return this.status === "readable" && !this.#isCloseRequested;
  }

  get needsChunk() {
    return this.isOpen && this.#isStarted && (Boolean(this.lock?.requests.length) || this.#queue.desiredSize > 0);
  }

  /** @param {unknown} startResult */
  start(startResult) {
    runAlgorithm(() => startResult, () => {
      this.#isStarted = true;
      this.#pullIfNeeded();
    }, (error) => this.fail(error));
  }

  #pullIfNeeded() {
    if (!this.pullAlgorithm || !this.needsChunk) return;
    this.#shouldPullAgain = this.#isPulling;
    if (this.#isPulling) return;
    this.#isPulling = true;
    runAlgorithm(this.pullAlgorithm, () => {
      this.#isPulling = false;
      if (this.#shouldPullAgain) this.#pullIfNeeded();
    }, (error) => this.fail(error));
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    if (!this.isOpen) throw createStateError("Controller is already closed");
    const requests = this.lock?.requests ?? [];
    if (requests.length > 0 && !requests[0].buffer) requests.shift()?.onChunk(chunk);
    else {
      try {
        this.#queue.push(chunk, this.#queue.measureChunk(chunk));
      } catch (error) {
        this.fail(error);
        throw error;
      }
      while (requests.length > 0 && !this.#queue.isEmpty) {
        const request = /** @type {ReadRequest} */ (requests.shift());
        request.onChunk(this.#takeChunk(request));
      }
    }
    this.#pullIfNeeded();
  }

  /** @param {ReadRequest} request */
  #takeChunk({ buffer }) {
    if (!buffer) return this.#queue.shift();
    let length = 0;
    while (length < buffer.length && !this.#queue.isEmpty) {
      const bytes = this.#queue.shiftBytes(buffer.length - length);
      buffer.set(bytes, length);
      length += bytes.length;
    }
    return buffer.subarray(0, length);
  }

  /** Closes the stream once its queued chunks have been read. */
  requestClose() {
    if (!this.isOpen) throw createStateError("Controller is already closed");
    this.#isCloseRequested = true;
    if (this.#queue.isEmpty) this.#close();
  }

  #close() {
    this.status = "closed";
    this.lock?.closed.resolve();
    for (const request of this.lock?.requests.splice(0) ?? []) request.onClose();
  }

  /** @param {unknown} error */
  fail(error) {
    if (this.status !== "readable") return;
    this.#queue.clear();
    this.status = "errored";
    this.storedError = error;
    this.lock?.closed.reject(error);
    for (const request of this.lock?.requests.splice(0) ?? []) request.onError(error);
  }

  /** @type {(reason: unknown, completion: Completion) => void} */
  cancel(reason, { resolve, reject }) {
    this.isDisturbed = true;
    if (this.status === "closed") return resolve();
    if (this.status === "errored") return reject(this.storedError);
    this.#close();
    this.#queue.clear();
    runAlgorithm(() => this.cancelAlgorithm?.(reason), () => resolve(), reject);
  }

  /**
   * The caller must hold the lock.
   * @param {ReadRequest} request
   */
  read(request) {
    this.isDisturbed = true;
    if (this.status === "closed") return request.onClose();
    if (this.status === "errored") return request.onError(this.storedError);
    if (this.#queue.isEmpty) {
      this.lock?.requests.push(request);
      return this.#pullIfNeeded();
    }
    const chunk = this.#takeChunk(request);
    if (this.#isCloseRequested && this.#queue.isEmpty) this.#close();
    else this.#pullIfNeeded();
    request.onChunk(chunk);
  }

  requireUnlocked() {
    if (this.lock) throw createStateError("ReadableStream is locked");
  }

  acquireLock() {
    this.requireUnlocked();
    const closed = createDeferred("none");
    if (this.status === "closed") closed.resolve();
    else if (this.status === "errored") closed.reject(this.storedError);
    /** @type {ReadLock} */
    const lock = { closed, requests: [] };
    return this.lock = lock;
  }

  releaseLock() {
    const lock = /** @type {ReadLock} */ (this.lock);
    const error = createStateError("Reader released");
    this.lock = undefined;
    lock.closed = rejectOrReplace(lock.closed, error);
    for (const request of lock.requests.splice(0)) request.onError(error);
  }
}
