// Buffer and node:buffer.

import runtime from "tapgate:javascript/runtime";
import { createError, createRangeError, createTypeError, validateInteger, validateType } from "../errors.js";
import { defineAccessors, exportGlobals } from "../properties.js";
import { defineUnsupported } from "../unsupported.js";
import { concatenateBytes } from "../../globals/bytes.js";
import { compareBytes, isArrayBuffer, isBinary, toByteView, validateBytes } from "./bytes.js";
import { decodeText, encodeText, findEncoding } from "./encodings.js";
import { bufferSettings, RANGE_METHODS } from "./methods.js";
import { NUMBER_METHODS } from "./numbers.js";

const MAX_LENGTH = Number.MAX_SAFE_INTEGER;
const MAX_STRING_LENGTH = 536_870_888;

/** It constructs the instances, since `Buffer` must be callable without `new`. */
class BufferInstance extends Uint8Array {}

/** @type {any} */
export const Buffer = function Buffer(/** @type {unknown} */ value, /** @type {unknown[]} */ ...options) {
  return typeof value === "number" ? STATIC_METHODS.alloc(value) : STATIC_METHODS.from(value, ...options);
};

/**
 * Returns a Buffer that shares the memory of `view`.
 * @type {(view: ArrayBufferView) => any}
 */
export function toBuffer(view) {
  return new BufferInstance(/** @type {ArrayBuffer} */ (view.buffer), view.byteOffset, view.byteLength);
}

/**
 * Returns text if `encoding` names an encoding, and otherwise a Buffer.
 * @type {(bytes: Uint8Array, encoding?: unknown) => any}
 */
export function formatBytes(bytes, encoding) {
  return findEncoding(encoding) ? decodeText(bytes, encoding) : toBuffer(bytes);
}

/** @param {any} size */
function allocateBuffer(size) {
  if (!(validateType(size, "size", "number") >= 0 && size <= MAX_LENGTH)) {
    throw createRangeError("size", `>= 0 && <= ${MAX_LENGTH}`, size);
  }
  return /** @type {any} */ (new BufferInstance(size));
}

/** @type {(arrayBuffer: ArrayBuffer, byteOffset: unknown, length: unknown) => Uint8Array} */
function viewArrayBuffer(arrayBuffer, byteOffset, length) {
  const offset = Number(byteOffset) || 0;
  const maxLength = arrayBuffer.byteLength - offset;
  const byteLength = length === undefined ? maxLength : Math.max(Number(length) || 0, 0);
  if (maxLength < 0 || byteLength > maxLength) {
    const name = maxLength < 0 ? "offset" : "length";
    throw createError(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", `"${name}" is outside of buffer bounds`);
  }
  return new BufferInstance(arrayBuffer, offset, byteLength);
}

/** @type {import("../properties.js").Methods} */
const STATIC_METHODS = {
  from(value, encodingOrOffset, length) {
    if (typeof value === "string") {
      return toBuffer(encodeText(value, typeof encodingOrOffset === "string" ? encodingOrOffset : undefined));
    }
    if (isArrayBuffer(value)) return viewArrayBuffer(value, encodingOrOffset, length);
    if (value instanceof Uint8Array) return new BufferInstance(value);
    if (typeof value === "object" && value !== null) {
      const unboxed = value.valueOf?.() ?? value;
      if (unboxed !== value && ["string", "object"].includes(typeof unboxed)) {
        return STATIC_METHODS.from(unboxed, encodingOrOffset, length);
      }
      if (typeof value.length === "number") return new BufferInstance(value);
      if (value.length !== undefined || isArrayBuffer(value.buffer)) return new BufferInstance(0);
      if (value.type === "Buffer" && Array.isArray(value.data)) return new BufferInstance(value.data);
      const primitive = value[Symbol.toPrimitive]?.("string");
      if (typeof primitive === "string") return STATIC_METHODS.from(primitive, encodingOrOffset);
    }
    const error = createTypeError("value", "string Buffer ArrayBuffer Array", value);
    error.message = error.message.replace('"value"', "first").replace("Array.", "Array or an Array-like Object.");
    throw error;
  },
  copyBytesFrom(view, offset = 0, length = undefined) {
    if (!ArrayBuffer.isView(view) || view instanceof DataView) throw createTypeError("view", "TypedArray", view);
    validateInteger(offset, "offset");
    const end = length === undefined ? undefined : offset + validateInteger(length, "length");
    return new BufferInstance(toByteView(/** @type {Uint8Array} */ (view).subarray(offset, end), "view"));
  },
  of: (...bytes) => new BufferInstance(bytes),
  alloc: (size, fill, encoding) => allocateBuffer(size).fill(fill ?? 0, 0, undefined, encoding),
  allocUnsafe: allocateBuffer,
  allocUnsafeSlow: allocateBuffer,
  isBuffer: (value) => value instanceof Buffer,
  isEncoding: (encoding) => typeof encoding === "string" && findEncoding(encoding) !== undefined,
  compare: (left, right) => compareBytes(validateBytes(left, "buf1"), validateBytes(right, "buf2")),
  concat(list, totalLength) {
    if (!Array.isArray(list)) throw createTypeError("list", "Array", list);
    if (totalLength !== undefined && list.length > 0) validateInteger(totalLength, "length");
    const bytes = concatenateBytes(list.map((chunk, index) => validateBytes(chunk, `list[${index}]`)));
    if (totalLength === undefined || list.length === 0) return toBuffer(bytes);
    const buffer = new BufferInstance(totalLength);
    buffer.set(bytes.subarray(0, totalLength));
    return buffer;
  },
  byteLength(value, encoding) {
    if (isBinary(value)) return value.byteLength;
    if (typeof value !== "string") throw createTypeError("string", "string Buffer ArrayBuffer", value);
    const name = findEncoding(encoding);
    if (name === "hex") return value.length >>> 1;
    return name?.startsWith("base64") ? value.replace(/==?$/, "").length * 3 >>> 2 : encodeText(value, name).length;
  },
};

Object.setPrototypeOf(Buffer, Uint8Array);
Object.assign(Buffer, STATIC_METHODS, { poolSize: 65_536, prototype: BufferInstance.prototype });
Object.defineProperty(Buffer, Symbol.species, { value: BufferInstance, configurable: true });
Object.assign(Buffer.prototype, { constructor: Buffer }, RANGE_METHODS, NUMBER_METHODS);
defineAccessors(Buffer.prototype, {
  get parent() {
    return this instanceof Buffer ? this.buffer : undefined;
  },
  get offset() {
    return this instanceof Buffer ? this.byteOffset : undefined;
  },
});

/** @param {unknown} input */
function toInputBytes(input) {
  if (!isBinary(input)) throw createTypeError("input", "ArrayBuffer Buffer TypedArray", input);
  return toByteView(input, "input");
}

export const bufferModule = {
  Buffer,
  isUtf8: (/** @type {unknown} */ input) => !runtime.decode("utf-8", toInputBytes(input), true)[1],
  isAscii: (/** @type {unknown} */ input) => toInputBytes(input).every((byte) => byte < 0x80),
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  constants: { MAX_LENGTH, MAX_STRING_LENGTH },
  get INSPECT_MAX_BYTES() {
    return bufferSettings.maxInspectedBytes;
  },
  set INSPECT_MAX_BYTES(byteCount) {
    bufferSettings.maxInspectedBytes = byteCount;
  },
};
exportGlobals(bufferModule, "atob btoa Blob File");
defineUnsupported(bufferModule, "buffer", "transcode resolveObjectURL");
