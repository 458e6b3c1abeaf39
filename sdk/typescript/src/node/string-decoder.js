// node:string_decoder.

import { concatenateBytes } from "../globals/bytes.js";
import { NO_BYTES, toByteView } from "./buffer/bytes.js";
import { decodeText, normalizeEncoding } from "./buffer/encodings.js";
import { createTypeError } from "./errors.js";

/**
 * Returns the number of trailing bytes that cannot be decoded until more arrive.
 * @type {(bytes: Uint8Array, encoding: string) => number}
 */
function countIncompleteBytes(bytes, encoding) {
  if (encoding.startsWith("base64")) return bytes.length % 3;
  if (encoding === "utf16le") {
    const oddCount = bytes.length % 2;
    return (bytes[bytes.length - oddCount - 1] & 0xfc) === 0xd8 ? oddCount + 2 : oddCount;
  }
  for (let count = 1; encoding === "utf8" && count <= Math.min(3, bytes.length); count++) {
    const sequenceLength = Math.clz32(~(bytes[bytes.length - count] << 24));
    if (sequenceLength !== 1) return sequenceLength > count && sequenceLength <= 4 ? count : 0;
  }
  return 0;
}

const PENDING_BYTES = Symbol("pendingBytes");

/** @type {any} */
export const StringDecoder = /** @this {any} */ function StringDecoder(/** @type {unknown} */ encoding) {
  this.encoding = normalizeEncoding(encoding);
  this[PENDING_BYTES] = NO_BYTES;
};

/** @type {import("./properties.js").Methods} */
const METHODS = {
  write(chunk) {
    if (typeof chunk === "string") return chunk;
    if (!ArrayBuffer.isView(chunk)) throw createTypeError("buf", "Buffer TypedArray DataView", chunk);
    const bytes = concatenateBytes([this[PENDING_BYTES], toByteView(chunk, "buf")]);
    const end = bytes.length - countIncompleteBytes(bytes, this.encoding);
    this[PENDING_BYTES] = bytes.slice(end);
    return decodeText(bytes.subarray(0, end), this.encoding);
  },
  end(chunk) {
    const text = (chunk === undefined ? "" : this.write(chunk)) + decodeText(this[PENDING_BYTES], this.encoding);
    this[PENDING_BYTES] = NO_BYTES;
    return text;
  },
};
Object.assign(StringDecoder.prototype, METHODS);
