// The body of a Request or a Response. It becomes a stream only when its `body` property is read.

import { toBytes } from "../../conversions.js";
import { parseJson } from "../../json.js";
import { parseJsonBody } from "../../message.js";
import { isTestFile } from "../../runtime/mode.js";
import { Promise } from "../../runtime/promise.js";
import { enqueueMicrotask } from "../../runtime/tasks.js";
import { subscribeToAbort } from "../abort.js";
import { Blob, createByteStream, getBlobBytes } from "../blob.js";
import { concatenateBytes, decodeUtf8, encodeUtf8, isBufferSource } from "../bytes.js";
import { getReadableState, ReadableStream } from "../streams/readable.js";
import { URLSearchParams } from "../url.js";
import { FormData } from "./form-data.js";
import { encodeMultipart, parseMultipart } from "./multipart.js";

/** @typedef {import("../abort.js").AbortSignal} AbortSignal */

export class Body {
  /** @type {ReadableStream | undefined} */
  #stream;
  /** @type {(() => Uint8Array) | undefined} */
  #copyBytes;
  #signal;
  #readText;
  #isConsumed = false;

  /**
   * @param {ReadableStream | (() => Uint8Array)} source A function must return a new array at each call.
   * @param {AbortSignal} [signal] Its abort makes the unread body fail.
   * @param {() => string} [readText] Replaces decoding the bytes as UTF-8. Such a body can be read repeatedly.
   */
  constructor(source, signal, readText) {
    if (typeof source === "function") this.#copyBytes = source;
    else this.#stream = source;
    this.#signal = signal;
    this.#readText = readText;
  }

  /** Whether it was created from a stream, so that its length is unknown. */
  get isStreaming() {
    return !this.#copyBytes;
  }

  get isUsed() {
    return this.#isConsumed || (this.#stream !== undefined && getReadableState(this.#stream).isDisturbed);
  }

  get isUnusable() {
    if (this.#readText && !this.#stream) return false;
    return this.isUsed || Boolean(this.#stream?.locked);
  }

  get stream() {
    if (this.#stream) return this.#stream;
    const stream = createByteStream(this.#copyBytes && !this.#isConsumed ? this.#copyBytes() : new Uint8Array(0));
    const state = getReadableState(stream);
    const failStream = () => state.fail(this.#signal?.reason);
    if (this.#isConsumed) state.acquireLock();
    else if (this.#signal?.aborted) failStream();
    else subscribeToAbort(this.#signal, failStream);
    return this.#stream = stream;
  }

  clone() {
    if (!this.#stream && this.#copyBytes) return new Body(this.#copyBytes, this.#signal, this.#readText);
    const [first, second] = this.stream.tee();
    this.#stream = first;
    return new Body(second);
  }

  /** Moves the contents to a new body, and leaves this one used. */
  transfer() {
    this.#isConsumed = true;
    return new Body(this.#stream ?? /** @type {() => Uint8Array} */ (this.#copyBytes));
  }

  /** @type {(onText: (text: string) => void, onError: (error: unknown) => void) => void} */
  readText(onText, onError) {
    if (!this.#readText || this.#stream || this.#signal?.aborted) {
      return this.readAll((bytes) => onText(decodeUtf8(bytes)), onError);
    }
    this.#isConsumed = true;
    onText(this.#readText());
  }

  /**
   * Calls one of the callbacks, at once unless the body is a stream.
   * @type {(onBytes: (bytes: Uint8Array) => void, onError: (error: unknown) => void) => void}
   */
  readAll(onBytes, onError) {
    if (this.isUnusable) return onError(new TypeError("Body is unusable: Body has already been read"));
    if (this.#signal?.aborted) return onError(this.#signal.reason);
    this.#isConsumed = true;
    if (!this.#stream && this.#copyBytes) return onBytes(this.#copyBytes());
    const state = getReadableState(this.#stream);
    state.acquireLock();
    /** @type {Uint8Array[]} */
    const chunks = [];
    const readChunk = () =>
      state.read({
        onChunk(chunk) {
          if (!(chunk instanceof Uint8Array)) return onError(new TypeError("Received non-Uint8Array chunk"));
          chunks.push(chunk);
          enqueueMicrotask(readChunk);
        },
        onClose: () => onBytes(concatenateBytes(chunks)),
        onError,
      });
    readChunk();
  }
}

/**
 * Converts the `body` option, and returns the body with its default Content-Type.
 * @param {any} value
 * @returns {{ body: Body, type?: string }}
 */
export function extractBody(value) {
  /** @type {(bytes: Uint8Array, type?: string) => { body: Body, type?: string }} */
  const fromBytes = (bytes, type) => ({ body: new Body(() => bytes.slice()), type });
  if (value instanceof ReadableStream) {
    const body = new Body(value);
    if (body.isUnusable) throw new TypeError("Response body object should not be disturbed or locked");
    return { body };
  }
  if (isBufferSource(value)) return fromBytes(toBytes(value, "the body").slice());
  if (value instanceof Blob) return fromBytes(getBlobBytes(value), value.type || undefined);
  if (value instanceof URLSearchParams) {
    return fromBytes(encodeUtf8(`${value}`), "application/x-www-form-urlencoded;charset=UTF-8");
  }
  if (value instanceof FormData) {
    const { bytes, type } = encodeMultipart(value);
    return fromBytes(bytes, type);
  }
  if (value[Symbol.asyncIterator]) return { body: new Body(createEncodingStream(value)) };
  if (typeof value === "object" && !isTestFile()) {
    throw new TypeError("the body is an object; use JSON.stringify(value), a string, bytes, a form or a stream");
  }
  return fromBytes(encodeUtf8(`${value}`), "text/plain;charset=UTF-8");
}

/** @param {AsyncIterable<unknown>} iterable It yields text or bytes. */
function createEncodingStream(iterable) {
  const reader = /** @type {any} */ (ReadableStream.from(iterable).getReader());
  return new ReadableStream({
    pull: (/** @type {any} */ controller) =>
      reader.read().then((/** @type {IteratorResult<unknown>} */ { done, value }) =>
        done ? controller.close() : controller.enqueue(toBytes(value, "a chunk of the body"))
      ),
    cancel: (/** @type {unknown} */ reason) => reader.cancel(reason),
  }, { highWaterMark: 0 });
}

/** @type {(bytes: Uint8Array, contentType: string) => FormData} */
function parseForm(bytes, contentType) {
  if (/^multipart\/form-data\s*(;|$)/i.test(contentType)) return parseMultipart(bytes, contentType);
  if (!/^application\/x-www-form-urlencoded\s*(;|$)/i.test(contentType)) {
    throw new TypeError('Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".');
  }
  const form = new FormData();
  for (const [name, value] of /** @type {any} */ (new URLSearchParams(decodeUtf8(bytes)))) form.append(name, value);
  return form;
}

/**
 * For each method that reads a body, the method of Body that it calls and the conversion of the result.
 * @type {Record<string, ["readAll" | "readText", (content: any, message: { headers: any }) => unknown]>}
 */
const BODY_METHODS = {
  arrayBuffer: ["readAll", (bytes) => bytes.buffer],
  blob: [
    "readAll",
    (bytes, { headers }) => new Blob([bytes], { type: headers.get("content-type")?.replace(/\s*;\s*/g, ";") }),
  ],
  bytes: ["readAll", (bytes) => bytes],
  formData: ["readAll", (bytes, { headers }) => parseForm(bytes, headers.get("content-type") ?? "")],
  json: ["readText", (text) => parseJsonBody(text, isTestFile() ? JSON.parse : parseJson)],
  text: ["readText", (text) => text],
};

/**
 * Defines `body`, `bodyUsed` and the methods that read a body.
 * @template {{ prototype: any }} T
 * @param {T} constructor
 * @param {(instance: T["prototype"]) => Body | undefined} getBody
 */
export function defineBodyMembers({ prototype }, getBody) {
  const accessors = {
    get body() {
      return getBody(this)?.stream ?? null;
    },
    get bodyUsed() {
      return getBody(this)?.isUsed ?? false;
    },
  };
  Object.defineProperties(prototype, Object.getOwnPropertyDescriptors(accessors));
  for (const [name, [readMethod, convert]] of Object.entries(BODY_METHODS)) {
    prototype[name] = function () {
      return new Promise((resolve, reject) => {
        const body = getBody(this) ?? new Body(() => new Uint8Array(0));
        body[readMethod]((/** @type {unknown} */ content) => {
          try {
            resolve(convert(content, this));
          } catch (error) {
            reject(error);
          }
        }, reject);
      });
    };
  }
}
