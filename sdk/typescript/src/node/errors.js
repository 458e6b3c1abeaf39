// The errors of Node.js, with their codes, and the validators that throw them.

import { inspect } from "./inspect/index.js";

const PRIMITIVE_TYPES = ["string", "number", "bigint", "boolean", "symbol", "function", "object"];
const MAX_QUOTED_LENGTH = 28;

/** @type {(errorClass: ErrorConstructor, code: string, message: string, properties?: object) => any} */
export function createError(errorClass, code, message, properties) {
  const error = Object.assign(new errorClass(message), { code }, properties);
  return Object.defineProperty(error, "toString", { value: formatError, writable: true, configurable: true });
}

/** @this {Error & { code: string }} */
function formatError() {
  return `${this.name} [${this.code}]: ${this.message}`;
}

/** @param {any} value */
function describeValue(value) {
  if (value === null || value === undefined) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object") {
    return value.constructor?.name ? `an instance of ${value.constructor.name}` : inspect(value, { depth: -1 });
  }
  const isTooLong = typeof value === "string" && value.length > MAX_QUOTED_LENGTH;
  return `type ${typeof value} (${inspect(isTooLong ? `${value.slice(0, MAX_QUOTED_LENGTH - 3)}...` : value)})`;
}

/** @param {string[]} items */
function formatAlternatives(items) {
  return items.length < 3 ? items.join(" or ") : `${items.slice(0, -1).join(", ")}, or ${items.at(-1)}`;
}

/** @param {string} name */
const describeKind = (name) => name.includes(".") ? "property" : "argument";

/**
 * @param {string} name
 * @param {string} expected The names of types and classes, separated by spaces.
 * @param {unknown} value
 */
export function createTypeError(name, expected, value) {
  const types = expected.split(" ").filter((type) => PRIMITIVE_TYPES.includes(type));
  const classes = expected.split(" ").filter((type) => !PRIMITIVE_TYPES.includes(type));
  const requirements = [];
  if (types.length > 0) requirements.push(`${types.length > 1 ? "one " : ""}of type ${formatAlternatives(types)}`);
  if (classes.length > 0) requirements.push(`an instance of ${formatAlternatives(classes)}`);
  const subject = `The "${name}" ${describeKind(name)}`;
  const message = `${subject} must be ${requirements.join(" or ")}. Received ${describeValue(value)}`;
  return createError(TypeError, "ERR_INVALID_ARG_TYPE", message);
}

/** @type {(name: string, value: unknown, reason?: string) => any} */
export function createValueError(name, value, reason = "is invalid") {
  const message = `The ${describeKind(name)} '${name}' ${reason}. Received ${inspect(value)}`;
  return createError(TypeError, "ERR_INVALID_ARG_VALUE", message);
}

/** @type {(name: string, range: string, value: unknown) => any} */
export function createRangeError(name, range, value) {
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${inspect(value)}`;
  return createError(RangeError, "ERR_OUT_OF_RANGE", message);
}

/** @param {unknown} [cause] */
export function createAbortError(cause) {
  const error = new Error("The operation was aborted", cause === undefined ? undefined : { cause });
  return Object.assign(error, { code: "ABORT_ERR", name: "AbortError" });
}

/** @type {(value: any, name: string, type: string) => any} */
export function validateType(value, name, type) {
  const actualType = value === null || Array.isArray(value) ? undefined : typeof value;
  if (actualType !== type) throw createTypeError(name, type, value);
  return value;
}

/** @type {(value: any, name: string, min?: number, max?: number) => number} */
export function validateInteger(value, name, min = 0, max = Number.MAX_SAFE_INTEGER) {
  if (!Number.isInteger(validateType(value, name, "number"))) throw createRangeError(name, "an integer", value);
  if (value < min || value > max) throw createRangeError(name, `>= ${min} && <= ${max}`, value);
  return value;
}

/** @type {(signal: any, name?: string) => void} */
export function validateSignal(signal, name = "options.signal") {
  if (signal !== undefined && !(Object(signal) === signal && "aborted" in signal)) {
    throw createTypeError(name, "AbortSignal", signal);
  }
}
