// Validates and converts arguments before they are passed to the host. The engine traps on an argument
// of the wrong type, whereas a TypeError thrown here has the scenario's source position.

import runtime from "tapgate:javascript/runtime";

/** @param {unknown} value */
export function describeType(value) {
  if (value === null || value === undefined) return String(value);
  if (isThenable(value)) return "a promise (is an `await` missing?)";
  if (Array.isArray(value)) return "an array";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

/**
 * @param {any} value
 * @returns {value is PromiseLike<any>}
 */
export function isThenable(value) {
  return typeof value?.then === "function";
}

/**
 * @param {unknown} value
 * @param {string} description
 */
export function toText(value, description) {
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value === "number" || typeof value === "bigint" || typeof value === "boolean" || value instanceof URL) {
    return String(value);
  }
  throw new TypeError(`${description} must be a string, not ${describeType(value)}`);
}

/**
 * @param {unknown} value
 * @param {string} description
 */
export function toOptionalText(value, description) {
  return value === undefined || value === null ? null : toText(value, description);
}

/**
 * Like `toText`, for a parameter that must not be a number or a boolean.
 * @param {unknown} value
 * @param {string} description
 */
export function requireString(value, description) {
  if (typeof value !== "string") throw new TypeError(`${description} must be a string, not ${describeType(value)}`);
  return value.toWellFormed();
}

/** The key under which a response, a locator or an outcome stores the error message for its use as a condition. */
export const NOT_A_CONDITION = Symbol();

/**
 * Makes reading a property name of other libraries throw. Its value `undefined` could otherwise pass a check.
 * @param {Function} constructor
 * @param {Record<string, string>} replacements
 */
export function rejectProperties(constructor, replacements) {
  for (const [name, replacement] of Object.entries(replacements)) {
    Object.defineProperty(constructor.prototype, name, {
      get() {
        throw new TypeError(`there is no \`${name}\` here; use \`${replacement}\``);
      },
    });
  }
}

/**
 * Converts the optional name of a check. The host generates a name in place of an empty one.
 * @param {unknown} name
 */
export function toCheckName(name) {
  return name === undefined ? "" : requireString(name, "the name of a check");
}

/**
 * @param {unknown} value
 * @param {string} description
 * @returns {Uint8Array}
 */
export function toBytes(value, description) {
  if (typeof value === "string") return runtime.encode(value.toWellFormed());
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  throw new TypeError(`${description} must be a string or bytes, not ${describeType(value)}`);
}

/**
 * @param {unknown} value
 * @param {string} description
 */
export function requireInteger(value, description, max = Number.MAX_SAFE_INTEGER) {
  if (typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= max) return value;
  throw new TypeError(
    `${description} must be a whole number from 0 to ${max}, not ${
      typeof value === "number" ? value : describeType(value)
    }`,
  );
}

/**
 * Converts a duration to the WIT's `u64`, which the engine represents as a BigInt.
 * @param {unknown} value
 */
export function toMilliseconds(value) {
  return BigInt(requireInteger(typeof value === "number" ? Math.ceil(value) : value, "a duration in milliseconds"));
}

/**
 * Converts a duration to the WIT's `option<u64>`.
 * @param {unknown} value
 */
export function toOptionalMilliseconds(value) {
  return value === undefined ? null : toMilliseconds(value);
}

/**
 * Returns the entries of an object, a Map or a list of pairs.
 * @param {any} source
 * @param {string} description
 * @returns {[string, any][]}
 */
export function getEntries(source, description) {
  if (source === undefined || source === null) return [];
  if (typeof source !== "object" || isThenable(source)) {
    throw new TypeError(`${description} must be an object, not ${describeType(source)}`);
  }
  return Symbol.iterator in source ? [...source] : Object.entries(source);
}

/**
 * Converts entries to pairs of strings. An array value produces one pair per item.
 * @param {unknown} source
 * @param {string} description
 * @returns {[string, string][]}
 */
export function toTextPairs(source, description) {
  /** @type {[string, string][]} */
  const pairs = [];
  for (const [name, values] of getEntries(source, description)) {
    for (const value of Array.isArray(values) ? values : [values]) {
      pairs.push([toText(name, `a name in ${description}`), toText(value, `\`${name}\` in ${description}`)]);
    }
  }
  return pairs;
}

/**
 * Throws unless `options` is undefined or an object with only `keys`. Ignoring a misspelt option would make
 * the scenario test something other than what its source states.
 * @param {unknown} options
 * @param {string[]} keys
 * @param {string} functionName
 */
export function validateOptions(options, keys, functionName) {
  if (options === undefined) return;
  if (typeof options !== "object" || options === null || isThenable(options)) {
    throw new TypeError(`the options of ${functionName} must be an object, not ${describeType(options)}`);
  }
  // The entries of a Map, a Headers or a URLSearchParams are not properties, so they would be ignored.
  if (Symbol.iterator in options) {
    throw new TypeError(
      `the options of ${functionName} must be an object with the keys ${keys.join(", ")}, not a collection`,
    );
  }
  for (const key in options) {
    if (!keys.includes(key)) {
      throw new TypeError(`${functionName} has no option \`${key}\`; use one of: ${keys.join(", ")}`);
    }
  }
}
