// The controllers that an underlying source receives.

import { toBytes } from "../../conversions.js";
import { createArgumentTypeError, defineInterface, INTERNAL, rejectPublicConstruction } from "../webidl.js";
import { createStateError } from "./algorithms.js";

/** @typedef {import("./readable-state.js").ReadableState} ReadableState */

class ReadableController {
  #state;

  /**
   * @param {unknown} token
   * @param {ReadableState} state
   */
  constructor(token, state) {
    rejectPublicConstruction(token);
    this.#state = state;
  }

  get desiredSize() {
    return this.#state.desiredSize;
  }

  /** @param {unknown} [chunk] */
  enqueue(chunk) {
    this.#state.enqueue(chunk);
  }

  close() {
    this.#state.requestClose();
  }

  /** @param {unknown} [error] */
  error(error) {
    this.#state.fail(error);
  }
}

export class ReadableStreamDefaultController extends ReadableController {}

/** It copies chunks, where the standard transfers their buffers. */
export class ReadableByteStreamController extends ReadableController {
  #state;
  #autoAllocateChunkSize;
  /** @type {WeakMap<object, ReadableStreamBYOBRequest>} */
  #byobRequests = new WeakMap();

  /**
   * @param {unknown} token
   * @param {ReadableState} state
   * @param {number | undefined} autoAllocateChunkSize
   */
  constructor(token, state, autoAllocateChunkSize) {
    super(token, state);
    this.#state = state;
    this.#autoAllocateChunkSize = autoAllocateChunkSize;
  }

  /** @returns {ReadableStreamBYOBRequest | null} */
  get byobRequest() {
    const [request] = this.#state.lock?.requests ?? [];
    // After `close`, the source still answers the last request with `respond(0)`.
    if (!request) return this.#state.isOpen ? null : new ReadableStreamBYOBRequest(INTERNAL, this, 0);
    const length = request.buffer?.length ?? this.#autoAllocateChunkSize;
    if (length && !this.#byobRequests.has(request)) {
      this.#byobRequests.set(request, new ReadableStreamBYOBRequest(INTERNAL, this, length));
    }
    return this.#byobRequests.get(request) ?? null;
  }

  /**
   * @override
   * @param {unknown} chunk
   */
  enqueue(chunk) {
    if (!ArrayBuffer.isView(chunk)) throw createArgumentTypeError("a chunk", "a typed array or a DataView", chunk);
    if (chunk.byteLength === 0) throw createStateError("chunk ArrayBuffer is zero-length or already detached");
    super.enqueue(toBytes(chunk, "a chunk").slice());
  }
}

export class ReadableStreamBYOBRequest {
  #controller;
  /** @type {Uint8Array | null} */
  #view;

  /**
   * @param {unknown} token
   * @param {ReadableByteStreamController} controller
   * @param {number} length
   */
  constructor(token, controller, length) {
    rejectPublicConstruction(token);
    this.#controller = controller;
    this.#view = new Uint8Array(length);
  }

  get view() {
    return this.#view;
  }

  /** @param {number} byteCount */
  respond(byteCount) {
    const view = this.#view ?? new Uint8Array(0);
    if (byteCount > view.length) throw new RangeError(`bytesWritten is ${byteCount}, but the view has ${view.length}`);
    this.respondWithNewView(view.subarray(0, byteCount));
  }

  /** @param {ArrayBufferView} view */
  respondWithNewView(view) {
    if (!this.#view) throw createStateError("This BYOB request has been invalidated");
    this.#view = null;
    if (view.byteLength > 0) this.#controller.enqueue(view);
  }
}

defineInterface(ReadableStreamDefaultController);
defineInterface(ReadableByteStreamController);
defineInterface(ReadableStreamBYOBRequest);
