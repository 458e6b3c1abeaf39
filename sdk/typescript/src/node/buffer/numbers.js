// The methods of Buffer that read and write numbers.

import { createError, createRangeError, validateType } from "../errors.js";

const MAX_INTEGER_BYTES = 6;

/** @type {(value: any, name: string, min: number, max: number) => void} */
function validateBounds(value, name, min, max) {
  if (Math.floor(validateType(value, name, "number")) !== value) throw createRangeError(name, "an integer", value);
  if (max < 0) {
    throw createError(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", "Attempt to access memory outside buffer bounds");
  }
  if (value < min || value > max) throw createRangeError(name, `>= ${min} and <= ${max}`, value);
}

/** @type {(buffer: Uint8Array, offset: number, byteLength: number) => any} */
function createView(buffer, offset, byteLength) {
  validateBounds(offset, "offset", 0, buffer.length - byteLength);
  return new DataView(buffer.buffer, buffer.byteOffset + offset, byteLength);
}

/** @type {(value: number | bigint, byteLength: number, isSigned: boolean) => void} */
function validateIntegerValue(value, byteLength, isSigned) {
  const limit = 1n << BigInt(8 * byteLength - Number(isSigned));
  const min = isSigned ? -limit : 0n;
  // The engine compares a negative fraction with a bigint incorrectly.
  const isOutside = typeof value === "bigint"
    ? value < min || value >= limit
    : value < Number(min) || value > Number(limit) - 1;
  if (isOutside) throw createRangeError("value", `>= ${min} and <= ${limit - 1n}`, value);
}

/** @type {import("../properties.js").Methods} */
export const NUMBER_METHODS = {};

/** @type {(name: string, viewType: string, byteLength: number, isLittleEndian: boolean) => void} */
function defineFixedMethods(name, viewType, byteLength, isLittleEndian) {
  const getterName = `get${viewType}`;
  const setterName = `set${viewType}`;
  const isInteger = !viewType.startsWith("Float");
  NUMBER_METHODS[`read${name}`] = function (offset = 0) {
    return createView(this, offset, byteLength)[getterName](0, isLittleEndian);
  };
  NUMBER_METHODS[`write${name}`] = function (value, offset = 0) {
    const number = viewType.startsWith("Big") ? value : Number(value);
    if (isInteger) validateIntegerValue(number, byteLength, !viewType.includes("Uint"));
    createView(this, offset, byteLength)[setterName](0, number, isLittleEndian);
    return offset + byteLength;
  };
}

/** @type {(name: string, isSigned: boolean, isLittleEndian: boolean) => void} */
function defineVariableMethods(name, isSigned, isLittleEndian) {
  /** @type {(rank: number, byteLength: number) => number} */
  const getByteIndex = (rank, byteLength) => isLittleEndian ? rank : byteLength - 1 - rank;
  NUMBER_METHODS[`read${name}`] = function (offset, byteLength) {
    validateBounds(byteLength, "byteLength", 1, MAX_INTEGER_BYTES);
    const view = createView(this, offset, byteLength);
    let value = 0;
    for (let rank = 0; rank < byteLength; rank++) value += view.getUint8(getByteIndex(rank, byteLength)) * 256 ** rank;
    return isSigned && value >= 256 ** byteLength / 2 ? value - 256 ** byteLength : value;
  };
  NUMBER_METHODS[`write${name}`] = function (value, offset, byteLength) {
    validateBounds(byteLength, "byteLength", 1, MAX_INTEGER_BYTES);
    validateIntegerValue(Number(value), byteLength, isSigned);
    const view = createView(this, offset, byteLength);
    for (let rank = 0; rank < byteLength; rank++) {
      view.setUint8(getByteIndex(rank, byteLength), Math.floor(Math.trunc(value) / 256 ** rank));
    }
    return offset + byteLength;
  };
}

defineFixedMethods("Int8", "Int8", 1, false);
defineFixedMethods("UInt8", "Uint8", 1, false);
for (const suffix of ["LE", "BE"]) {
  const isLittleEndian = suffix === "LE";
  for (const name of ["Int16", "UInt16", "Int32", "UInt32", "BigInt64", "BigUInt64"]) {
    defineFixedMethods(name + suffix, name.replace("UInt", "Uint"), Number(name.slice(-2)) / 8, isLittleEndian);
  }
  defineFixedMethods(`Float${suffix}`, "Float32", 4, isLittleEndian);
  defineFixedMethods(`Double${suffix}`, "Float64", 8, isLittleEndian);
  defineVariableMethods(`Int${suffix}`, true, isLittleEndian);
  defineVariableMethods(`UInt${suffix}`, false, isLittleEndian);
}
for (const [name, method] of Object.entries(NUMBER_METHODS)) NUMBER_METHODS[name.replace("UInt", "Uint")] = method;
