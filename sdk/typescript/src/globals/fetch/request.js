import { AbortSignal, requireSignal } from "../abort.js";
import { URL } from "../url.js";
import { defineInterface, requireArguments } from "../webidl.js";
import { defineBodyMembers, extractBody } from "./body.js";
import { Headers, isToken } from "./headers.js";

/** @typedef {import("./body.js").Body} Body */
/** @typedef {{ url: string, method: string, headers: Headers, body?: Body, signal?: AbortSignal, options: Record<string, any> }} RequestState */

/** The options that a request only stores, with their defaults. */
export const DEFAULT_OPTIONS = {
  cache: "default",
  credentials: "same-origin",
  duplex: "half",
  integrity: "",
  keepalive: false,
  mode: "cors",
  redirect: "follow",
  referrer: "about:client",
  referrerPolicy: "",
};

const OPTION_NAMES = Object.keys(DEFAULT_OPTIONS);

/** @type {Record<string, string[] | undefined>} */
const OPTION_VALUES = {
  cache: ["default", "no-store", "reload", "no-cache", "force-cache", "only-if-cached"],
  credentials: ["omit", "same-origin", "include"],
  duplex: ["half"],
  mode: ["same-origin", "no-cors", "cors"],
  redirect: ["follow", "manual", "error"],
};

const STANDARD_METHODS = ["DELETE", "GET", "HEAD", "OPTIONS", "POST", "PUT"];
const FORBIDDEN_METHODS = ["CONNECT", "TRACE", "TRACK"];

/** @param {unknown} input */
export function parseAbsoluteUrl(input) {
  try {
    return /** @type {any} */ (new URL(input));
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${input}`, { cause });
  }
}

/** @param {unknown} input */
function parseRequestUrl(input) {
  const url = parseAbsoluteUrl(input);
  if (url.username || url.password) {
    throw new TypeError(`Request cannot be constructed from a URL that includes credentials: ${input}`);
  }
  return url.href;
}

/** @param {string} method */
export function normalizeMethod(method) {
  const upperCase = method.toUpperCase();
  if (!isToken(method)) throw new TypeError(`'${method}' is not a valid HTTP method.`);
  if (FORBIDDEN_METHODS.includes(upperCase)) throw new TypeError(`'${method}' HTTP method is unsupported.`);
  return STANDARD_METHODS.includes(upperCase) ? upperCase : method;
}

/** @type {(inherited: Record<string, any>, init: any) => Record<string, any>} */
function mergeOptions(inherited, init) {
  let options = inherited;
  for (const name of OPTION_NAMES) {
    if (init[name] === undefined) continue;
    const value = name === "keepalive" ? Boolean(init[name]) : `${init[name]}`;
    const values = OPTION_VALUES[name];
    if (values && !values.includes(`${value}`)) {
      throw new TypeError(`Request constructor: \`${name}\` must be one of ${values.join(", ")}, not ${value}`);
    }
    options = { ...options, [name]: value };
  }
  return options;
}

/** @type {(request: Request) => RequestState} */
export let getRequestState;

export class Request {
  /** @type {RequestState} */
  #state;
  /** @type {AbortSignal | undefined} */
  #dependentSignal;

  static {
    getRequestState = (request) => request.#state;
    defineBodyMembers(this, (request) => request.#state.body);
    for (const name in DEFAULT_OPTIONS) {
      Object.defineProperty(this.prototype, name, {
        configurable: true,
        /** @this {Request} */
        get() {
          return this.#state.options[name];
        },
      });
    }
  }

  /**
   * @param {unknown} input
   * @param {any} [init]
   */
  constructor(input, init = undefined) {
    requireArguments("Request constructor", arguments.length, 1);
    init ??= {};
    if (Object(init) !== init) throw new TypeError(`Request constructor: the options must be an object, not ${init}`);
    const source = input instanceof Request ? input.#state : undefined;
    const state = this.#state = {
      url: source?.url ?? parseRequestUrl(input),
      method: init.method === undefined ? source?.method ?? "GET" : normalizeMethod(`${init.method}`),
      headers: new Headers(init.headers === undefined ? source?.headers : init.headers),
      body: /** @type {Body | undefined} */ (undefined),
      signal: init.signal === undefined ? source?.signal : init.signal ? requireSignal(init.signal) : undefined,
      options: mergeOptions(source?.options ?? DEFAULT_OPTIONS, init),
    };
    const content = init.body ?? undefined;
    if (content === undefined && !source?.body) return;
    if (state.method === "GET" || state.method === "HEAD") {
      throw new TypeError("Request with GET/HEAD method cannot have body.");
    }
    if (content === undefined) {
      if (source?.body?.isUnusable) {
        throw new TypeError("Cannot construct a Request with a Request object that has already been used.");
      }
      state.body = source?.body?.transfer();
      return;
    }
    const { body, type } = extractBody(content);
    if (body.isStreaming && init.duplex === undefined) {
      throw new TypeError("RequestInit: duplex option is required when sending a body.");
    }
    if (type && !state.headers.has("content-type")) state.headers.set("content-type", type);
    state.body = body;
  }

  get method() {
    return this.#state.method;
  }

  get url() {
    return this.#state.url;
  }

  get headers() {
    return this.#state.headers;
  }

  get destination() {
    return "";
  }

  get signal() {
    return this.#dependentSignal ??= AbortSignal.any(this.#state.signal ? [this.#state.signal] : []);
  }

  clone() {
    const { url, headers, body } = this.#state;
    if (body?.isUnusable) throw new TypeError("unusable");
    const copy = new Request(url);
    copy.#state = { ...this.#state, headers: new Headers(headers), body: body?.clone() };
    return copy;
  }
}

defineInterface(Request, ["method", "url", "headers", "redirect", "signal"]);
