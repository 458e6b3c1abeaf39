// Conversions between byte arrays and text.

import runtime from "tapgate:javascript/runtime";

/** Bounds the number of arguments of one call. */
const CHUNK_LENGTH = 8192;

/** @param {ArrayLike<number>[]} chunks */
export function concatenateBytes(chunks) {
  const bytes = new Uint8Array(chunks.reduce((length, chunk) => length + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

/** @param {string} text */
export function encodeUtf8(text) {
  return runtime.encode(text.toWellFormed());
}

/**
 * Removes a byte-order mark, and replaces malformed sequences.
 * @param {Uint8Array} bytes
 */
export function decodeUtf8(bytes) {
  return runtime.decode("utf-8", bytes, false)[0];
}

/** @param {string} text Each character must be below U+0100. */
export function encodeLatin1(text) {
  return Uint8Array.from(text, (character) => character.charCodeAt(0));
}

/** @param {Uint8Array} bytes */
export function decodeLatin1(bytes) {
  let text = "";
  for (let offset = 0; offset < bytes.length; offset += CHUNK_LENGTH) {
    text += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(offset, offset + CHUNK_LENGTH));
  }
  return text;
}

/**
 * @param {unknown} value
 * @returns {value is ArrayBuffer | ArrayBufferView}
 */
export function isBufferSource(value) {
  return ArrayBuffer.isView(value) || value instanceof ArrayBuffer;
}
