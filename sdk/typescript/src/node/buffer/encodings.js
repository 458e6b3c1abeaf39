// The character encodings of Buffer.

import node from "tapgate:javascript/node";
import runtime from "tapgate:javascript/runtime";
import { callHost } from "../../failure.js";
import { createError } from "../errors.js";

/** The number of arguments that one call of `String.fromCharCode` receives. */
const CHUNK_LENGTH = 8192;

/** @param {Uint8Array | Uint16Array} codeUnits */
function decodeCodeUnits(codeUnits) {
  let text = "";
  for (let start = 0; start < codeUnits.length; start += CHUNK_LENGTH) {
    text += Reflect.apply(String.fromCharCode, undefined, codeUnits.subarray(start, start + CHUNK_LENGTH));
  }
  return text;
}

/** @type {<T extends Uint8Array | Uint16Array>(text: string, codeUnits: T) => T} */
function encodeCodeUnits(text, codeUnits) {
  for (let index = 0; index < text.length; index++) codeUnits[index] = text.charCodeAt(index);
  return codeUnits;
}

/**
 * Like Node.js, this skips invalid characters. It would therefore turn a secret's placeholder into a wrong key.
 * @param {string} text
 */
function parseBase64(text) {
  callHost(() => node.rejectEncodedPlaceholder(text.toWellFormed()));
  const digits = text.split("=", 1)[0].replace(/[^\w+/-]+/g, "").replaceAll("-", "+").replaceAll("_", "/");
  return Uint8Array.fromBase64(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
}

/** @param {string} text */
function parseHex(text) {
  const invalidIndex = text.search(/[^0-9a-f]/i);
  if (invalidIndex >= 0) callHost(() => node.rejectEncodedPlaceholder(text.toWellFormed()));
  return Uint8Array.fromHex(text.slice(0, (invalidIndex < 0 ? text.length : invalidIndex) & ~1));
}

/** @param {string} text */
const encodeLatin1 = (text) => encodeCodeUnits(text, new Uint8Array(text.length));

/** @type {Record<string, { encode: (text: string) => Uint8Array, decode: (bytes: Uint8Array) => string }>} */
export const CODECS = {
  utf8: {
    encode: (text) => runtime.encode(text.toWellFormed()),
    decode: (bytes) => runtime.decode("utf-8", bytes, true)[0],
  },
  utf16le: {
    encode: (text) => new Uint8Array(encodeCodeUnits(text, new Uint16Array(text.length)).buffer),
    decode: (bytes) => decodeCodeUnits(new Uint16Array(new Uint8Array(bytes).buffer, 0, bytes.length >>> 1)),
  },
  latin1: { encode: encodeLatin1, decode: decodeCodeUnits },
  ascii: { encode: encodeLatin1, decode: (bytes) => decodeCodeUnits(bytes.map((byte) => byte & 0x7f)) },
  hex: { encode: parseHex, decode: (bytes) => bytes.toHex() },
  base64: { encode: parseBase64, decode: (bytes) => bytes.toBase64() },
  base64url: { encode: parseBase64, decode: (bytes) => bytes.toBase64({ alphabet: "base64url", omitPadding: true }) },
};

const ALIASES = new Map([
  ["utf-8", "utf8"],
  ["ucs2", "utf16le"],
  ["ucs-2", "utf16le"],
  ["utf-16le", "utf16le"],
  ["binary", "latin1"],
]);

/**
 * Returns the key in `CODECS` of an encoding, or undefined if it is unknown.
 * @param {unknown} label
 */
export function findEncoding(label) {
  const name = String(label).toLowerCase();
  return Object.hasOwn(CODECS, name) ? name : ALIASES.get(name);
}

/** @param {unknown} label */
export function normalizeEncoding(label) {
  const name = label === undefined || label === null || label === "" ? "utf8" : findEncoding(label);
  if (!name) throw createError(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${label}`);
  return name;
}

/** @type {(text: string, encoding?: unknown) => Uint8Array} */
export const encodeText = (text, encoding) => CODECS[normalizeEncoding(encoding)].encode(text);

/** @type {(bytes: Uint8Array, encoding?: unknown) => string} */
export const decodeText = (bytes, encoding) => CODECS[normalizeEncoding(encoding)].decode(bytes);
