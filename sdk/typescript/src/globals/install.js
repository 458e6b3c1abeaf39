// The globals that scenarios and packages expect, beyond those of the language.

import { defineUnsupported } from "../node/unsupported.js";
import { fromAsync } from "../runtime/async.js";
import { Promise } from "../runtime/promise.js";
import { AbortController, AbortSignal } from "./abort.js";
import { Blob, File } from "./blob.js";
import { structuredClone } from "./clone.js";
import { console } from "./console.js";
import { DOMException } from "./dom-exception.js";
import { atob, btoa, TextDecoder, TextEncoder } from "./encoding.js";
import { CustomEvent, Event, EventTarget } from "./events.js";
import { fetch } from "./fetch/fetch.js";
import { FormData } from "./fetch/form-data.js";
import { Headers } from "./fetch/headers.js";
import { Request } from "./fetch/request.js";
import { Response } from "./fetch/response.js";
import { XMLHttpRequest } from "./fetch/xml-http-request.js";
import { Intl, LOCALE_METHODS } from "./intl/index.js";
import { performance } from "./performance.js";
import { crypto, generateRandomNumber } from "./random.js";
import * as streams from "./streams/index.js";
import * as timers from "./timers.js";
import { URL, URLSearchParams } from "./url.js";

const UNSUPPORTED_GLOBALS = "BroadcastChannel CompressionStream DecompressionStream EventSource WebSocket";

/**
 * The host does not compile code that is generated at run time, so its native promises would never resume.
 * @template {Function} T
 * @param {T} compiler
 * @returns {T}
 */
function rejectAsyncSource(compiler) {
  /** @type {(sources: unknown[]) => unknown[]} */
  const validateSources = (sources) => {
    if (!sources.some((source) => /\basync\s*(function\b|[(*]|[\w$]+\s*(=>|\())|\bimport\s*\(/.test(String(source)))) {
      return sources;
    }
    throw new SyntaxError("the sandbox does not offer `async` or `import()` in code made at run time");
  };
  return new Proxy(compiler, {
    apply: (target, self, sources) => Reflect.apply(target, self, validateSources(sources)),
    construct: (target, sources) => Reflect.construct(target, validateSources(sources)),
  });
}

/** @type {(target: object, values: Record<string, unknown>) => void} */
function defineProperties(target, values) {
  for (const [name, value] of Object.entries(values)) {
    Object.defineProperty(target, name, { value, writable: true, configurable: true, enumerable: false });
  }
}

export function installGlobals() {
  defineProperties(globalThis, {
    self: globalThis,
    atob,
    btoa,
    console,
    crypto,
    performance,
    ...timers,
    ...streams,
    ...defineUnsupported({}, "globalThis", UNSUPPORTED_GLOBALS),
    structuredClone,
    fetch,
    AbortController,
    AbortSignal,
    Blob,
    CustomEvent,
    DOMException,
    Event,
    EventTarget,
    File,
    FormData,
    Headers,
    Intl,
    Request,
    Response,
    Promise,
    TextDecoder,
    TextEncoder,
    URL,
    URLSearchParams,
    XMLHttpRequest,
    eval: rejectAsyncSource(globalThis.eval),
    Function: rejectAsyncSource(Function),
  });
  defineProperties(Function.prototype, { constructor: Function });
  Reflect.deleteProperty(globalThis, "AsyncDisposableStack");
  for (const [prototype, methods] of LOCALE_METHODS) defineProperties(prototype, methods);
  defineProperties(Array, { fromAsync });
  defineProperties(Math, { random: generateRandomNumber });
  // Large integers are parsed as bigints, so they must be written back as the numbers that they were.
  defineProperties(BigInt.prototype, {
    toJSON() {
      return /** @type {any} */ (JSON).rawJSON(String(this));
    },
  });
  // The engine's setter creates an enumerable property, and rejects a value that is not a string.
  Object.defineProperty(Error.prototype, "stack", {
    set(stack) {
      defineProperties(this, { stack });
    },
  });
  Object.assign(Error, { stackTraceLimit: 32 });
}
