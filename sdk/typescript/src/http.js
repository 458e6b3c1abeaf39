import bindings from "tapgate:scenario/http@0.1.1";
import { guardFunction, guardMethods } from "./arguments.js";
import {
  describeType,
  getEntries,
  NOT_A_CONDITION,
  rejectProperties,
  toBytes,
  toMilliseconds,
  toOptionalText,
  toText,
  toTextPairs,
  validateOptions,
} from "./conversions.js";
import { callHost, createHostError } from "./failure.js";
import { disposeWithOwner } from "./handles.js";
import { registerHeaderNames } from "./header-names.js";
import { stringifyJson } from "./json.js";
import { Message } from "./message.js";

/** @typedef {import("../types/http.d.ts").RequestOptions} RequestOptions */
/** @typedef {import("tapgate:scenario/http@0.1.1").Request} RequestHandle */
/** @typedef {import("tapgate:scenario/http@0.1.1").Response} ResponseHandle */

const BODY_OPTIONS = /** @type {const} */ (["json", "form", "multipart", "body"]);
const REQUEST_OPTIONS = ["headers", "query", ...BODY_OPTIONS, "auth", "redirect", "timeout"];

/** The property in which a response of `fetch` stores the HttpResponse that it wraps. */
export const WRAPPED_RESPONSE = Symbol();

/** @type {(response: any) => ResponseHandle} */
export let getResponseHandle;

export class HttpResponse extends Message {
  #handle;

  static {
    getResponseHandle = (response) => {
      if (response instanceof HttpResponse) return response.#handle;
      if (response?.[WRAPPED_RESPONSE]) return response[WRAPPED_RESPONSE].#handle;
      throw new TypeError(`a response is needed, not ${describeType(response)}`);
    };
  }

  /** @param {ResponseHandle} handle */
  constructor(handle) {
    super(handle);
    this.#handle = handle;
  }

  get status() {
    return this.#handle.status();
  }

  get url() {
    return this.#handle.url();
  }

  get version() {
    return this.#handle.version();
  }

  get [NOT_A_CONDITION]() {
    return "a response is neither true nor false; check its `status`";
  }

  get headers() {
    /** @type {Map<string, string>} */
    const joinedValues = new Map();
    for (const [name, value] of registerHeaderNames(this.#handle.headers())) {
      joinedValues.set(name, joinedValues.has(name) ? `${joinedValues.get(name)}, ${value}` : value);
    }
    return new Proxy(Object.fromEntries(joinedValues), CASE_INSENSITIVE_HANDLER);
  }
}

/** @type {(headers: object, name: string | symbol) => string | symbol} */
const resolveHeaderKey = (headers, name) => typeof name === "string" && !(name in headers) ? name.toLowerCase() : name;

/**
 * Header names are in lower case, so an exact lookup of `Set-Cookie` would always miss.
 * @type {ProxyHandler<Record<string, string>>}
 */
const CASE_INSENSITIVE_HANDLER = {
  get: (headers, name) => Reflect.get(headers, resolveHeaderKey(headers, name)),
  has: (headers, name) => resolveHeaderKey(headers, name) in headers,
  getOwnPropertyDescriptor: (headers, name) =>
    Object.getOwnPropertyDescriptor(headers, resolveHeaderKey(headers, name)),
};

rejectProperties(HttpResponse, { statusCode: "status", ok: "status", body: "text()", data: "json()" });

/** Sending consumes the host's request resource, so this stores a function that builds one. */
class PreparedRequest {
  /** @param {() => RequestHandle} build */
  constructor(build) {
    this.build = build;
  }
}

export class Client {
  #handle;
  #headerRevision = 0;

  /**
   * @param {import("tapgate:scenario/http@0.1.1").Client} handle
   * @param {import("../types/http.d.ts").ClientOptions} [options]
   */
  constructor(handle, options) {
    validateOptions(options, ["headers"], "a client");
    this.#handle = handle;
    disposeWithOwner(this, handle);
    if (options) { for (const [name, value] of toTextPairs(options.headers, "headers")) handle.setHeader(name, value); }
  }

  get baseUrl() {
    return this.#handle.baseUrl();
  }

  /** @type {(name: string, value: string) => void} */
  setHeader(name, value) {
    this.#handle.setHeader(toText(name, "a header's name"), toText(value, "a header's value"));
    this.#headerRevision++;
  }

  /** @type {(method: string, path: string | URL, options?: RequestOptions) => HttpResponse} */
  request(method, path, options) {
    const request = new bindings.Request(this.#handle, toText(method, "a method"), toText(path, "a path"));
    if (options !== undefined) configureRequest(request, options);
    return new HttpResponse(callHost(() => bindings.send(request)));
  }

  /** @type {(method: string, path: string | URL, options?: RequestOptions) => any} */
  prepare(method, path, options) {
    // Everything is copied now, so that later changes to the arguments reach neither the first send nor a repeat.
    const methodText = toText(method, "a method");
    const pathText = toText(path, "a path");
    const setterCalls = options === undefined ? [] : recordSetterCalls(options);
    const headerRevision = this.#headerRevision;
    const buildRequest = () => {
      if (this.#headerRevision !== headerRevision) {
        throw new TypeError(
          "setHeader() was called after prepare(), so the request cannot be repeated; prepare it again",
        );
      }
      const request = new bindings.Request(this.#handle, methodText, pathText);
      for (const [setter, args] of setterCalls) Reflect.apply(request[setter], request, args);
      return request;
    };
    /** @type {RequestHandle | undefined} */
    let unsent = buildRequest();
    const prepared = new PreparedRequest(() => {
      const request = unsent ?? buildRequest();
      unsent = undefined;
      return request;
    });
    disposeWithOwner(prepared, { [Symbol.dispose]: () => unsent?.[Symbol.dispose]() });
    return prepared;
  }
}

const sendRequest = Client.prototype.request;
guardMethods(Client.prototype);

for (const method of ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]) {
  const name = method.toLowerCase();
  /** @type {(this: Client, path: string, options?: RequestOptions) => HttpResponse} */
  const send = function (path, options) {
    return sendRequest.call(this, method, path, options);
  };
  const value = guardFunction(name, send);
  Object.defineProperty(Client.prototype, name, { value, writable: true, configurable: true });
}

/**
 * Returns the calls that `configureRequest` makes on a request, with copies of their byte arrays.
 * @param {RequestOptions} options
 */
function recordSetterCalls(options) {
  /** @type {[keyof RequestHandle, unknown[]][]} */
  const calls = [];
  const recorder = new Proxy(/** @type {RequestHandle} */ ({}), {
    get: (_, /** @type {any} */ setter) => (/** @type {unknown[]} */ ...args) =>
      calls.push([setter, args.map((argument) => argument instanceof Uint8Array ? argument.slice() : argument)]),
  });
  configureRequest(recorder, options);
  return calls;
}

/** @type {(request: RequestHandle, options: RequestOptions) => void} */
function configureRequest(request, options) {
  validateOptions(options, REQUEST_OPTIONS, "a request");
  const { headers, query, json, form, multipart, body, auth, redirect, timeout } = options;
  const bodies = BODY_OPTIONS.filter((key) => options[key] !== undefined);
  if (bodies.length > 1) throw new TypeError(`a request has one body, but this one has ${bodies.join(" and ")}`);

  for (const [name, value] of toTextPairs(headers, "headers")) request.header(name, value);
  for (const [name, value] of toTextPairs(query, "query")) request.query(name, value);
  for (const [name, value] of toTextPairs(form, "form")) request.form(name, value);
  for (const [name, parts] of getEntries(multipart, "multipart")) {
    for (const part of Array.isArray(parts) ? parts : [parts]) addPart(request, toText(name, "a part's name"), part);
  }
  if (json !== undefined) request.jsonBody(stringifyJson(json));
  if (body !== undefined) request.body(toBytes(body, "the body"));
  if (auth !== undefined) {
    validateOptions(auth, ["user", "password"], "auth");
    request.basicAuth(toText(auth.user, "auth.user"), toText(auth.password, "auth.password"));
  }
  if (redirect === false || redirect === "manual") request.followRedirects(false);
  else if (redirect !== undefined && redirect !== true && redirect !== "follow") {
    throw new TypeError('`redirect` must be true, false, "follow" or "manual"');
  }
  if (timeout !== undefined) request.timeout(toMilliseconds(timeout));
}

/** @type {(request: RequestHandle, name: string, part: any) => void} */
function addPart(request, name, part) {
  const description = `the part \`${name}\``;
  if (part?.contents === undefined) {
    return request.part(
      name,
      toBytes(typeof part === "object" ? part : toText(part, description), description),
      null,
      null,
    );
  }
  validateOptions(part, ["contents", "filename", "contentType"], description);
  const filename = toOptionalText(part.filename, "a filename");
  const contentType = toOptionalText(part.contentType, "a content type");
  request.part(name, toBytes(part.contents, description), filename, contentType);
}

/** @type {Record<keyof typeof import("../types/http.d.ts").http, (first?: any, second?: any) => unknown>} */
export const http = {
  surface: (name, options) =>
    new Client(callHost(() => bindings.Client.surface(toText(name, "a surface's name"))), options),
  client: (options) => new Client(new bindings.Client(), options),
  all(requests) {
    const handles = Array.from(requests, (request) => {
      if (request instanceof PreparedRequest) return request.build();
      throw new TypeError(`http.all expects the results of client.prepare(), not ${describeType(request)}`);
    });
    const results = bindings.sendAll(handles);
    const errors = results.filter((result) => result.tag === "err").map(({ val }) => createHostError(val));
    if (errors.length > 0) throw errors[0];
    return results.filter((result) => result.tag === "ok").map(({ val }) => new HttpResponse(val));
  },
};

guardMethods(http);
