// XMLHttpRequest, for the browser builds of HTTP clients. As in Node.js, no header is hidden and no cookie is kept.

import runtime from "tapgate:javascript/runtime";
import { getResponseHandle } from "../../http.js";
import { throwUnsupported } from "../../node/unsupported.js";
import { startTimer, stopTimer } from "../../runtime/timers.js";
import { Blob } from "../blob.js";
import { encodeUtf8 } from "../bytes.js";
import { DOMException } from "../dom-exception.js";
import { defineEventHandlers, dispatchTrustedEvent, Event, EventTarget } from "../events.js";
import { defineConstants, defineInterface } from "../webidl.js";
import { extractBody } from "./body.js";
import { listResponseHeaders, startExchange } from "./exchange.js";
import { MAX_REDIRECTS } from "./fetch.js";
import { createImmutableHeaders, Headers, listHeaderPairs } from "./headers.js";
import { normalizeMethod, parseAbsoluteUrl } from "./request.js";

const STATES = { UNSENT: 0, OPENED: 1, HEADERS_RECEIVED: 2, LOADING: 3, DONE: 4 };
const PROGRESS_EVENT_TYPES = ["loadstart", "progress", "abort", "error", "load", "timeout", "loadend"];

/** @type {(target: EventTarget, types: string[], byteCount?: number) => void} */
function dispatchProgress(target, types, byteCount = 0) {
  const progress = { lengthComputable: byteCount > 0, loaded: byteCount, total: byteCount };
  for (const type of types) dispatchTrustedEvent(target, Object.assign(new Event(type), progress));
}

class XMLHttpRequestUpload extends EventTarget {}

export class XMLHttpRequest extends EventTarget {
  responseType = "";
  timeout = 0;
  /** It has no effect, since there are no cookies. */
  withCredentials = false;
  #upload = new XMLHttpRequestUpload();
  #state = STATES.UNSENT;
  #method = "";
  #url = "";
  #requestHeaders = new Headers();
  /** @type {string | undefined} */
  #overriddenType;
  /** @type {(() => void) | undefined} */
  #cancelRequest;
  /** @type {import("../../http.js").HttpResponse | undefined} */
  #received;
  /** @type {unknown} */
  #convertedBody;

  get readyState() {
    return this.#state;
  }

  get upload() {
    return this.#upload;
  }

  get status() {
    return this.#received?.status ?? 0;
  }

  get statusText() {
    return this.#received ? getResponseHandle(this.#received).reason() : "";
  }

  get responseURL() {
    return this.#received?.url ?? "";
  }

  get responseText() {
    if (this.responseType && this.responseType !== "text") {
      throw new DOMException(
        `responseText is not available with the responseType "${this.responseType}"`,
        "InvalidStateError",
      );
    }
    const label = /charset="?([\w-]+)/i.exec(this.#overriddenType ?? "")?.[1];
    const encoding = label && runtime.encodingName(label);
    if (!this.#received) return "";
    return encoding ? runtime.decode(encoding, this.#received.bytes(), false)[0] : this.#received.text();
  }

  get response() {
    if (!this.responseType || this.responseType === "text") return this.responseText;
    return this.#received ? this.#convertedBody ??= this.#convertBody(this.#received) : null;
  }

  /** @param {import("../../http.js").HttpResponse} received */
  #convertBody(received) {
    if (this.responseType === "arraybuffer") return received.bytes().buffer;
    if (this.responseType === "blob") {
      return new Blob([received.bytes()], { type: this.#overriddenType ?? received.header("content-type") ?? "" });
    }
    try {
      return JSON.parse(received.text());
    } catch {
      return null;
    }
  }

  /** @param {string} name */
  getResponseHeader(name) {
    return this.#getResponseHeaders().get(name);
  }

  getAllResponseHeaders() {
    return listHeaderPairs(this.#getResponseHeaders()).map(([name, value]) => `${name}: ${value}\r\n`).join("");
  }

  #getResponseHeaders() {
    return createImmutableHeaders(this.#received ? listResponseHeaders(this.#received) : []);
  }

  /** @param {string} type */
  overrideMimeType(type) {
    this.#overriddenType = `${type}`;
  }

  /** @type {(method: string, url: unknown, isAsync?: boolean, user?: string, password?: string) => void} */
  open(method, url, isAsync = true, user = undefined, password = undefined) {
    if (!isAsync) throwUnsupported("a synchronous XMLHttpRequest", 'use `http` from "tapgate"');
    const target = parseAbsoluteUrl(url);
    const credentials = `${user ?? decodeURIComponent(target.username)}:${
      password ?? decodeURIComponent(target.password)
    }`;
    target.username = "";
    target.password = "";
    this.#method = normalizeMethod(`${method}`);
    this.#url = target.href;
    this.#reset();
    this.#requestHeaders = new Headers();
    if (credentials !== ":") this.#requestHeaders.set("authorization", `Basic ${encodeUtf8(credentials).toBase64()}`);
    this.#setState(STATES.OPENED);
  }

  /** @type {(name: string, value: string) => void} */
  setRequestHeader(name, value) {
    this.#requireUnsent();
    this.#requestHeaders.append(name, value);
  }

  /** @param {unknown} [content] */
  send(content = null) {
    this.#requireUnsent();
    if (!["", "text", "json", "arraybuffer", "blob"].includes(this.responseType)) {
      throwUnsupported(`the responseType "${this.responseType}" of XMLHttpRequest`);
    }
    const headers = this.#requestHeaders;
    if (!headers.has("accept")) headers.set("accept", "*/*");
    if (content === null || this.#method === "GET" || this.#method === "HEAD") return this.#startRequest(undefined);
    const { body, type } = extractBody(content);
    if (body.isStreaming) throwUnsupported("a stream as the body of an XMLHttpRequest");
    if (type && !headers.has("content-type")) headers.set("content-type", type);
    body.readAll((bytes) => this.#startRequest(bytes), () => {});
  }

  /** @param {Uint8Array | undefined} body */
  #startRequest(body) {
    const headers = listHeaderPairs(this.#requestHeaders);
    const request = {
      method: this.#method,
      url: this.#url,
      headers,
      body,
      maxRedirects: MAX_REDIRECTS,
      origin: new Error(),
    };
    const cancelExchange = startExchange(request, (outcome) => {
      if (outcome.error) return this.#failRequest("error");
      this.#reset();
      if (body) dispatchProgress(this.#upload, ["progress", "load", "loadend"], body.length);
      this.#deliverResponse(outcome.response);
    });
    const timerId = this.timeout > 0 ? startTimer(() => this.#failRequest("timeout"), Number(this.timeout)) : undefined;
    this.#cancelRequest = () => {
      cancelExchange();
      stopTimer(timerId);
    };
    dispatchProgress(this, ["loadstart"]);
    if (body) dispatchProgress(this.#upload, ["loadstart"]);
  }

  /** @param {import("../../http.js").HttpResponse} response */
  #deliverResponse(response) {
    this.#received = response;
    const byteCount = Number(response.header("content-length"));
    // A listener may abort or reopen the request.
    const isCurrent = () => this.#received === response;
    this.#setState(STATES.HEADERS_RECEIVED);
    if (isCurrent()) this.#setState(STATES.LOADING);
    if (isCurrent()) dispatchProgress(this, ["progress"], byteCount);
    if (!isCurrent()) return;
    this.#setState(STATES.DONE);
    dispatchProgress(this, ["load", "loadend"], byteCount);
  }

  abort() {
    if (this.#cancelRequest || (this.#received && this.#state !== STATES.DONE)) this.#failRequest("abort");
    if (this.#state !== STATES.DONE) return;
    this.#reset();
    this.#state = STATES.UNSENT;
  }

  /** @param {string} eventType */
  #failRequest(eventType) {
    this.#reset();
    this.#setState(STATES.DONE);
    dispatchProgress(this, [eventType, "loadend"]);
  }

  #reset() {
    this.#cancelRequest?.();
    this.#cancelRequest = undefined;
    this.#received = undefined;
    this.#convertedBody = undefined;
  }

  #requireUnsent() {
    if (this.#state === STATES.OPENED && !this.#cancelRequest) return;
    throw new DOMException("the request must be opened and not yet sent", "InvalidStateError");
  }

  /** @param {number} state */
  #setState(state) {
    this.#state = state;
    dispatchTrustedEvent(this, new Event("readystatechange"));
  }
}

defineInterface(XMLHttpRequest);
defineConstants(XMLHttpRequest, STATES);
defineEventHandlers(XMLHttpRequest, ["readystatechange", ...PROGRESS_EVENT_TYPES]);
defineEventHandlers(XMLHttpRequestUpload, PROGRESS_EVENT_TYPES);
