import { subscribeToAbort } from "../globals/abort.js";
import { encodeUtf8 } from "../globals/bytes.js";
import { startExchange, toSystemError } from "../globals/fetch/exchange.js";
import { URL } from "../globals/url.js";
import { createAbortError, createError } from "../node/errors.js";
import { throwUnsupported } from "../node/unsupported.js";
import { enqueueTick } from "../runtime/tasks.js";
import { acquireSocketSlot, rejectConnectionOptions, TLS_REMEDY } from "./agent.js";
import { IncomingMessage } from "./incoming-message.js";
import { OutgoingMessage, takeContents, validateHeaderName } from "./outgoing-message.js";
import { Socket } from "./socket.js";

/** @type {(options: any, agent: any) => { url: string, hostname: string, path: string, authority: string }} */
function resolveTarget(options, agent) {
  const protocol = options.protocol || agent.protocol;
  if (protocol !== agent.protocol) {
    const message = `Protocol "${protocol}" not supported. Expected "${agent.protocol}"`;
    throw createError(TypeError, "ERR_INVALID_PROTOCOL", message);
  }
  const path = `${options.path || "/"}`;
  if (/[^!-\xff]/.test(path)) {
    throw createError(TypeError, "ERR_UNESCAPED_CHARACTERS", "Request path contains unescaped characters");
  }
  if (!path.startsWith("/")) {
    throwUnsupported(`the request target "${path}"`, "to use a proxy, set `proxy` on the surface");
  }
  const hostname = `${options.hostname || options.host || "localhost"}`;
  const port = options.port || options.defaultPort || agent.defaultPort;
  const host = hostname.includes(":") && !hostname.startsWith("[") ? `[${hostname}]` : hostname;
  const origin = /** @type {any} */ (new URL(`${protocol}//${host}:${port}`));
  return { url: origin.origin + path, hostname, path, authority: origin.host };
}

export class ClientRequest extends OutgoingMessage {
  aborted = false;
  reusedSocket = false;
  /** @type {IncomingMessage | null} */
  res = null;
  #url;
  #origin = new Error();
  #skipsVerification;
  #cancelExchange = () => {};
  #releaseSlot = () => {};
  #unsubscribe;
  #authority;

  /**
   * @param {any} options With `agent` resolved to an Agent.
   * @param {(response: IncomingMessage) => void} [onResponse]
   */
  constructor(options, onResponse) {
    super();
    const { agent, headers = {}, auth, signal } = options;
    rejectConnectionOptions(options, agent);
    const { url, hostname, path, authority } = resolveTarget(options, agent);
    validateHeaderName(options.method || "GET", "Method");
    Object.assign(this, { path, host: hostname, protocol: agent.protocol });
    this.agent = agent;
    this.#authority = authority;
    this.method = (options.method || "GET").toUpperCase();
    this.socket = new Socket(agent.protocol === "https:", (error) => this.destroy(error));
    this.#url = url;
    this.#skipsVerification = (options.rejectUnauthorized ?? agent.options?.rejectUnauthorized) === false;

    if (Array.isArray(headers)) {
      const items = Array.isArray(headers[0]) ? headers.flat() : headers;
      for (let index = 0; index < items.length; index += 2) this.appendHeader(items[index], items[index + 1]);
    } else this.setHeaders(Object.entries(headers ?? {}));
    if (!this.hasHeader("host")) this.setHeader("Host", authority);
    if (auth && !this.hasHeader("authorization")) {
      this.setHeader("Authorization", `Basic ${encodeUtf8(auth).toBase64()}`);
    }

    if (onResponse) this.once("response", onResponse);
    this.socket.on("timeout", () => this.emit("timeout"));
    this.socket.setTimeout(options.timeout ?? agent.options?.timeout ?? 0);
    const abortRequest = () => this.destroy(createAbortError(signal.reason));
    this.#unsubscribe = subscribeToAbort(signal, abortRequest);
    if (signal?.aborted) abortRequest();
    enqueueTick(() => {
      if (this.destroyed) return;
      this.emit("socket", this.socket);
      if (/^100-continue$/i.test(this.getHeader("expect"))) this.emit("continue");
    });
  }

  get connection() {
    return this.socket;
  }

  /** @type {(milliseconds: number, callback?: () => void) => this} */
  setTimeout(milliseconds, callback) {
    if (callback) this.once("timeout", callback);
    this.socket.setTimeout(milliseconds);
    return this;
  }

  setNoDelay() {}

  setSocketKeepAlive() {}

  abort() {
    if (!this.aborted) enqueueTick(() => this.emit("abort"));
    this.aborted = true;
    this.destroy();
  }

  /**
   * @param {() => void} callback
   */
  _final(callback) {
    const request = {
      method: this.method,
      url: this.#url,
      ...takeContents(this),
      maxRedirects: 0,
      origin: this.#origin,
    };
    this.#releaseSlot = acquireSocketSlot(this.agent, this.#authority, () => {
      this.#cancelExchange = startExchange(request, (outcome) => {
        this.#releaseSlot();
        if (outcome.error) this.#failRequest(outcome.error);
        else this.#deliverResponse(outcome.response);
      });
    });
    callback();
  }

  /** @param {import("../failure.js").TapgateError} error */
  #failRequest(error) {
    try {
      if (error.code === "certificate" && this.#skipsVerification) {
        throwUnsupported("`rejectUnauthorized: false`", TLS_REMEDY);
      }
      this.destroy(toSystemError(error, this.#url) ?? error);
    } catch (unsupportedError) {
      this.destroy(unsupportedError);
    }
  }

  /** @param {import("../http.js").HttpResponse} received */
  #deliverResponse(received) {
    this.socket.setTimeout(0);
    const response = this.res = Object.assign(new IncomingMessage(this.socket, received), { req: this });
    response.once("close", () => this.destroy());
    if (!this.emit("response", response)) response.resume();
  }

  /**
   * @type {(error: Error | null, callback: (error: Error | null) => void) => void}
   */
  _destroy(error, callback) {
    this.#cancelExchange();
    this.#releaseSlot();
    this.#unsubscribe();
    this.socket.setTimeout(0);
    callback(error ?? (this.res ? null : Object.assign(new Error("socket hang up"), { code: "ECONNRESET" })));
  }
}
