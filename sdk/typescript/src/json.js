// Converts JavaScript values to and from JSON text. Values that differ never get the same encoding in a check.

import runtime from "tapgate:javascript/runtime";
import { describeType, isThenable } from "./conversions.js";
import { hasPrivateState } from "./private-state.js";

const MAX_DEPTH = 100;
const stringify = JSON.stringify;

/**
 * Parses JSON text. An integer that a number cannot represent exactly becomes a bigint.
 * @param {string} source
 * @returns {any}
 */
export function parseJson(source) {
  // The host scans for long numbers, because a regular expression in the engine is as slow as the reviver.
  return runtime.hasLongNumber(source) ? JSON.parse(source, reviveLargeInteger) : JSON.parse(source);
}

/**
 * @param {string} _key
 * @param {unknown} value
 * @param {{ source: string }} [literal]
 */
function reviveLargeInteger(_key, value, literal) {
  const isRounded = typeof value === "number" && !Number.isSafeInteger(value);
  return isRounded && literal && /^-?\d+$/.test(literal.source) ? BigInt(literal.source) : value;
}

/**
 * Encodes a value to send, as JSON.stringify does.
 * @param {unknown} value
 */
export function stringifyJson(value) {
  return stringify(value) ?? "null";
}

/**
 * Encodes an operand of a check. A value that JSON cannot represent becomes
 * an object such as `{"<Date>": "2020-…"}`.
 * @param {unknown} value
 */
export function encodeOperand(value) {
  return encodeValue(value, 0, encodeTagged);
}

/** Whether the source of the current check spells `undefined` in its expected value. */
let isUndefinedAllowed = false;

/**
 * The compiler wraps such an expected value in a call of this function.
 * @param {unknown} value
 */
export function allowUndefined(value) {
  isUndefinedAllowed = true;
  return value;
}

/** Whether both operands of the current check are lookups that give null on a miss. */
let isNullRejected = false;

/**
 * The compiler wraps the second of two such lookups in a call of this function.
 * @param {unknown} value
 */
export function rejectNull(value) {
  isNullRejected = value === null;
  return value;
}

/**
 * Encodes the expected value of a check that passes on equality. It rejects what would equal a wrong value:
 * the `undefined` of a misspelt property, and an instance whose state is not all visible.
 * @param {unknown} value
 */
export function encodeExpected(value) {
  try {
    if (isNullRejected && value === null) {
      throw new TypeError(
        "the lookup of the expected value returned null; is the header or key missing or misspelt?\n" +
          "to expect that both are absent, compare each side with null",
      );
    }
    return encodeValue(value, 0, encodeTaggedExpected);
  } finally {
    isNullRejected = false;
    isUndefinedAllowed = false;
  }
}

/** @type {typeof encodeTagged} */
function encodeTaggedExpected(tag, json) {
  if (tag === "undefined" && !isUndefinedAllowed) {
    throw new TypeError(
      "the expected value is or contains undefined; is an argument missing or a property misspelt?\n" +
        "to expect undefined, write it literally, as in check.equal(value, undefined), or use ok(value === undefined)",
    );
  }
  return encodeTagged(tag, json);
}

/**
 * Encodes the value that `lacks` searches for. It rejects `undefined`, since a misspelt property would never be found.
 * @param {unknown} value
 */
export function encodeUnexpected(value) {
  return encodeValue(value, 0, (tag, json) => {
    if (tag === "undefined") throw new TypeError("the unexpected value contains undefined; is a property misspelt?");
    return encodeTagged(tag, json);
  });
}

/**
 * Encodes a document to query or validate. It rejects non-JSON values, whose tagged form would look like real data.
 * @param {unknown} value
 */
export function encodeDocument(value) {
  return encodeValue(value, 0, (tag) => {
    throw new TypeError(`the document is not JSON: it contains ${tag === "undefined" ? tag : `a ${tag}`}`);
  });
}

/**
 * @param {string} tag
 * @param {string} json
 */
function encodeTagged(tag, json) {
  return `{${stringify(`<${tag}>`)}:${json}}`;
}

/**
 * @param {any} value
 * @param {number} depth
 * @param {typeof encodeTagged} encodeNonJson
 * @returns {string}
 */
function encodeValue(value, depth, encodeNonJson) {
  switch (typeof value) {
    case "string":
      return stringify(value);
    case "number":
      // NaN is invalid JSON and fails the check. Otherwise two calculations that both produced NaN would be equal.
      return Math.abs(value) === Infinity ? encodeNonJson("non-finite number", `"${value}"`) : String(value);
    case "boolean":
    case "bigint":
      return String(value);
    case "undefined":
      return encodeNonJson("undefined", "true");
    case "object":
      return value === null ? "null" : encodeObject(value, depth + 1, encodeNonJson);
    default:
      throw new TypeError(`${describeType(value)} cannot be compared`);
  }
}

/**
 * @param {any} value
 * @param {number} depth
 * @param {typeof encodeTagged} encodeNonJson
 */
function encodeObject(value, depth, encodeNonJson) {
  if (depth > MAX_DEPTH) throw new TypeError(`the value is circular, or nests more than ${MAX_DEPTH} deep`);
  if (Array.isArray(value)) {
    const items = [];
    for (let index = 0; index < value.length; index++) items.push(encodeValue(value[index], depth, encodeNonJson));
    return `[${items.join()}]`;
  }
  if (isThenable(value)) throw new TypeError(`${describeType(value)} cannot be compared`);
  const prototype = Object.getPrototypeOf(value);
  const instanceJson = prototype === Object.prototype || prototype === null
    ? undefined
    : encodeInstance(value, depth, encodeNonJson);
  if (instanceJson) return instanceJson;
  const fields = Object.keys(value);
  for (let index = 0; index < fields.length; index++) {
    fields[index] = stringify(fields[index]) + ":" + encodeValue(value[fields[index]], depth, encodeNonJson);
  }
  return `{${fields.join()}}`;
}

/**
 * Returns undefined for an instance that is compared by its properties.
 * @param {any} value
 * @param {number} depth
 * @param {typeof encodeTagged} encodeNonJson
 */
function encodeInstance(value, depth, encodeNonJson) {
  const encodeItem = (/** @type {unknown} */ item) => encodeValue(item, depth, encodeNonJson);
  const encodeUnordered = () => `[${Array.from(value, encodeItem).sort().join()}]`;
  const className = value.constructor?.name ?? "object";
  if (value instanceof Map || value instanceof Set || value instanceof Headers) {
    return encodeNonJson(className, encodeUnordered());
  }
  if (value instanceof ArrayBuffer) return encodeNonJson("byte array", `"${new Uint8Array(value).toHex()}"`);
  if (value instanceof Uint8Array) return encodeNonJson("byte array", `"${value.toHex()}"`);
  if (ArrayBuffer.isView(value) && Symbol.iterator in value) {
    return encodeNonJson(className, encodeItem([.../** @type {any} */ (value)]));
  }
  if (value instanceof RegExp || value instanceof URLSearchParams) {
    return encodeNonJson(className, stringify(String(value)));
  }
  if (value instanceof Date && Number.isNaN(value.getTime())) throw new TypeError("an invalid Date cannot be compared");
  const isError = value instanceof Error;
  if (!isError && typeof value.toJSON === "function") return encodeNonJson(className, encodeItem(value.toJSON()));
  // Without its private state, it would equal instances that differ from it.
  if (
    (!isError && Object.keys(value).length === 0) || (encodeNonJson === encodeTaggedExpected && hasPrivateState(value))
  ) {
    throw new TypeError(
      `a ${className} cannot be compared: it has private state; compare its properties, or add toJSON()`,
    );
  }
  if (!isError) return;
  const cause = value.cause === undefined ? {} : { cause: value.cause };
  return encodeNonJson(className, encodeItem({ ...value, ...cause, message: value.message }));
}
