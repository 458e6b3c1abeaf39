// The headers and the buffered body of a request.

import { concatenateBytes } from "../globals/bytes.js";
import { isToken } from "../globals/fetch/headers.js";
import { createError } from "../node/errors.js";
import { Writable } from "../node/stream/index.js";

/** @param {unknown} name */
export function validateHeaderName(name, label = "Header name") {
  if (typeof name === "string" && isToken(name)) return;
  throw createError(TypeError, "ERR_INVALID_HTTP_TOKEN", `${label} must be a valid HTTP token ["${name}"]`);
}

/** @type {(name: string, value: unknown) => void} */
export function validateHeaderValue(name, value) {
  if (value === undefined) {
    throw createError(TypeError, "ERR_HTTP_INVALID_HEADER_VALUE", `Invalid value "undefined" for header "${name}"`);
  }
  if (/[^\t -~\x80-\xff]/.test(`${value}`)) {
    throw createError(TypeError, "ERR_INVALID_CHAR", `Invalid character in header content ["${name}"]`);
  }
}

/** @type {(message: OutgoingMessage) => { headers: [string, string][], body: Uint8Array | undefined }} */
export let takeContents;

export class OutgoingMessage extends Writable {
  headersSent = false;
  /** @type {Map<string, { name: string, value: any }>} */
  #headers = new Map();
  /** @type {Uint8Array[]} */
  #chunks = [];

  static {
    takeContents = (message) => {
      message.headersSent = true;
      /** @type {[string, string][]} */
      const headers = [];
      for (const [key, { value }] of message.#headers) {
        const values = key === "cookie" ? [[value].flat().join("; ")] : [value].flat();
        for (const item of values) headers.push([key, `${item}`]);
      }
      const chunks = message.#chunks.splice(0);
      return { headers, body: chunks.length > 0 ? concatenateBytes(chunks) : undefined };
    };
  }

  constructor() {
    super({ autoDestroy: false });
  }

  get finished() {
    return /** @type {any} */ (this).writableEnded;
  }

  /** @param {string} action */
  #requireUnsent(action) {
    if (!this.headersSent) return;
    throw createError(Error, "ERR_HTTP_HEADERS_SENT", `Cannot ${action} headers after they are sent to the client`);
  }

  /** @type {(name: string, value: unknown) => this} */
  setHeader(name, value) {
    this.#requireUnsent("set");
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this.#headers.set(name.toLowerCase(), { name, value });
    return this;
  }

  /** @param {Iterable<[string, unknown]>} headers */
  setHeaders(headers) {
    for (const [name, value] of headers) this.setHeader(name, value);
    return this;
  }

  /** @type {(name: string, value: unknown) => this} */
  appendHeader(name, value) {
    return this.setHeader(name, this.hasHeader(name) ? [this.getHeader(name), value].flat() : value);
  }

  /** @param {string} name */
  removeHeader(name) {
    this.#requireUnsent("remove");
    this.#headers.delete(name.toLowerCase());
  }

  /** @param {string} name */
  getHeader(name) {
    return this.#headers.get(name.toLowerCase())?.value;
  }

  /** @param {string} name */
  hasHeader(name) {
    return this.#headers.has(name.toLowerCase());
  }

  getHeaders() {
    return Object.setPrototypeOf(
      Object.fromEntries(Array.from(this.#headers, ([key, { value }]) => [key, value])),
      null,
    );
  }

  getHeaderNames() {
    return [...this.#headers.keys()];
  }

  getRawHeaderNames() {
    return Array.from(this.#headers.values(), ({ name }) => name);
  }

  /** The host sends the headers together with the whole body. */
  flushHeaders() {
    this.headersSent = true;
  }

  /**
   * @type {(chunk: Uint8Array, encoding: string, callback: () => void) => void}
   */
  _write(chunk, _encoding, callback) {
    this.headersSent = true;
    this.#chunks.push(new Uint8Array(chunk));
    callback();
  }
}
