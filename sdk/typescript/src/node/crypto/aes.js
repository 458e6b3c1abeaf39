// The modes of AES that are assembled from the host's ECB, CBC, CTR and GHASH.

import { concatenateBytes } from "../../globals/bytes.js";
import { NO_BYTES } from "../buffer/bytes.js";
import { isEqualInConstantTime } from "./algorithms.js";
import { callPrimitive } from "./host.js";

export const BLOCK_BYTES = 16;
const GCM_NONCE_BYTES = 12;
const GCM_COUNTER_BITS = 32;
const SEMIBLOCK_BYTES = 8;
const KEY_WRAP_ROUNDS = 6;
export const DEFAULT_KEY_WRAP_IV = new Uint8Array(SEMIBLOCK_BYTES).fill(0xa6);

/** @type {(mode: "ecb" | "cbc" | "ctr", isEncryption: boolean, key: Uint8Array, iv: Uint8Array, data: Uint8Array) => Uint8Array} */
export function applyAes(mode, isEncryption, key, iv, data) {
  return callPrimitive((host) => host.applyAes(mode, isEncryption, key, iv, data));
}

/** @param {Uint8Array} data */
export function addPadding(data) {
  const length = BLOCK_BYTES - data.length % BLOCK_BYTES;
  return concatenateBytes([data, new Uint8Array(length).fill(length)]);
}

/**
 * Returns undefined if the PKCS#7 padding is invalid.
 * @param {Uint8Array} data
 */
export function removePadding(data) {
  const length = data.at(-1) ?? 0;
  const isValid = length > 0 && length <= BLOCK_BYTES && data.subarray(-length).every((byte) => byte === length);
  return isValid ? data.slice(0, -length) : undefined;
}

/**
 * Applies the CTR key stream from its byte `offset`. Only the low `counterBits` bits of `counterBlock` are incremented.
 * @type {(key: Uint8Array, counterBlock: Uint8Array, counterBits: number, data: Uint8Array, offset?: number) => Uint8Array}
 */
export function applyKeyStream(key, counterBlock, counterBits, data, offset = 0) {
  const period = 1n << BigInt(counterBits);
  const initialValue = BigInt(`0x${counterBlock.toHex()}`);
  const counter = (initialValue + BigInt(Math.floor(offset / BLOCK_BYTES))) % period;
  const input = concatenateBytes([new Uint8Array(offset % BLOCK_BYTES), data]);
  const wrapOffset = Math.min(Number(period - counter) * BLOCK_BYTES, input.length);
  /** @type {(start: bigint, bytes: Uint8Array) => Uint8Array} */
  const applyFrom = (start, bytes) => {
    const digits = (initialValue - initialValue % period + start).toString(16).padStart(2 * BLOCK_BYTES, "0");
    return applyAes("ctr", true, key, Uint8Array.fromHex(digits), bytes);
  };
  const output = [applyFrom(counter, input.subarray(0, wrapOffset)), applyFrom(0n, input.subarray(wrapOffset))];
  return concatenateBytes(output).slice(offset % BLOCK_BYTES);
}

/**
 * GCM with an IV of any length, as NIST SP 800-38D defines it.
 * @type {(key: Uint8Array, iv: Uint8Array) => {
 *   applyKeyStream: (data: Uint8Array, offset?: number) => Uint8Array,
 *   computeTag: (additionalData: Uint8Array, ciphertext: Uint8Array) => Uint8Array,
 * }}
 */
export function createGcm(key, iv) {
  /** @type {(additionalData: Uint8Array, ciphertext: Uint8Array) => Uint8Array} */
  const computeHash = (additionalData, ciphertext) =>
    callPrimitive((host) => host.computeGhash(key, additionalData, ciphertext));
  const firstBlock = iv.length === GCM_NONCE_BYTES ? concatenateBytes([iv, [0, 0, 0, 1]]) : computeHash(NO_BYTES, iv);
  return {
    applyKeyStream: (data, offset = 0) => applyKeyStream(key, firstBlock, GCM_COUNTER_BITS, data, BLOCK_BYTES + offset),
    computeTag: (additionalData, ciphertext) =>
      applyKeyStream(key, firstBlock, GCM_COUNTER_BITS, computeHash(additionalData, ciphertext)),
  };
}

/**
 * The key wrap algorithm of RFC 3394, or its inverse. It returns undefined for an invalid length or integrity check.
 * @type {(isWrapping: boolean, key: Uint8Array, iv: Uint8Array, data: Uint8Array) => Uint8Array | undefined}
 */
export function applyKeyWrap(isWrapping, key, iv, data) {
  const state = concatenateBytes(isWrapping ? [iv, data] : [data]);
  const semiblockCount = state.length / SEMIBLOCK_BYTES - 1;
  if (!Number.isInteger(semiblockCount) || semiblockCount < 2) return undefined;
  const register = state.subarray(0, SEMIBLOCK_BYTES);
  const view = new DataView(state.buffer);
  const mixStep = (/** @type {number} */ step) => view.setUint32(4, view.getUint32(4) ^ step);
  const stepCount = KEY_WRAP_ROUNDS * semiblockCount;
  for (let index = 0; index < stepCount; index++) {
    const step = isWrapping ? index + 1 : stepCount - index;
    const start = ((step - 1) % semiblockCount + 1) * SEMIBLOCK_BYTES;
    const semiblock = state.subarray(start, start + SEMIBLOCK_BYTES);
    if (!isWrapping) mixStep(step);
    const block = applyAes("ecb", isWrapping, key, NO_BYTES, concatenateBytes([register, semiblock]));
    register.set(block.subarray(0, SEMIBLOCK_BYTES));
    semiblock.set(block.subarray(SEMIBLOCK_BYTES));
    if (isWrapping) mixStep(step);
  }
  if (isWrapping) return state;
  return isEqualInConstantTime(register, iv) ? state.slice(SEMIBLOCK_BYTES) : undefined;
}
