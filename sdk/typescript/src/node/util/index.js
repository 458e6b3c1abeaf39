// node:util.

import { subscribeToAbort } from "../../globals/abort.js";
import { isDeepStrictEqual } from "../../assert/index.js";
import { nextTick, PROMISIFY_CUSTOM } from "../callbacks.js";
import { createError, createTypeError, createValueError, validateSignal, validateType } from "../errors.js";
import { applyColor, COLORS, stripEscapeSequences } from "../inspect/colors.js";
import { inspect } from "../inspect/index.js";
import { ERROR_NUMBERS } from "../os.js";
import { process } from "../process.js";
import { exportGlobals } from "../properties.js";
import { defineUnsupported } from "../unsupported.js";
import { formatWithOptions } from "./format.js";
import { parseEnv } from "./parse-env.js";
import { types } from "./types.js";

/** @type {(wrapper: Function, original: Function) => any} */
function copyProperties(wrapper, original) {
  const { prototype: _, ...descriptors } = Object.getOwnPropertyDescriptors(original);
  return Object.defineProperties(wrapper, descriptors);
}

/** @param {any} original */
function promisify(original) {
  const custom = validateType(original, "original", "function")[PROMISIFY_CUSTOM];
  /** @type {(this: unknown, ...args: unknown[]) => Promise<unknown>} */
  const wrapper = function (...args) {
    return new Promise((resolve, reject) => {
      /** @type {(error: unknown, value: unknown) => void} */
      const callback = (error, value) => error ? reject(error) : resolve(value);
      original.call(this, ...args, callback);
    });
  };
  const value = custom ? validateType(custom, "util.promisify.custom", "function") : copyProperties(wrapper, original);
  return Object.defineProperty(value, PROMISIFY_CUSTOM, { value, configurable: true });
}
promisify.custom = PROMISIFY_CUSTOM;

/** @type {import("../properties.js").Methods} */
const FUNCTIONS = {
  inspect,
  promisify,
  parseEnv,
  formatWithOptions,
  format: (...values) => formatWithOptions({}, ...values),
  isDeepStrictEqual: (left, right, skipsPrototype) => isDeepStrictEqual(left, right, skipsPrototype),
  isArray: Array.isArray,
  _extend: Object.assign,
  toUSVString: (text) => `${text}`.toWellFormed(),
  stripVTControlCharacters: (text) => stripEscapeSequences(validateType(text, "str", "string")),
  callbackify(original) {
    validateType(original, "original", "function");
    return /** @this {unknown} */ function (/** @type {unknown[]} */ ...args) {
      const callback = validateType(args.pop(), "last argument", "function").bind(this);
      const wrapReason = (/** @type {unknown} */ reason) =>
        reason || createError(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value", { reason });
      original.apply(this, args).then(
        (/** @type {unknown} */ value) => nextTick(callback, null, value),
        (/** @type {unknown} */ reason) => nextTick(callback, wrapReason(reason)),
      );
    };
  },
  inherits(child, parent) {
    if (child === undefined || child === null) throw createTypeError("ctor", "function", child);
    if (parent === undefined || parent === null) throw createTypeError("superCtor", "function", parent);
    if (parent.prototype === undefined) throw createTypeError("superCtor.prototype", "object", undefined);
    Object.defineProperty(child, "super_", { value: parent, writable: true, configurable: true });
    Object.setPrototypeOf(child.prototype, parent.prototype);
  },
  deprecate(original, message, code) {
    let hasWarned = false;
    /** @type {(this: unknown, ...args: unknown[]) => unknown} */
    const deprecated = function (...args) {
      if (!hasWarned && !process.noDeprecation) process.emitWarning(message, "DeprecationWarning", code);
      hasWarned = true;
      return new.target ? Reflect.construct(original, args, new.target) : original.apply(this, args);
    };
    if (original.prototype) deprecated.prototype = original.prototype;
    return Object.setPrototypeOf(deprecated, original);
  },
  debuglog(section) {
    const enabled = (process.env.NODE_DEBUG ?? "").toLowerCase().split(",").some((/** @type {string} */ pattern) =>
      new RegExp(`^${pattern.split("*").map(RegExp.escape).join(".*")}$`).test(section.toLowerCase())
    );
    const writeLog = (/** @type {unknown[]} */ ...values) => {
      if (enabled) process.stderr.write(`${section.toUpperCase()} ${process.pid}: ${FUNCTIONS.format(...values)}\n`);
    };
    return Object.assign(writeLog, { enabled });
  },
  styleText(format, text, { validateStream = true, stream = process.stdout } = {}) {
    validateType(text, "text", "string");
    const colors = [format].flat().filter((color) => color !== "none");
    const unknownIndex = colors.findIndex((color) => !Object.hasOwn(COLORS, color));
    if (unknownIndex >= 0) throw createValueError("format", colors[unknownIndex], "must be a key of inspect.colors");
    const isForced = ["", "1", "2", "3", "true"].includes(process.env.FORCE_COLOR);
    return validateStream && !stream.isTTY && !isForced ? text : colors.reduceRight(applyColor, text);
  },
  aborted: (signal) =>
    new Promise((resolve) => {
      validateSignal(signal ?? null, "signal");
      if (signal.aborted) resolve(undefined);
      else subscribeToAbort(signal, () => resolve(undefined));
    }),
  getSystemErrorName: (number) =>
    Object.entries(ERROR_NUMBERS).find((entry) => entry[1] === -number)?.[0] ?? `Unknown system error ${number}`,
};

export const typesModule = defineUnsupported({ ...types }, "util.types", "isProxy");
export const utilModule = { ...FUNCTIONS, debug: FUNCTIONS.debuglog, types: typesModule };
exportGlobals(utilModule, "TextDecoder TextEncoder");
defineUnsupported(
  utilModule,
  "util",
  `convertProcessSignalToExitCode getCallSites getSystemErrorMap getSystemErrorMessage markPromiseAsHandled parseArgs
   transferableAbortSignal transferableAbortController MIMEType MIMEParams diff debounce throttle setTraceSigInt`,
);
