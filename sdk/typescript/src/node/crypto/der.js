// The subset of ASN.1 DER that keys and signatures use, and PEM.

import { concatenateBytes } from "../../globals/bytes.js";

export const TAGS = { integer: 2, bitString: 3, octetString: 4, null: 5, oid: 6, sequence: 0x30, explicit: 0xa0 };

/** @typedef {{ tag: number, contents: Uint8Array, encoding: Uint8Array }} Element */

/** @type {(tag: number, ...parts: ArrayLike<number>[]) => Uint8Array} */
export function encodeElement(tag, ...parts) {
  const contents = concatenateBytes(parts);
  const lengthBytes = [];
  for (let length = contents.length; length > 0; length >>>= 8) lengthBytes.unshift(length & 0xff);
  const header = contents.length < 0x80 ? [contents.length] : [0x80 | lengthBytes.length, ...lengthBytes];
  return concatenateBytes([[tag], header, contents]);
}

/** @param {Uint8Array[]} elements */
export const encodeSequence = (...elements) => encodeElement(TAGS.sequence, ...elements);

/** @param {string} digits */
export const encodeOid = (digits) => encodeElement(TAGS.oid, Uint8Array.fromHex(digits));

/** @param {Uint8Array} magnitude */
export function trimLeadingZeros(magnitude) {
  const start = magnitude.findIndex((byte) => byte !== 0);
  return start < 0 ? Uint8Array.of(0) : magnitude.subarray(start);
}

/** @type {(magnitude: Uint8Array, length: number) => Uint8Array} */
export function padInteger(magnitude, length) {
  const digits = trimLeadingZeros(magnitude);
  return concatenateBytes([new Uint8Array(length - digits.length), digits]);
}

/** @param {Uint8Array} magnitude An unsigned big-endian integer. */
export function encodeInteger(magnitude) {
  const digits = trimLeadingZeros(magnitude);
  return encodeElement(TAGS.integer, digits[0] & 0x80 ? [0] : [], digits);
}

/** @param {Uint8Array} bytes */
export function parseElements(bytes) {
  /** @type {Element[]} */
  const elements = [];
  for (let offset = 0; offset < bytes.length;) {
    const lengthByte = bytes[offset + 1];
    const start = offset + 2 + (lengthByte & 0x80 ? lengthByte & 0x7f : 0);
    const longLength = bytes.subarray(offset + 2, start).reduce((length, byte) => length * 256 + byte, 0);
    const end = start + (lengthByte & 0x80 ? longLength : lengthByte);
    if (!(end <= bytes.length)) throw new SyntaxError(`the DER element at offset ${offset} is truncated`);
    elements.push({ tag: bytes[offset], contents: bytes.subarray(start, end), encoding: bytes.subarray(offset, end) });
    offset = end;
  }
  return elements;
}

/** @type {(element: Element | undefined, tag: number) => Uint8Array} */
export function getContents(element, tag) {
  if (element?.tag !== tag) throw new SyntaxError(`expected the DER tag ${tag}, found ${element?.tag}`);
  return element.contents;
}

/** @param {Uint8Array} bytes */
export const parseSequence = (bytes) => parseElements(getContents(parseElements(bytes)[0], TAGS.sequence));

/** @type {(label: string, bytes: Uint8Array) => string} */
export function formatPem(label, bytes) {
  return `-----BEGIN ${label}-----\n${bytes.toBase64().replace(/.{1,64}/g, "$&\n")}-----END ${label}-----\n`;
}

/** @param {string} text */
export function listPemBlocks(text) {
  const blocks = text.matchAll(/-----BEGIN ([A-Z0-9 ]+)-----([^]*?)-----END \1-----/g);
  return Array.from(blocks, ([, label, body]) => ({ label, body }));
}
