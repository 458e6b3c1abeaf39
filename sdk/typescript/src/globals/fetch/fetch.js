// `fetch`, under the lane's `http` rules.

import { rejectSurplusArguments } from "../../arguments.js";
import { describeType, validateOptions } from "../../conversions.js";
import { findPosition, recordUsageError } from "../../failure.js";
import { getResponseHandle } from "../../http.js";
import { rejectOptions, throwUnsupported } from "../../node/unsupported.js";
import { isTestFile } from "../../runtime/mode.js";
import { Promise } from "../../runtime/promise.js";
import { subscribeToAbort } from "../abort.js";
import { decodeLatin1, encodeLatin1, encodeUtf8 } from "../bytes.js";
import { URL } from "../url.js";
import { startExchange, toSystemError } from "./exchange.js";
import { listHeaderPairs } from "./headers.js";
import { DEFAULT_OPTIONS, getRequestState, Request } from "./request.js";
import { createFetchedResponse, REDIRECT_STATUSES, Response } from "./response.js";

/** @typedef {import("./request.js").RequestState} RequestState */

export const MAX_REDIRECTS = 20;

const FETCH_OPTIONS = ["method", "headers", "body", "signal", "priority", "window", ...Object.keys(DEFAULT_OPTIONS)];

/** The headers that Node.js adds. The host adds `User-Agent` and `Accept-Encoding`. */
const DEFAULT_HEADERS = { accept: "*/*", "accept-language": "*" };

/** @type {Record<string, Record<string, string> | undefined>} */
const CACHE_HEADERS = {
  "no-cache": { "cache-control": "max-age=0" },
  "no-store": { "cache-control": "no-cache", pragma: "no-cache" },
  reload: { "cache-control": "no-cache", pragma: "no-cache" },
};

/**
 * Rejects the arguments that Node.js ignores, so that a scenario tests what its source states.
 * @param {any[]} args
 */
function rejectIgnoredArguments(args) {
  const [input, init] = args;
  rejectSurplusArguments("fetch", args, 2);
  if (typeof input !== "string" && !(input instanceof URL) && !(input instanceof Request)) {
    throw new TypeError(`fetch needs a URL or a Request, not ${describeType(input)}`);
  }
  if (init === undefined || init === null || init instanceof Request) return;
  if (Object.hasOwn(init, "json")) {
    throw new TypeError(
      "fetch has no option `json`; use `body: JSON.stringify(value)`, or the `json` option of `http`",
    );
  }
  validateOptions(init, FETCH_OPTIONS, "fetch");
  if (init.credentials === "include") {
    throw new TypeError("fetch keeps no cookies, whatever the value of `credentials`; use `http` for cookies");
  }
}

/** @type {(args: any[], origin: Error) => RequestState} */
function createRequest(args, origin) {
  const [input, init] = args;
  // A package passes its own options along, and handles its own errors.
  const isInvalidCall = () => !isTestFile() && findPosition(origin)?.isDirect;
  try {
    if (!isTestFile()) rejectIgnoredArguments(args);
  } catch (error) {
    if (isInvalidCall()) throw recordUsageError(error);
  }
  rejectOptions(init, "fetch", ["dispatcher"]);
  if (init?.integrity || (input instanceof Request && getRequestState(input).options.integrity)) {
    throwUnsupported("the option `integrity` of fetch");
  }
  try {
    return getRequestState(new Request(input, init));
  } catch (error) {
    throw isInvalidCall() ? recordUsageError(error) : error;
  }
}

/** @param {RequestState} request */
function listOutgoingHeaders({ headers, options }) {
  const pairs = listHeaderPairs(headers);
  const referer = options.referrer.startsWith("http") ? { referer: options.referrer } : undefined;
  const defaults = isTestFile()
    ? { ...DEFAULT_HEADERS, "sec-fetch-mode": options.mode, ...CACHE_HEADERS[options.cache], ...referer }
    : referer;
  return defaults ? [...pairs, ...Object.entries(defaults).filter(([name]) => !headers.has(name))] : pairs;
}

/** @type {(cause: unknown, origin: Error) => Error} */
function createFetchError(cause, origin) {
  const error = new TypeError("fetch failed", { cause });
  error.stack = origin.stack;
  return error;
}

/** @type {(error: import("../../failure.js").TapgateError, url: string) => Error} */
function convertHostError(error, url) {
  const cause = toSystemError(error, url);
  if (!cause) return error;
  if (cause.code === "ECONNRESET") {
    Object.assign(cause, { name: "SocketError", message: "other side closed", code: "UND_ERR_SOCKET" });
  }
  const fetchError = createFetchError(cause, error);
  if (isTestFile()) return fetchError;
  // The errors of a scenario's other calls have these codes.
  return Object.assign(fetchError, { code: error.code === "too-many-redirects" ? "failed" : "unreachable" });
}

/** @param {string} url */
function readDataUrl(url) {
  const [, type, isBase64, content] = /^data:([^,]*?)(; *base64)?,([^#]*)/i.exec(url) ?? [];
  if (content === undefined) throw new TypeError("fetch failed", { cause: new Error("failed to fetch the data URL") });
  const text = decodeLatin1(encodeUtf8(content)).replace(
    /%([\da-f]{2})/gi,
    (_, hex) => String.fromCharCode(parseInt(hex, 16)),
  );
  const headers = { "content-type": type || "text/plain;charset=US-ASCII" };
  return new Response(isBase64 ? Uint8Array.fromBase64(text) : encodeLatin1(text), { headers, statusText: "OK" });
}

/** @param {any[]} args The URL or the Request, and the options. */
export function fetch(...args) {
  const origin = new Error();
  return new Promise((resolve, reject) => {
    const request = createRequest(args, origin);
    const { method, url, signal, options } = request;
    signal?.throwIfAborted();
    if (url.startsWith("data:")) return resolve(readDataUrl(url));
    if (!url.startsWith("http:") && !url.startsWith("https:")) {
      throw createFetchError(new Error("unknown scheme"), origin);
    }

    let cancelExchange = () => {};
    const unsubscribe = subscribeToAbort(signal, () => {
      cancelExchange();
      reject(signal?.reason);
    });
    /** @param {import("./exchange.js").Outcome} outcome */
    const settle = (outcome) => {
      unsubscribe();
      if (outcome.error) return reject(convertHostError(outcome.error, url));
      if (
        options.redirect === "error" && REDIRECT_STATUSES.includes(getResponseHandle(outcome.response).peekStatus())
      ) {
        return reject(createFetchError(new Error("unexpected redirect"), origin));
      }
      resolve(createFetchedResponse(outcome.response, request));
    };
    const send = (/** @type {Uint8Array | undefined} */ body) => {
      if (signal?.aborted) return;
      const maxRedirects = options.redirect === "follow" ? MAX_REDIRECTS : 0;
      cancelExchange = startExchange(
        { method, url, headers: listOutgoingHeaders(request), body, maxRedirects, origin },
        settle,
      );
    };
    if (request.body) request.body.readAll(send, (cause) => reject(createFetchError(cause, origin)));
    else send(undefined);
  });
}
