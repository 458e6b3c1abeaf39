// The methods of Buffer that handle text and ranges of bytes.

import { createError, createRangeError, createTypeError, createValueError, validateInteger } from "../errors.js";
import { compareBytes, toByteView, validateBytes } from "./bytes.js";
import { CODECS, decodeText, encodeText, normalizeEncoding } from "./encodings.js";

export const bufferSettings = { maxInspectedBytes: 50 };

/** @type {(value: unknown, max: number) => number} */
const clampIndex = (value, max) => Math.min(Math.max(Math.trunc(Number(value)) || 0, 0), max);

/** @type {(buffer: Uint8Array, start: number, end: number) => Uint8Array} */
const viewRange = (buffer, start, end) => toByteView(buffer, "buffer").subarray(start, end);

/** @type {(buffer: Uint8Array, value: any, offset: any, encoding: any, step: 1 | -1) => number} */
function findBytes(buffer, value, offset, encoding, step) {
  if (typeof offset === "string") return findBytes(buffer, value, undefined, offset, step);
  if (typeof value !== "number" && typeof value !== "string" && !(value instanceof Uint8Array)) {
    throw createTypeError("value", "number string Buffer Uint8Array", value);
  }
  const needle = typeof value === "number" ? Uint8Array.of(value) : toByteView(value, "value", encoding);
  const haystack = toByteView(buffer, "buffer");
  let index = Math.trunc(Number(offset));
  if (Number.isNaN(index)) index = step > 0 ? 0 : haystack.length;
  else if (index < 0) index += haystack.length;
  if (needle.length === 0) return clampIndex(index, haystack.length);
  const lastIndex = haystack.length - needle.length;
  const alignment = typeof value !== "number" && normalizeEncoding(encoding) === "utf16le" ? 2 : 1;
  for (index = step > 0 ? Math.max(index, 0) : Math.min(index, lastIndex); index >= 0; index += step) {
    index = step > 0 ? haystack.indexOf(needle[0], index) : haystack.lastIndexOf(needle[0], index);
    if (index < 0 || index > lastIndex) break;
    if (index % alignment === 0 && needle.every((byte, position) => haystack[index + position] === byte)) return index;
  }
  return -1;
}

/** @type {(buffer: Uint8Array, wordBytes: number) => Uint8Array} */
function swapBytes(buffer, wordBytes) {
  if (buffer.length % wordBytes !== 0) {
    throw createError(RangeError, "ERR_INVALID_BUFFER_SIZE", `Buffer size must be a multiple of ${8 * wordBytes}-bits`);
  }
  for (let start = 0; start < buffer.length; start += wordBytes) viewRange(buffer, start, start + wordBytes).reverse();
  return buffer;
}

/**
 * Writes as many whole characters as fit, and returns the number of bytes.
 * @type {(target: Uint8Array, text: string, encoding: string) => number}
 */
function writeText(target, text, encoding) {
  const bytes = encodeText(text, encoding);
  let length = Math.min(bytes.length, target.length);
  if (encoding === "utf16le") length &= ~1;
  while (encoding === "utf8" && (bytes[length] & 0xc0) === 0x80) length--;
  target.set(bytes.subarray(0, length));
  return length;
}

/** @type {(this: Uint8Array, encoding?: unknown, start?: unknown, end?: unknown) => string} */
function decodeRange(encoding, start = 0, end = Infinity) {
  const range = viewRange(this, clampIndex(start, this.length), clampIndex(end, this.length));
  return range.length === 0 ? "" : decodeText(range, encoding === undefined ? "utf8" : String(encoding));
}

/** @type {import("../properties.js").Methods} */
export const RANGE_METHODS = {
  toString: decodeRange,
  toLocaleString: decodeRange,
  toJSON() {
    return { type: "Buffer", data: Array.from(this) };
  },
  inspect() {
    const shownBytes = viewRange(this, 0, bufferSettings.maxInspectedBytes);
    const omittedCount = this.length - shownBytes.length;
    const suffix = omittedCount > 0 ? ` ... ${omittedCount} more byte${omittedCount > 1 ? "s" : ""}` : "";
    return `<Buffer ${shownBytes.toHex().replace(/..(?=.)/g, "$& ")}${suffix}>`;
  },
  equals(other) {
    return validateBytes(other, "otherBuffer").length === this.length && compareBytes(this, other) === 0;
  },
  compare(target, targetStart = 0, targetEnd = target?.length, sourceStart = 0, sourceEnd) {
    if (sourceEnd === undefined) sourceEnd = this.length;
    validateBytes(target, "target");
    validateInteger(targetStart, "targetStart");
    validateInteger(targetEnd, "targetEnd", 0, target.length);
    validateInteger(sourceStart, "sourceStart");
    validateInteger(sourceEnd, "sourceEnd", 0, this.length);
    return compareBytes(viewRange(this, sourceStart, sourceEnd), viewRange(target, targetStart, targetEnd));
  },
  copy(target, targetStart = 0, sourceStart = 0, sourceEnd = Infinity) {
    if (!ArrayBuffer.isView(target)) throw createTypeError("target", "Buffer Uint8Array", target);
    if (targetStart < 0) throw createRangeError("targetStart", ">= 0", targetStart);
    if (sourceStart < 0 || sourceStart > this.length) {
      throw createRangeError("sourceStart", `>= 0 && <= ${this.length}`, sourceStart);
    }
    if (sourceEnd < 0) throw createRangeError("sourceEnd", ">= 0", sourceEnd);
    const destination = toByteView(target, "target").subarray(targetStart);
    const source = viewRange(this, sourceStart, sourceEnd).subarray(0, destination.length);
    destination.set(source);
    return source.length;
  },
  fill(value, offset = 0, end, encoding) {
    if (end === undefined) end = this.length;
    if (typeof value === "string" && typeof offset === "string") return this.fill(value, 0, this.length, offset);
    if (typeof value === "string" && typeof end === "string") return this.fill(value, offset, this.length, end);
    const target = viewRange(this, validateInteger(offset, "offset"), validateInteger(end, "end", 0, this.length));
    if (value === "" || (typeof value !== "string" && !ArrayBuffer.isView(value))) {
      target.fill(value);
      return this;
    }
    const pattern = toByteView(value, "value", encoding);
    if (pattern.length === 0 && target.length > 0) throw createValueError("value", value);
    target.set(pattern.subarray(0, target.length));
    for (let filled = pattern.length; filled < target.length; filled *= 2) target.copyWithin(filled, 0, filled);
    return this;
  },
  write(text, offset = 0, length, encoding) {
    if (length === undefined) length = this.length;
    if (typeof text !== "string") throw createError(TypeError, "ERR_INVALID_ARG_TYPE", "argument must be a string");
    if (typeof offset === "string") return this.write(text, 0, this.length, offset);
    if (typeof length === "string") return this.write(text, offset, this.length, length);
    validateInteger(offset, "offset", 0, this.length);
    validateInteger(length, "length", 0, this.length);
    return writeText(viewRange(this, offset, offset + length), text, normalizeEncoding(encoding));
  },
  indexOf(value, offset, encoding) {
    return findBytes(this, value, offset, encoding, 1);
  },
  lastIndexOf(value, offset, encoding) {
    return findBytes(this, value, offset, encoding, -1);
  },
  includes(value, offset, encoding) {
    return findBytes(this, value, offset, encoding, 1) >= 0;
  },
  slice(start, end) {
    return this.subarray(start, end);
  },
};

RANGE_METHODS[Symbol.for("nodejs.util.inspect.custom")] = RANGE_METHODS.inspect;
for (const wordBytes of [2, 4, 8]) {
  RANGE_METHODS[`swap${8 * wordBytes}`] = function () {
    return swapBytes(this, wordBytes);
  };
}
for (const encoding of Object.keys(CODECS)) {
  const prefix = encoding === "utf16le" ? "ucs2" : encoding;
  RANGE_METHODS[`${prefix}Slice`] = function (start, end) {
    return decodeText(viewRange(this, start, end), encoding);
  };
  RANGE_METHODS[`${prefix}Write`] = function (text, offset = 0, length = Infinity) {
    return writeText(viewRange(this, offset, offset + length), text, encoding);
  };
}
