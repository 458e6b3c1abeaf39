// Sends one request through the host without blocking. `fetch`, XMLHttpRequest and node:http are built on it.

import bindings from "tapgate:scenario/http@0.1.1";
import { recordFailure, reportPositionIfRecorded, TapgateError } from "../../failure.js";
import { getResponseHandle, HttpResponse } from "../../http.js";
import { cancelOperation, watchOperation } from "../../runtime/operations.js";
import { hasOpenedScope } from "../../runtime/scope.js";
import { startImmediate, stopImmediate } from "../../runtime/timers.js";
import { decodeLatin1, encodeLatin1 } from "../bytes.js";
import { URL } from "../url.js";

/**
 * @typedef {object} OutgoingRequest
 * @property {string} method
 * @property {string} url
 * @property {[string, string][]} headers Each character of a value is one byte.
 * @property {Uint8Array | undefined} body
 * @property {number} maxRedirects With 0, a redirect is returned as the response.
 * @property {Error} origin The stack of the call that made the request.
 */
/** @typedef {{ response: HttpResponse, error?: undefined } | { error: TapgateError }} Outcome */

const NON_ASCII_CHARACTER = /[\u0080-\uffff]/;

/**
 * Calls `onOutcome` in a later task, and returns a function that cancels the request.
 * @param {OutgoingRequest} request
 * @param {(outcome: Outcome) => void} onOutcome
 * @returns {() => void}
 */
export function startExchange({ method, url, headers, body, maxRedirects, origin }, onOutcome) {
  const request = bindings.Request.passthrough(method, url);
  for (const [name, value] of headers) {
    if (NON_ASCII_CHARACTER.test(value)) request.headerBytes(name, encodeLatin1(value));
    else request.header(name, value);
  }
  if (body) request.body(body);
  if (maxRedirects > 0) {
    request.followRedirects(true);
    request.maxRedirects(maxRedirects);
  }
  const handle = bindings.start(request);
  const pollable = handle.subscribe();
  if (pollable.ready()) {
    // The host has recorded a denial, which gets its position only if no other event comes first.
    pollable[Symbol.dispose]();
    const outcome = finishExchange(handle, origin);
    const id = startImmediate(() => onOutcome(outcome));
    return () => stopImmediate(id);
  }
  const job = () => {
    const outcome = finishExchange(handle, origin);
    // The host recorded the limit in the background, possibly in an unrelated attempt that was then discarded.
    if (outcome.error?.code === "limit" && hasOpenedScope()) recordFailure(outcome.error.message, origin);
    onOutcome(outcome);
  };
  const operation = watchOperation({ pollable, handle, origin, job });
  return () => cancelOperation(operation);
}

/** @type {(handle: import("tapgate:scenario/http@0.1.1").PendingResponse, origin: Error) => Outcome} */
function finishExchange(handle, origin) {
  try {
    return { response: new HttpResponse(bindings.finish(handle)) };
  } catch (/** @type {any} */ thrown) {
    if (!thrown?.payload) throw thrown;
    const error = new TapgateError(thrown.payload.code, thrown.payload.message);
    error.stack = origin.stack;
    reportPositionIfRecorded(error);
    return { error };
  }
}

/**
 * Returns the headers with their names in lower case. Each character of a value is one byte.
 * @param {HttpResponse} response
 * @returns {[string, string][]}
 */
export function listResponseHeaders(response) {
  const handle = getResponseHandle(response);
  const pairs = handle.headers();
  if (!pairs.some(([, value]) => NON_ASCII_CHARACTER.test(value))) return pairs;
  return handle.headerBytes().map(([name, bytes]) => [name, decodeLatin1(bytes)]);
}

/**
 * Returns the error that Node.js has for a network failure, with `error` as its cause.
 * Returns undefined for another failure, such as a denial.
 * @param {TapgateError} error
 * @param {string} url
 * @returns {Error & { code: string } | undefined}
 */
export function toSystemError(error, url) {
  const { hostname, port, protocol } = /** @type {any} */ (new URL(url));
  const portNumber = Number(port) || (protocol === "https:" ? 443 : 80);
  /** @type {(message: string, fields: { code: string } & Record<string, unknown>) => Error & { code: string }} */
  const createError = (message, fields) => {
    const systemError = Object.assign(new Error(message, { cause: error }), fields);
    systemError.stack = error.stack;
    return systemError;
  };
  switch (error.code) {
    case "unreachable":
      return createError(`connect ECONNREFUSED ${hostname}:${portNumber}`, {
        errno: -111,
        code: "ECONNREFUSED",
        syscall: "connect",
        address: hostname,
        port: portNumber,
      });
    case "unresolved":
      return createError(`getaddrinfo ENOTFOUND ${hostname}`, {
        errno: -3008,
        code: "ENOTFOUND",
        syscall: "getaddrinfo",
        hostname,
      });
    case "disconnected":
      return createError("socket hang up", { code: "ECONNRESET" });
    case "certificate":
      return createError("unable to verify the first certificate", { code: "UNABLE_TO_VERIFY_LEAF_SIGNATURE" });
    case "too-many-redirects":
      return createError("redirect count exceeded", { code: "ERR_TOO_MANY_REDIRECTS" });
  }
}
