// The engine starts from a snapshot, so its built-in generator would produce the same sequence in every case.

import runtime from "tapgate:javascript/runtime";
import { requireInteger, toBytes } from "../conversions.js";

const MAX_BYTES = 65536;
const POOL_BYTES = 1024;

let pool = new Uint32Array(0);
let poolIndex = 0;

export function generateRandomNumber() {
  if (poolIndex === pool.length) {
    pool = new Uint32Array(runtime.random(POOL_BYTES).buffer);
    poolIndex = 0;
  }
  return ((pool[poolIndex++] >>> 11) * 2 ** 32 + pool[poolIndex++]) / 2 ** 53;
}

/** @param {number} length */
export function generateRandomBytes(length) {
  const bytes = new Uint8Array(length);
  for (let offset = 0; offset < length; offset += MAX_BYTES) {
    bytes.set(runtime.random(Math.min(MAX_BYTES, length - offset)), offset);
  }
  return bytes;
}

export const crypto = {
  /** @param {ArrayBufferView} array */
  getRandomValues(array) {
    const length = requireInteger(array?.byteLength, "the length of the array in bytes", MAX_BYTES);
    toBytes(array, "the array").set(runtime.random(length));
    return array;
  },

  randomUUID() {
    const id = runtime.random(16);
    id[6] = id[6] & 0x0f | 0x40;
    id[8] = id[8] & 0x3f | 0x80;
    return id.toHex().replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  },
};
