import { toBytes } from "../conversions.js";
import { Promise } from "../runtime/promise.js";
import { concatenateBytes, decodeUtf8, encodeUtf8, isBufferSource } from "./bytes.js";
import { getReadableState, ReadableStream } from "./streams/readable.js";
import {
  COMPARED_STATE,
  createArgumentTypeError,
  defineInterface,
  requireArguments,
  toWellFormedString,
} from "./webidl.js";

/**
 * Returns the blob's own array, which the caller must not change.
 * @type {(blob: Blob) => Uint8Array}
 */
export let getBlobBytes;

/**
 * Returns a closed byte stream that takes ownership of `bytes`.
 * @param {Uint8Array} bytes
 */
export function createByteStream(bytes) {
  const stream = new ReadableStream({ type: "bytes" });
  const state = getReadableState(stream);
  if (bytes.length > 0) state.enqueue(bytes);
  state.requestClose();
  return stream;
}

export class Blob {
  /** @type {Uint8Array} */
  #bytes;
  #type;
  /** @type {unknown[]} */
  [COMPARED_STATE];

  static {
    getBlobBytes = (blob) => blob.#bytes;
  }

  /**
   * @param {Iterable<unknown>} parts
   * @param {{ type?: unknown, endings?: string } | null} [options]
   */
  constructor(parts = [], options = undefined) {
    if (typeof parts !== "object" || !parts?.[Symbol.iterator]) {
      throw createArgumentTypeError("the parts of a Blob", "an array", parts);
    }
    this.#bytes = concatenateBytes(Array.from(parts, (part) => {
      if (part instanceof Blob) return part.#bytes;
      if (isBufferSource(part)) return toBytes(part, "a part");
      return encodeUtf8(options?.endings === "native" ? `${part}`.replace(/\r\n?/g, "\n") : `${part}`);
    }));
    const type = options?.type === undefined ? "" : `${options.type}`;
    this.#type = /[^ -~]/.test(type) ? "" : type.toLowerCase();
    this[COMPARED_STATE] = [this.#bytes.length, this.#type];
  }

  get size() {
    return this.#bytes.length;
  }

  get type() {
    return this.#type;
  }

  slice(start = 0, end = this.size, type = "") {
    return new Blob([this.#bytes.subarray(start, end)], { type });
  }

  text() {
    return Promise.try(() => decodeUtf8(this.#bytes));
  }

  bytes() {
    return Promise.try(() => this.#bytes.slice());
  }

  arrayBuffer() {
    return Promise.try(() => this.#bytes.slice().buffer);
  }

  stream() {
    return createByteStream(this.#bytes.slice());
  }
}

export class File extends Blob {
  #name;
  #lastModified;

  /**
   * @param {Iterable<unknown>} parts
   * @param {unknown} name
   * @param {{ type?: unknown, endings?: string, lastModified?: unknown } | null} [options]
   */
  constructor(parts, name, options = undefined) {
    requireArguments("File constructor", arguments.length, 2);
    super(parts, options);
    this.#name = toWellFormedString(name);
    this.#lastModified = options?.lastModified === undefined ? Date.now() : Number(options.lastModified) || 0;
    this[COMPARED_STATE].push(this.#name, this.#lastModified);
  }

  get name() {
    return this.#name;
  }

  get lastModified() {
    return this.#lastModified;
  }
}

defineInterface(Blob, ["size", "type"]);
defineInterface(File, ["size", "type", "name", "lastModified"]);
