// Generates, imports and exports the keys of Web Crypto.

import { generateRandomBytes } from "../../../globals/random.js";
import { createTypeError, createValueError, validateType } from "../../errors.js";
import { throwUnsupported } from "../../unsupported.js";
import { generateCurveKey, generateRsaKey, getPrivateJwk } from "../algorithms.js";
import { isSandboxError } from "../host.js";
import * as formats from "../key-formats.js";
import { CryptoKey, MATERIAL } from "./crypto-key.js";
import * as parameters from "./parameters.js";

const { createDomException, KEY_ALGORITHMS, PUBLIC_USAGES, requireParameter } = parameters;

/** @typedef {import("../algorithms.js").KeyMaterial} KeyMaterial */

const AES_KEY_BITS = [128, 192, 256];
const EC_CURVES = ["P-256", "P-384", "P-521"];
const KDF_NAMES = ["PBKDF2", "HKDF"];
/** The default length of an HMAC key is the block size of its hash. */
const HASH_BLOCK_BITS = new Map([["SHA-1", 512], ["SHA-256", 512], ["SHA-384", 1024], ["SHA-512", 1024]]);

/** @param {unknown} algorithm */
export function normalizeKeyAlgorithm(algorithm) {
  const normalized = parameters.normalizeAlgorithm(algorithm, Object.keys(KEY_ALGORITHMS));
  const { kty } = KEY_ALGORITHMS[normalized.name];
  if (kty === "RSA" || normalized.name === "HMAC") {
    normalized.hash = parameters.normalizeHash(requireParameter(normalized, "hash"));
  }
  if (kty === "EC" && !EC_CURVES.includes(requireParameter(normalized, "namedCurve"))) {
    throw createDomException("NotSupportedError", "Unrecognized namedCurve");
  }
  return normalized;
}

/** @type {(name: string, usages: Iterable<string>, type?: string) => string[]} */
function validateUsages(name, usages, type) {
  if (typeof usages !== "object" || !usages?.[Symbol.iterator]) throw createTypeError("keyUsages", "Array", usages);
  const allowedUsages = KEY_ALGORITHMS[name].usages
    .filter((usage) => !type || type === "secret" || PUBLIC_USAGES.includes(usage) === (type === "public"));
  const requestedUsages = [...usages];
  if (!requestedUsages.every((usage) => allowedUsages.includes(usage))) {
    throw createDomException("SyntaxError", `Unsupported key usage for ${name} key`);
  }
  return allowedUsages.filter((usage) => requestedUsages.includes(usage));
}

/** @type {(material: KeyMaterial, algorithm: any) => object} */
function describeKey({ bytes, jwk }, { name, hash, namedCurve, length }) {
  const { kty } = KEY_ALGORITHMS[name];
  if (kty !== (jwk?.kty ?? "oct") || (kty === "OKP" && jwk.crv !== name)) {
    throw createDomException("DataError", "Invalid key type");
  }
  if (kty === "RSA") {
    return { name, modulusLength: formats.countModulusBits(jwk), publicExponent: formats.parseField(jwk.e), hash };
  }
  if (kty === "EC" && jwk.crv !== namedCurve) throw createDomException("DataError", "Named curve mismatch");
  if (kty === "EC") return { name, namedCurve };
  if (kty === "OKP" || KDF_NAMES.includes(name)) return { name };
  const bitCount = 8 * bytes.length;
  if (name === "HMAC" && bitCount === 0) throw createDomException("DataError", "Zero-length key is not supported");
  const hasValidLength = name === "HMAC" ? (length ?? bitCount) === bitCount : AES_KEY_BITS.includes(bitCount);
  if (!hasValidLength) throw createDomException("DataError", "Invalid key length");
  return name === "HMAC" ? { name, hash, length: bitCount } : { name, length: bitCount };
}

/** @type {(material: KeyMaterial, algorithm: unknown, isExtractable: unknown, usages: Iterable<string>) => CryptoKey} */
export function importMaterial(material, algorithm, isExtractable, usages) {
  const normalized = normalizeKeyAlgorithm(algorithm);
  if (isExtractable && KDF_NAMES.includes(normalized.name)) {
    throw createDomException("SyntaxError", `${normalized.name} keys are not extractable`);
  }
  const key = new CryptoKey(material, {
    extractable: Boolean(isExtractable),
    usages: validateUsages(normalized.name, usages, material.type),
    algorithm: describeKey(material, normalized),
  });
  if (key.usages.length === 0 && key.type !== "public") {
    throw createDomException("SyntaxError", "Usages cannot be empty");
  }
  return key;
}

/**
 * Returns undefined for an algorithm that JWA has no name for, or whose keys serve several.
 * @param {any} algorithm
 */
function getJwaName({ name, hash, length }) {
  const hashBits = hash?.name.match(/^SHA-(\d+)$/)?.[1];
  if (name.startsWith("AES-")) return `A${length}${name.slice(4)}`;
  if (name === "RSA-OAEP") return hashBits === "1" ? name : hashBits && `${name}-${hashBits}`;
  if (name === "Ed25519") return name;
  return hashBits && `${name === "HMAC" ? "HS" : name === "RSA-PSS" ? "PS" : "RS"}${hashBits}`;
}

/** @type {(jwk: any, key: CryptoKey) => void} */
function validateJwkAttributes(jwk, key) {
  const expectedUse = KEY_ALGORITHMS[key.algorithm.name].usages.includes("sign") ? "sig" : "enc";
  if (key.usages.length > 0 && (jwk.use ?? expectedUse) !== expectedUse) {
    throw createDomException("DataError", 'Invalid JWK "use" Parameter');
  }
  if (jwk.key_ops && !key.usages.every((usage) => jwk.key_ops.includes(usage))) {
    throw createDomException("DataError", "Key operations and usage mismatch");
  }
  if (jwk.ext === false && key.extractable) {
    throw createDomException("DataError", 'JWK "ext" Parameter and extractable mismatch');
  }
  const { name, namedCurve } = key.algorithm;
  const expectedName = name === "ECDSA" ? `ES${namedCurve.slice(2).replace("521", "512")}` : getJwaName(key.algorithm);
  if (jwk.alg && expectedName && jwk.alg !== expectedName && !(jwk.alg === "EdDSA" && name === "Ed25519")) {
    throw createDomException("DataError", 'JWK "alg" does not match the requested algorithm');
  }
}

/** @param {string} format */
function normalizeFormat(format) {
  if (["raw", "raw-secret", "raw-public"].includes(format)) return "raw";
  if (["raw-seed", "raw-private"].includes(format)) throwUnsupported(`the key format ${format}`);
  if (!["jwk", "spki", "pkcs8"].includes(format)) throw createValueError("format", format);
  return format;
}

/** @type {(format: string, data: any, algorithm: any) => KeyMaterial} */
function parseMaterial(format, data, { name, namedCurve }) {
  const { kty } = KEY_ALGORITHMS[name];
  if (format === "jwk" && data.kty !== kty) throw createDomException("DataError", 'Invalid JWK "kty" Parameter');
  if ((kty === "oct" && ["spki", "pkcs8"].includes(format)) || (kty === "RSA" && format === "raw")) {
    throw createDomException("NotSupportedError", `Unable to import ${name} using ${format} format`);
  }
  try {
    if (kty === "oct") return { type: "secret", bytes: format === "jwk" ? formats.parseField(data.k) : data };
    if (format === "raw") return { type: "public", jwk: formats.parsePoint(kty === "EC" ? namedCurve : name, data) };
    const parseDer = format === "spki" ? formats.parseSpki : formats.parsePkcs8;
    const jwk = format === "jwk" ? formats.normalizeJwk(data, data.d !== undefined) : parseDer(data);
    return { type: jwk.d ? "private" : "public", jwk };
  } catch (error) {
    throw isSandboxError(error) ? error : createDomException("DataError", "Invalid keyData");
  }
}

/** @type {(format: string, data: any, algorithm: unknown, isExtractable: unknown, usages: string[]) => CryptoKey} */
export function importKey(format, data, algorithm, isExtractable, usages) {
  const input = format === "jwk"
    ? validateType(data, "keyData", "object")
    : parameters.copyBufferSource(data, "keyData");
  const material = parseMaterial(normalizeFormat(format), input, normalizeKeyAlgorithm(algorithm));
  const key = importMaterial(material, algorithm, isExtractable, usages);
  if (format === "jwk") validateJwkAttributes(data, key);
  return key;
}

/** @type {(format: string, key: CryptoKey) => any} */
export function exportKey(format, key) {
  if (!(key instanceof CryptoKey)) throw createTypeError("key", "CryptoKey", key);
  const formatName = normalizeFormat(format);
  if (!key.extractable) throw createDomException("InvalidAccessError", "key is not extractable");
  const { type, bytes } = key[MATERIAL];
  const jwk = getPrivateJwk(key[MATERIAL]) ?? { kty: "oct", k: formats.formatField(bytes) };
  if (formatName === "jwk") {
    const alg = getJwaName(key.algorithm);
    return { key_ops: key.usages.slice(), ext: true, ...alg && { alg }, ...jwk };
  }
  if (formatName === "raw" && type === "secret") return bytes.slice().buffer;
  if (formatName === "raw" && type === "public" && jwk.crv) return formats.encodePoint(jwk).buffer;
  if (formatName === "spki" && type === "public") return formats.encodeSpki(jwk).buffer;
  if (formatName === "pkcs8" && type === "private") return formats.encodePkcs8(jwk).buffer;
  const isWrongHalf = type !== "secret" && (formatName !== "raw" || jwk.crv);
  const message = `Unable to export ${key.algorithm.name} ${type} key using ${format} format`;
  throw createDomException(isWrongHalf ? "InvalidAccessError" : "NotSupportedError", message);
}

/**
 * Returns the length in bits of the symmetric key that `algorithm` describes, or null if any length fits.
 * @param {any} algorithm
 */
export function getKeyLength(algorithm) {
  if (KDF_NAMES.includes(algorithm.name)) return null;
  if (algorithm.name === "HMAC" && algorithm.length === undefined) {
    return HASH_BLOCK_BITS.get(algorithm.hash.name) ?? throwUnsupported(`HMAC with ${algorithm.hash.name}`);
  }
  const length = parameters.readInteger(algorithm, "length");
  if (algorithm.name === "HMAC" ? length > 0 && length % 8 === 0 : AES_KEY_BITS.includes(length)) return length;
  throw createDomException("OperationError", "Invalid key length");
}

/** @type {(input: unknown, isExtractable: unknown, usages: Iterable<string>) => unknown} */
export function generateKey(input, isExtractable, usages) {
  const algorithm = normalizeKeyAlgorithm(input);
  if (KDF_NAMES.includes(algorithm.name)) throw createDomException("NotSupportedError", "Unrecognized algorithm name");
  const { kty } = KEY_ALGORITHMS[algorithm.name];
  const validUsages = validateUsages(algorithm.name, usages);
  if (kty === "oct") {
    const bytes = generateRandomBytes(Number(getKeyLength(algorithm)) / 8);
    return importMaterial({ type: "secret", bytes }, algorithm, isExtractable, validUsages);
  }
  const readExponent = () =>
    parameters.readBytes(algorithm, "publicExponent").reduce((sum, byte) => sum * 256 + byte, 0);
  const jwk = kty === "RSA"
    ? generateRsaKey(parameters.readInteger(algorithm, "modulusLength"), readExponent())
    : generateCurveKey(kty === "EC" ? algorithm.namedCurve : algorithm.name);
  const publicUsages = validUsages.filter((usage) => PUBLIC_USAGES.includes(usage));
  const privateUsages = validUsages.filter((usage) => !PUBLIC_USAGES.includes(usage));
  return {
    publicKey: importMaterial({ type: "public", jwk: formats.getPublicJwk(jwk) }, algorithm, true, publicUsages),
    privateKey: importMaterial({ type: "private", jwk }, algorithm, isExtractable, privateUsages),
  };
}
