import { NOT_A_CONDITION } from "../../conversions.js";
import { registerHeaderNames } from "../../header-names.js";
import { getResponseHandle, WRAPPED_RESPONSE } from "../../http.js";
import { isTestFile } from "../../runtime/mode.js";
import { defineInterface, INSPECT, requireArguments } from "../webidl.js";
import { Body, defineBodyMembers, extractBody } from "./body.js";
import { listResponseHeaders } from "./exchange.js";
import { cloneHeaders, createImmutableHeaders, Headers } from "./headers.js";
import { parseAbsoluteUrl } from "./request.js";

/** @typedef {import("../../http.js").HttpResponse} HttpResponse */

const NULL_BODY_STATUSES = [101, 103, 204, 205, 304];
export const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

/**
 * Wraps a response of the host.
 * @type {(received: HttpResponse, request: import("./request.js").RequestState) => Response}
 */
export let createFetchedResponse;

export class Response {
  /** @type {HttpResponse | undefined} */
  #received;
  #type = "default";
  #status = 200;
  #statusText = "";
  /** @type {Headers | undefined} */
  #headers;
  /** @type {Body | undefined} */
  #body;

  static {
    createFetchedResponse = (received, { method, signal }) => {
      const response = new Response();
      response.#received = received;
      response.#type = "basic";
      response.#status = getResponseHandle(received).peekStatus();
      if (method !== "HEAD" && !NULL_BODY_STATUSES.includes(response.#status)) {
        // In a scenario, as with `http`, the body can be read repeatedly and its text follows the declared charset.
        response.#body = new Body(() => received.bytes(), signal, isTestFile() ? undefined : () => received.text());
      }
      return response;
    };
    defineBodyMembers(this, (response) => response.#body);
  }

  /**
   * @param {unknown} [content]
   * @param {any} [init]
   */
  constructor(content = null, init = undefined) {
    if (init !== undefined && init !== null) this.#applyOptions(init);
    if (content !== null) this.#setBody(extractBody(content));
  }

  /** @param {any} init */
  #applyOptions(init) {
    if (Object(init) !== init) throw new TypeError(`Response constructor: the options must be an object, not ${init}`);
    const { status = 200, statusText = "", headers } = init;
    this.#status = Math.trunc(Number(status));
    if (!(this.#status >= 200 && this.#status <= 599)) {
      throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
    }
    this.#statusText = `${statusText}`;
    if (/[^\t -~\x80-\xff]/.test(this.#statusText)) throw new TypeError("Invalid statusText");
    this.#headers = new Headers(headers);
  }

  /** @param {{ body: Body, type?: string }} content */
  #setBody({ body, type }) {
    if (NULL_BODY_STATUSES.includes(this.#status)) {
      throw new TypeError(`Response constructor: Invalid response status code ${this.#status}`);
    }
    if (type && !this.#getHeaders().has("content-type")) this.#getHeaders().set("content-type", type);
    this.#body = body;
  }

  #getHeaders() {
    return this.#headers ??= this.#received ? readFetchedHeaders(this.#received) : new Headers();
  }

  static error() {
    const response = new Response();
    response.#type = "error";
    response.#status = 0;
    response.#headers = createImmutableHeaders([]);
    return response;
  }

  /** @type {(value: unknown, init?: unknown) => Response} */
  static json(value, init = undefined) {
    requireArguments("Response.json", arguments.length, 1);
    const text = JSON.stringify(value);
    if (text === undefined) throw new TypeError("Value is not JSON serializable");
    const response = new Response(null, init);
    response.#setBody({ body: extractBody(text).body, type: "application/json" });
    return response;
  }

  /** @type {(url: unknown, status?: number) => Response} */
  static redirect(url, status = 302) {
    const location = parseAbsoluteUrl(url).href;
    if (!REDIRECT_STATUSES.includes(Number(status))) throw new RangeError(`Invalid status code ${status}`);
    const response = new Response(null, { status });
    response.#headers = createImmutableHeaders([["location", location]]);
    return response;
  }

  get [NOT_A_CONDITION]() {
    return "a response is neither true nor false; check its `status`";
  }

  get [WRAPPED_RESPONSE]() {
    return this.#received;
  }

  get type() {
    return this.#type;
  }

  get url() {
    return this.#received?.url ?? "";
  }

  get redirected() {
    return this.#received ? getResponseHandle(this.#received).redirectCount() > 0 : false;
  }

  /** The host must see this read, since a 5xx status that is never read fails the case. */
  get status() {
    return this.#status >= 500 && this.#received ? this.#received.status : this.#status;
  }

  get ok() {
    return this.status >= 200 && this.status < 300;
  }

  get statusText() {
    return this.#received ? getResponseHandle(this.#received).reason() : this.#statusText;
  }

  get headers() {
    return this.#getHeaders();
  }

  clone() {
    if (this.#body?.isUnusable) throw new TypeError("Response.clone: Body has already been consumed.");
    const copy = new Response();
    copy.#received = this.#received;
    copy.#type = this.#type;
    copy.#status = this.#status;
    copy.#statusText = this.#statusText;
    copy.#headers = this.#headers && cloneHeaders(this.#headers);
    copy.#body = this.#body?.clone();
    return copy;
  }

  /**
   * Logging a response does not count as reading its status.
   * @type {(depth: number, options: object, inspect: Function) => string}
   */
  [INSPECT](_depth, options, inspect) {
    const { statusText, headers, redirected, type, url } = this;
    return `Response ${inspect({ status: this.#status, statusText, headers, redirected, type, url }, options)}`;
  }
}

/**
 * As in Node.js, they name the encoding of a body that was decompressed.
 * @param {HttpResponse} received
 */
function readFetchedHeaders(received) {
  const pairs = listResponseHeaders(received);
  const encoding = getResponseHandle(received).removedEncoding();
  if (encoding) pairs.push(["content-encoding", encoding]);
  return createImmutableHeaders(registerHeaderNames(pairs));
}

defineInterface(Response);
