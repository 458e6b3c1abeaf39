// `crypto.subtle`.

import { concatenateBytes } from "../../../globals/bytes.js";
import { NO_BYTES } from "../../buffer/bytes.js";
import { decodeText, encodeText } from "../../buffer/encodings.js";
import { toPromiseFunction } from "../../callbacks.js";
import { createTypeError } from "../../errors.js";
import { defineUnsupported } from "../../unsupported.js";
import * as aes from "../aes.js";
import * as algorithms from "../algorithms.js";
import { callPrimitive } from "../host.js";
import { getPublicJwk } from "../key-formats.js";
import { CryptoKey, MATERIAL } from "./crypto-key.js";
import { exportKey, generateKey, getKeyLength, importKey, importMaterial, normalizeKeyAlgorithm } from "./keys.js";
import * as parameters from "./parameters.js";

const { copyBufferSource, createDomException, getDigestName, readBytes, readInteger } = parameters;

const GCM_TAG_BITS = [32, 64, 96, 104, 112, 120, 128];

/** @type {(message?: string) => never} */
function failOperation(message = "The operation failed for an operation-specific reason") {
  throw createDomException("OperationError", message);
}

/**
 * Returns the normalized algorithm, provided that `key` is for it and has the usage.
 * @type {(input: unknown, key: unknown, usage: string) => any}
 */
function authorizeUsage(input, key, usage) {
  const names = Object.keys(parameters.KEY_ALGORITHMS);
  const usableNames = names.filter((name) => parameters.KEY_ALGORITHMS[name].usages.includes(usage));
  const algorithm = parameters.normalizeAlgorithm(input, usableNames);
  if (!(key instanceof CryptoKey)) throw createTypeError("key", "CryptoKey", key);
  if (key.algorithm.name !== algorithm.name) throw createDomException("InvalidAccessError", "Key algorithm mismatch");
  if (!key.usages.includes(usage)) throw createDomException("InvalidAccessError", `Unable to use this key to ${usage}`);
  return algorithm;
}

/** @type {(algorithm: any, key: CryptoKey) => algorithms.SignatureOptions} */
function getSignatureOptions(algorithm, key) {
  if (algorithm.name === "Ed25519") return {};
  const digest = getDigestName(algorithm.name === "ECDSA" ? algorithm : key.algorithm);
  return { digest, saltLength: algorithm.name === "RSA-PSS" ? readInteger(algorithm, "saltLength") : undefined };
}

/** @type {(algorithm: any, name: string) => Uint8Array} */
const readOptionalBytes = (algorithm, name) => algorithm[name] === undefined ? NO_BYTES : readBytes(algorithm, name);

/** @type {(algorithm: any, name: string) => Uint8Array} */
function readBlock(algorithm, name) {
  const block = readBytes(algorithm, name);
  return block.length === aes.BLOCK_BYTES ? block : failOperation(`algorithm.${name} must contain exactly 16 bytes`);
}

/**
 * Each returns undefined if the data is invalid.
 * @type {Record<string, (algorithm: any, key: CryptoKey, isEncryption: boolean, data: Uint8Array) => Uint8Array | undefined>}
 */
const CIPHERS = {
  "RSA-OAEP"(algorithm, key, isEncryption, data) {
    const label = readOptionalBytes(algorithm, "label");
    return algorithms.applyRsaOaep(key[MATERIAL], isEncryption, getDigestName(key.algorithm), data, label);
  },
  "AES-KW": (_, key, isEncryption, data) =>
    aes.applyKeyWrap(isEncryption, key[MATERIAL].bytes, aes.DEFAULT_KEY_WRAP_IV, data),
  "AES-CBC"(algorithm, key, isEncryption, data) {
    const input = isEncryption ? aes.addPadding(data) : data;
    const output = aes.applyAes("cbc", isEncryption, key[MATERIAL].bytes, readBlock(algorithm, "iv"), input);
    return isEncryption ? output : aes.removePadding(output);
  },
  "AES-CTR"(algorithm, key, _, data) {
    const counterBits = readInteger(algorithm, "length");
    if (counterBits < 1 || counterBits > 128) failOperation("AES-CTR algorithm.length must be between 1 and 128");
    if (data.length > aes.BLOCK_BYTES * 2 ** counterBits) return undefined;
    return aes.applyKeyStream(key[MATERIAL].bytes, readBlock(algorithm, "counter"), counterBits, data);
  },
  "AES-GCM"(algorithm, key, isEncryption, data) {
    const { tagLength = 128 } = algorithm;
    if (!GCM_TAG_BITS.includes(tagLength)) failOperation(`${tagLength} is not a valid AES-GCM tag length`);
    const iv = readBytes(algorithm, "iv");
    const tagBytes = tagLength / 8;
    if (iv.length === 0 || (!isEncryption && data.length < tagBytes)) return undefined;
    const gcm = aes.createGcm(key[MATERIAL].bytes, iv);
    const ciphertext = isEncryption ? gcm.applyKeyStream(data) : data.subarray(0, -tagBytes);
    const tag = gcm.computeTag(readOptionalBytes(algorithm, "additionalData"), ciphertext).subarray(0, tagBytes);
    if (isEncryption) return concatenateBytes([ciphertext, tag]);
    return algorithms.isEqualInConstantTime(tag, data.subarray(-tagBytes)) ? gcm.applyKeyStream(ciphertext) : undefined;
  },
};

/** @type {(input: unknown, key: CryptoKey, usage: string, data: unknown) => Uint8Array} */
function applyCipher(input, key, usage, data) {
  const algorithm = authorizeUsage(input, key, usage);
  const isEncryption = usage === "encrypt" || usage === "wrapKey";
  return CIPHERS[algorithm.name](algorithm, key, isEncryption, copyBufferSource(data, "data")) ?? failOperation();
}

/** @type {(algorithm: any, key: CryptoKey, bitCount: number | null) => Uint8Array} */
function deriveAgreedBits(algorithm, key, bitCount) {
  const publicKey = parameters.requireParameter(algorithm, "public");
  if (!(publicKey instanceof CryptoKey)) throw createTypeError("algorithm.public", "CryptoKey", publicKey);
  const isSameCurve = publicKey[MATERIAL].jwk?.crv === key[MATERIAL].jwk.crv;
  if (publicKey.type !== "public" || publicKey.algorithm.name !== algorithm.name || !isSameCurve) {
    throw createDomException("InvalidAccessError", "algorithm.public must be a public key of the same algorithm");
  }
  const secret = algorithms.deriveSharedSecret(key[MATERIAL], publicKey[MATERIAL]);
  if (bitCount === null) return secret;
  if (bitCount > 8 * secret.length) failOperation("derived bit length is too small");
  const bytes = secret.slice(0, Math.ceil(bitCount / 8));
  if (bitCount % 8 !== 0) bytes[bytes.length - 1] &= 0xff00 >> bitCount % 8;
  return bytes;
}

/** @type {(input: unknown, key: CryptoKey, usage: string, length: unknown) => Uint8Array} */
function deriveBits(input, key, usage, length) {
  const algorithm = authorizeUsage(input, key, usage);
  const bitCount = length === null ? null : readInteger({ length }, "length");
  if (key.type === "private") return deriveAgreedBits(algorithm, key, bitCount);
  if (bitCount === null || bitCount % 8 !== 0) failOperation("length must be a multiple of 8");
  const digest = getDigestName(algorithm);
  const salt = readBytes(algorithm, "salt");
  return callPrimitive((host) =>
    algorithm.name === "HKDF"
      ? host.deriveHkdf(digest, key[MATERIAL].bytes, salt, readBytes(algorithm, "info"), bitCount / 8)
      : host.derivePbkdf2(digest, key[MATERIAL].bytes, salt, readInteger(algorithm, "iterations"), bitCount / 8)
  );
}

/** @type {import("../../properties.js").Methods} */
const OPERATIONS = {
  generateKey,
  importKey,
  exportKey,
  digest(hash, data) {
    const message = copyBufferSource(data, "data");
    return algorithms.computeDigest(getDigestName({ hash }), message).buffer;
  },
  encrypt: (algorithm, key, data) => applyCipher(algorithm, key, "encrypt", data).buffer,
  decrypt: (algorithm, key, data) => applyCipher(algorithm, key, "decrypt", data).buffer,
  sign(algorithm, key, data) {
    const options = getSignatureOptions(authorizeUsage(algorithm, key, "sign"), key);
    const message = copyBufferSource(data, "data");
    if (key.type === "secret") {
      return algorithms.computeHmac(String(options.digest), key[MATERIAL].bytes, message).buffer;
    }
    return algorithms.signMessage(key[MATERIAL], message, options).buffer;
  },
  verify(algorithm, key, signature, data) {
    const options = getSignatureOptions(authorizeUsage(algorithm, key, "verify"), key);
    const actualSignature = copyBufferSource(signature, "signature");
    const message = copyBufferSource(data, "data");
    if (key.type !== "secret") return algorithms.verifySignature(key[MATERIAL], message, actualSignature, options);
    const expectedSignature = algorithms.computeHmac(String(options.digest), key[MATERIAL].bytes, message);
    return algorithms.isEqualInConstantTime(expectedSignature, actualSignature);
  },
  deriveBits: (algorithm, key, length = null) => deriveBits(algorithm, key, "deriveBits", length).buffer,
  deriveKey(algorithm, key, derivedAlgorithm, isExtractable, usages) {
    const bytes = deriveBits(algorithm, key, "deriveKey", getKeyLength(normalizeKeyAlgorithm(derivedAlgorithm)));
    return importMaterial({ type: "secret", bytes }, derivedAlgorithm, isExtractable, usages);
  },
  wrapKey(format, key, wrappingKey, algorithm) {
    let exported = exportKey(format, key);
    if (format === "jwk") {
      const json = JSON.stringify(exported);
      // AES-KW needs a multiple of 8 bytes, and JSON allows trailing spaces.
      exported = encodeText(wrappingKey?.algorithm?.name === "AES-KW" ? json.padEnd(json.length + 7 & ~7) : json);
    }
    return applyCipher(algorithm, wrappingKey, "wrapKey", exported).buffer;
  },
  unwrapKey(format, wrappedKey, unwrappingKey, algorithm, keyAlgorithm, isExtractable, usages) {
    const bytes = applyCipher(algorithm, unwrappingKey, "unwrapKey", wrappedKey);
    return importKey(
      format,
      format === "jwk" ? JSON.parse(decodeText(bytes)) : bytes,
      keyAlgorithm,
      isExtractable,
      usages,
    );
  },
  getPublicKey(key, usages) {
    if (key?.type !== "private") throw createDomException("InvalidAccessError", "key must be a private key");
    return importMaterial({ type: "public", jwk: getPublicJwk(key[MATERIAL].jwk) }, key.algorithm, true, usages);
  },
};

export class SubtleCrypto {
  get [Symbol.toStringTag]() {
    return "SubtleCrypto";
  }
}

for (const [name, operation] of Object.entries(OPERATIONS)) {
  const method = toPromiseFunction((...args) => {
    try {
      return operation(...args);
    } catch (/** @type {any} */ error) {
      if (error?.code === "ERR_CRYPTO_OPERATION_FAILED") failOperation();
      throw error;
    }
  });
  Reflect.set(SubtleCrypto.prototype, name, method);
}
const KEM_METHODS = "encapsulateBits encapsulateKey decapsulateBits decapsulateKey";
defineUnsupported(SubtleCrypto.prototype, "crypto.subtle", KEM_METHODS);

export const subtle = new SubtleCrypto();
