// The algorithms of Web Crypto, and the validation of their parameters.

import { isBinary, toByteView } from "../../buffer/bytes.js";
import { createError, createTypeError } from "../../errors.js";
import { globals } from "../../properties.js";
import { throwUnsupported } from "../../unsupported.js";

const SIGNING = ["sign", "verify"];
const WRAPPING = ["wrapKey", "unwrapKey"];
const ENCRYPTION = ["encrypt", "decrypt", ...WRAPPING];
const DERIVATION = ["deriveKey", "deriveBits"];

export const PUBLIC_USAGES = ["verify", "encrypt", "wrapKey"];

/**
 * The JWK key type of each algorithm, and the usages that its keys can have.
 * @type {Record<string, { kty: string, usages: string[] }>}
 */
export const KEY_ALGORITHMS = {
  "RSASSA-PKCS1-v1_5": { kty: "RSA", usages: SIGNING },
  "RSA-PSS": { kty: "RSA", usages: SIGNING },
  "RSA-OAEP": { kty: "RSA", usages: ENCRYPTION },
  "ECDSA": { kty: "EC", usages: SIGNING },
  "ECDH": { kty: "EC", usages: DERIVATION },
  "Ed25519": { kty: "OKP", usages: SIGNING },
  "X25519": { kty: "OKP", usages: DERIVATION },
  "HMAC": { kty: "oct", usages: SIGNING },
  "AES-GCM": { kty: "oct", usages: ENCRYPTION },
  "AES-CBC": { kty: "oct", usages: ENCRYPTION },
  "AES-CTR": { kty: "oct", usages: ENCRYPTION },
  "AES-KW": { kty: "oct", usages: WRAPPING },
  "PBKDF2": { kty: "oct", usages: DERIVATION },
  "HKDF": { kty: "oct", usages: DERIVATION },
};

const HASH_NAMES = ["SHA-1", "SHA-256", "SHA-384", "SHA-512", "SHA3-256", "SHA3-384", "SHA3-512"];
/** The other algorithms of Node.js. */
const UNSUPPORTED_NAME = /^(Ed448|X448|ML-|AES-OCB|ChaCha20|Argon2|KMAC|cSHAKE|TurboSHAKE|KT\d)/i;

/** @type {(name: string, message: string) => Error} */
export const createDomException = (name, message) => new globals.DOMException(message, name);

/** @type {(algorithm: any, names: string[]) => any} */
export function normalizeAlgorithm(algorithm, names) {
  const parameters = typeof algorithm === "string" ? { name: algorithm } : { ...algorithm, name: algorithm?.name };
  const label = String(requireParameter(parameters, "name"));
  const name = names.find((name) => name.toLowerCase() === label.toLowerCase());
  if (name) return { ...parameters, name };
  if (UNSUPPORTED_NAME.test(label)) throwUnsupported(`the algorithm ${label}`);
  throw createDomException("NotSupportedError", "Unrecognized algorithm name");
}

/** @type {(parameters: any, name: string) => any} */
export function requireParameter(parameters, name) {
  if (parameters[name] !== undefined) return parameters[name];
  throw createError(TypeError, "ERR_MISSING_OPTION", `the algorithm requires the parameter \`${name}\``);
}

/** @param {unknown} algorithm */
export const normalizeHash = (algorithm) => ({ name: normalizeAlgorithm(algorithm, HASH_NAMES).name });

/**
 * Returns the name in node:crypto of the `hash` parameter.
 * @param {unknown} parameters
 */
export function getDigestName(parameters) {
  return normalizeHash(requireParameter(parameters, "hash")).name.toLowerCase().replace("sha-", "sha");
}

/** @type {(value: unknown, name: string) => Uint8Array} */
export function copyBufferSource(value, name) {
  if (!isBinary(value)) throw createTypeError(name, "ArrayBuffer Buffer TypedArray DataView", value);
  return new Uint8Array(toByteView(value, name));
}

/** @type {(parameters: any, name: string) => Uint8Array} */
export const readBytes = (parameters, name) =>
  copyBufferSource(requireParameter(parameters, name), `algorithm.${name}`);

/** @type {(parameters: any, name: string) => number} */
export function readInteger(parameters, name) {
  const value = Math.trunc(Number(requireParameter(parameters, name)));
  if (value >= 0 && value < 2 ** 32) return value;
  throw createError(TypeError, "ERR_OUT_OF_RANGE", `the parameter \`${name}\` must be an unsigned 32-bit integer`);
}
