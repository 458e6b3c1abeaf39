// The random functions of node:crypto. They draw from the case's random source.

import { crypto, generateRandomBytes } from "../../globals/random.js";
import { isBinary, toByteView } from "../buffer/bytes.js";
import { toBuffer } from "../buffer/index.js";
import { toCallbackFunction } from "../callbacks.js";
import { createRangeError, createTypeError, validateInteger, validateType } from "../errors.js";

const INTEGER_BYTES = 6;
const INTEGER_RANGE = 256 ** INTEGER_BYTES;

/** @param {unknown} size */
function generateBuffer(size) {
  return toBuffer(
    generateRandomBytes(validateInteger(Math.trunc(validateType(size, "size", "number")), "size", 0, 2 ** 31 - 1)),
  );
}

/** @type {(target: any, offset?: number, size?: number) => unknown} */
function fillRandomly(target, offset = 0, size = undefined) {
  const elementBytes = target?.BYTES_PER_ELEMENT ?? 1;
  if (!isBinary(target)) throw createTypeError("buf", "ArrayBuffer ArrayBufferView", target);
  const bytes = toByteView(target, "buf");
  const start = validateInteger(offset, "offset", 0, bytes.length / elementBytes) * elementBytes;
  const maxSize = (bytes.length - start) / elementBytes;
  bytes.set(generateRandomBytes(validateInteger(size ?? maxSize, "size", 0, maxSize) * elementBytes), start);
  return target;
}

/** @type {(...bounds: number[]) => number} */
function generateInteger(...bounds) {
  const [min, max] = bounds[1] === undefined ? [0, bounds[0]] : bounds;
  if (!Number.isSafeInteger(min)) throw createTypeError("min", "number", min);
  if (!Number.isSafeInteger(max)) throw createTypeError("max", "number", max);
  if (max <= min) throw createRangeError("max", `greater than the value of "min" (${min})`, max);
  const range = max - min;
  if (range >= INTEGER_RANGE) throw createRangeError("max - min", `<= ${INTEGER_RANGE - 1}`, range);
  const value = generateBuffer(INTEGER_BYTES).readUIntBE(0, INTEGER_BYTES);
  // Rejecting the incomplete last interval keeps the distribution uniform.
  return value < INTEGER_RANGE - INTEGER_RANGE % range ? min + value % range : generateInteger(min, max);
}

/** @type {(action: (...args: any[]) => unknown) => (...args: any[]) => unknown} */
const acceptCallback = (action) => (...args) =>
  typeof args.at(-1) === "function" ? toCallbackFunction(action)(...args) : action(...args);

/** @type {import("../properties.js").Methods} */
export const RANDOM_FUNCTIONS = {
  randomBytes: acceptCallback(generateBuffer),
  randomInt: acceptCallback(generateInteger),
  randomFillSync: fillRandomly,
  randomFill: toCallbackFunction(fillRandomly),
  randomUUID: crypto.randomUUID,
  randomUUIDv7() {
    const timestamp = Date.now().toString(16).padStart(12, "0");
    return `${timestamp.slice(0, 8)}-${timestamp.slice(8)}-7${crypto.randomUUID().slice(15)}`;
  },
  getRandomValues: crypto.getRandomValues,
};
