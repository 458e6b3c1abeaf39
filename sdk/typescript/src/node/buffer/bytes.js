// Operations on plain byte arrays.

import { createTypeError } from "../errors.js";
import { encodeText } from "./encodings.js";

export const NO_BYTES = new Uint8Array(0);

/** @type {(value: unknown) => value is ArrayBuffer} */
export const isArrayBuffer = (value) => value instanceof ArrayBuffer || value instanceof SharedArrayBuffer;

/** @param {unknown} value */
export const isBinary = (value) => ArrayBuffer.isView(value) || isArrayBuffer(value);

/**
 * Returns the bytes of a string, or a view of binary data.
 * @type {(value: any, name: string, encoding?: unknown) => Uint8Array}
 */
export function toByteView(value, name, encoding) {
  if (typeof value === "string") return encodeText(value, encoding === "buffer" ? undefined : encoding);
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  if (isArrayBuffer(value)) return new Uint8Array(value);
  throw createTypeError(name, "string ArrayBuffer Buffer TypedArray DataView", value);
}

/** @type {(left: Uint8Array, right: Uint8Array) => number} */
export function compareBytes(left, right) {
  const sharedLength = Math.min(left.length, right.length);
  for (let index = 0; index < sharedLength; index++) {
    if (left[index] !== right[index]) return Math.sign(left[index] - right[index]);
  }
  return Math.sign(left.length - right.length);
}

/** @type {(value: any, name: string) => Uint8Array} */
export function validateBytes(value, name) {
  if (!(value instanceof Uint8Array)) throw createTypeError(name, "Buffer Uint8Array", value);
  return value;
}
