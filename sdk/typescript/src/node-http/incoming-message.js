import { listResponseHeaders } from "../globals/fetch/exchange.js";
import { joinValues } from "../globals/fetch/headers.js";
import { getResponseHandle, WRAPPED_RESPONSE } from "../http.js";
import { Buffer } from "../node/buffer/index.js";
import { Readable } from "../node/stream/index.js";

/** Node.js keeps only the first of each of these headers. */
const SINGLE_VALUE_HEADERS = `age authorization content-length content-type etag expires from host if-modified-since
  if-unmodified-since last-modified location max-forwards proxy-authorization referer retry-after server user-agent`
  .split(/\s+/);

/** @type {(name: string, values: string[]) => string | string[]} */
function mergeValues(name, values) {
  if (name === "set-cookie") return [...values];
  return SINGLE_VALUE_HEADERS.includes(name) ? values[0] : joinValues(name, values);
}

export class IncomingMessage extends Readable {
  #received;

  /**
   * @param {import("./socket.js").Socket} socket
   * @param {import("../http.js").HttpResponse} received
   */
  constructor(socket, received) {
    super();
    this.#received = received;
    const pairs = listResponseHeaders(received);
    /** @type {Record<string, string[]>} */
    const headersDistinct = Object.create(null);
    for (const [name, value] of pairs) (headersDistinct[name] ??= []).push(value);
    const httpVersion = received.version.replace("HTTP/", "");
    const [httpVersionMajor, httpVersionMinor] = httpVersion.split(".").map(Number);
    this.socket = socket;
    Object.assign(this, {
      httpVersion,
      httpVersionMajor,
      httpVersionMinor,
      statusMessage: getResponseHandle(received).reason(),
      headers: Object.fromEntries(
        Object.entries(headersDistinct).map(([name, values]) => [name, mergeValues(name, values)]),
      ),
      headersDistinct,
      rawHeaders: pairs.flat(),
      trailers: {},
      rawTrailers: [],
      complete: true,
      aborted: false,
      method: null,
      url: "",
    });
  }

  get [WRAPPED_RESPONSE]() {
    return this.#received;
  }

  /** The host must see this read, since a 5xx status that is never read fails the case. */
  get statusCode() {
    return this.#received.status;
  }

  set statusCode(value) {
    Object.defineProperty(this, "statusCode", { value, writable: true, enumerable: true, configurable: true });
  }

  get connection() {
    return this.socket;
  }

  /** The response is complete, so it cannot time out. */
  setTimeout() {
    return this;
  }

  _read() {
    const bytes = this.#received.bytes();
    if (bytes.length > 0) this.push(Buffer.from(bytes.buffer));
    this.push(null);
  }
}
