// Queuing strategies, and the queue that measures its chunks with one.

import { createArgumentTypeError, createCodedError, defineInterface } from "../webidl.js";

/** @typedef {{ highWaterMark?: number, size?: (chunk: any) => number } | null | undefined} Strategy */

export class ChunkQueue {
  /** @type {{ chunk: any, size: number }[]} */
  #entries = [];
  #firstIndex = 0;
  #totalSize = 0;
  #highWaterMark;

  /**
   * @param {Strategy} strategy
   * @param {number} defaultHighWaterMark
   */
  constructor(strategy, defaultHighWaterMark) {
    const { size = () => 1, highWaterMark = defaultHighWaterMark } = strategy ?? {};
    if (typeof size !== "function") throw createArgumentTypeError("strategy.size", "a function", size);
    this.#highWaterMark = Number(highWaterMark);
    if (!(this.#highWaterMark >= 0)) {
      const message = `strategy.highWaterMark must be at least 0, not ${highWaterMark}`;
      throw createCodedError(RangeError, "ERR_INVALID_ARG_VALUE", message);
    }
    /** @type {(chunk: unknown) => number} */
    this.measureChunk = (chunk) => Number(size(chunk));
  }

  get isEmpty() {
    return this.#firstIndex === this.#entries.length;
  }

  get desiredSize() {
    return this.#highWaterMark - this.#totalSize;
  }

  /** @type {(chunk: unknown, size: number) => void} */
  push(chunk, size) {
    if (!(size >= 0) || size === Infinity) {
      const message = `the size of a chunk must be finite and at least 0, not ${size}`;
      throw createCodedError(RangeError, "ERR_INVALID_ARG_VALUE", message);
    }
    this.#entries.push({ chunk, size });
    this.#totalSize += size;
  }

  peek() {
    return this.#entries[this.#firstIndex].chunk;
  }

  shift() {
    const { chunk, size } = this.#entries[this.#firstIndex++];
    this.#totalSize = Math.max(this.#totalSize - size, 0);
    if (2 * this.#firstIndex >= this.#entries.length) {
      this.#entries = this.#entries.slice(this.#firstIndex);
      this.#firstIndex = 0;
    }
    return chunk;
  }

  /**
   * Removes and returns up to `maxCount` bytes of the first chunk, which must be a Uint8Array.
   * @param {number} maxCount
   * @returns {Uint8Array}
   */
  shiftBytes(maxCount) {
    const { chunk, size } = this.#entries[this.#firstIndex];
    if (size <= maxCount) return this.shift();
    this.#entries[this.#firstIndex] = { chunk: chunk.subarray(maxCount), size: size - maxCount };
    this.#totalSize -= maxCount;
    return chunk.subarray(0, maxCount);
  }

  clear() {
    this.#entries = [];
    this.#firstIndex = 0;
    this.#totalSize = 0;
  }
}

class QueuingStrategy {
  #highWaterMark;

  /** @param {{ highWaterMark: number }} init */
  constructor(init) {
    if (init?.highWaterMark === undefined) throw createArgumentTypeError("init.highWaterMark", "a number", undefined);
    this.#highWaterMark = Number(init.highWaterMark);
  }

  get highWaterMark() {
    return this.#highWaterMark;
  }
}

export class CountQueuingStrategy extends QueuingStrategy {
  size() {
    return 1;
  }
}

export class ByteLengthQueuingStrategy extends QueuingStrategy {
  /** @param {ArrayBufferView} chunk */
  size(chunk) {
    return chunk.byteLength;
  }
}

defineInterface(CountQueuingStrategy, ["highWaterMark"]);
defineInterface(ByteLengthQueuingStrategy, ["highWaterMark"]);
