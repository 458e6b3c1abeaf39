// The digests, signatures and key operations that node:crypto and Web Crypto share.

import { generateRandomBytes } from "../../globals/random.js";
import { concatenateBytes } from "../../globals/bytes.js";
import { NO_BYTES } from "../buffer/bytes.js";
import { validateType } from "../errors.js";
import { throwUnsupported } from "../unsupported.js";
import * as der from "./der.js";
import { callPrimitive } from "./host.js";
import { countModulusBits, createCurveKey, CURVES, encodePkcs8, encodeSpki, parsePkcs8 } from "./key-formats.js";
import { computeSecretHmac, findPlaceholder, signWithSecret } from "./secrets.js";

/** @typedef {import("./key-formats.js").Jwk} Jwk */

/**
 * A symmetric key has `bytes`, and an asymmetric one has `jwk`. A private key that is a secret has a `placeholder`,
 * and its `jwk` is only the public half.
 * @typedef {{ type: "secret" | "public" | "private", bytes?: any, jwk?: any, placeholder?: string }} KeyMaterial
 */

/**
 * `saltLength` selects RSA-PSS. Like in OpenSSL, -1 is the length of the digest and -2 is the maximum, or any length.
 * @typedef {{ digest?: string, saltLength?: number, isDer?: boolean }} SignatureOptions
 */

const MIN_MODULUS_BITS = 2048;
export const RSA_EXPONENT = 65_537;

/** @type {Record<string, number>} */
export const DIGEST_BYTES = {
  "md5": 16,
  "sha1": 20,
  "sha224": 28,
  "sha256": 32,
  "sha384": 48,
  "sha512": 64,
  "sha512-256": 32,
  "sha3-256": 32,
  "sha3-384": 48,
  "sha3-512": 64,
};

/**
 * Returns the key in `DIGEST_BYTES` of a digest, or undefined if Node.js does not know it either.
 * @param {unknown} label
 */
export function findDigest(label, parameterName = "algorithm") {
  const name = validateType(label, parameterName, "string").toLowerCase().replace(/^rsa-|withrsaencryption$/, "")
    .replace(/^sha2?-(?=\d)/, "sha").replace("/", "-");
  if (Object.hasOwn(DIGEST_BYTES, name)) return name;
  if (/^(blake2|ripemd|rmd160|shake|sm3|keccak|md5-sha1|ssl3-|sha3-224|sha512-224)/.test(name)) {
    throwUnsupported(`the digest ${label}`);
  }
}

/** @type {(digest: string, message: Uint8Array) => Uint8Array} */
export const computeDigest = (digest, message) => callPrimitive((host) => host.computeDigest(digest, message));

/** @type {(digest: string, key: Uint8Array, message: Uint8Array) => Uint8Array} */
export function computeHmac(digest, key, message) {
  const placeholder = findPlaceholder(key);
  if (placeholder) return computeSecretHmac(digest, placeholder, message);
  return callPrimitive((host) => host.computeHmac(digest, key, message));
}

/** @type {(left: Uint8Array, right: Uint8Array) => boolean} */
export function isEqualInConstantTime(left, right) {
  const difference = left.reduce((bits, byte, index) => bits | byte ^ right[index], 0);
  return left.length === right.length && difference === 0;
}

/** @param {Jwk} jwk */
function validateModulus(jwk) {
  if (jwk.kty === "RSA" && countModulusBits(jwk) < MIN_MODULUS_BITS) {
    throwUnsupported(`RSA keys of fewer than ${MIN_MODULUS_BITS} bits`);
  }
}

/** @param {KeyMaterial} key */
export function getPrivateJwk({ jwk, placeholder }) {
  return placeholder ? throwUnsupported("using a private key that is a secret for anything but signing") : jwk;
}

/** @type {(jwk: Jwk, options: SignatureOptions) => import("tapgate:javascript/node").SignatureScheme} */
function createScheme(jwk, { digest = "sha256", saltLength }) {
  validateModulus(jwk);
  if (jwk.kty !== "RSA" || saltLength === undefined) return { name: jwk.crv ?? "RSA", digest, saltLength: 0 };
  const maxLength = Math.ceil((countModulusBits(jwk) - 1) / 8) - DIGEST_BYTES[digest] - 2;
  const length = saltLength === -1 ? DIGEST_BYTES[digest] : saltLength < 0 ? maxLength : saltLength;
  return { name: "RSA-PSS", digest, saltLength: Math.min(length, 0xffff) };
}

/** @param {Uint8Array} signature */
function convertSignatureToDer(signature) {
  const size = signature.length / 2;
  return der.encodeSequence(
    der.encodeInteger(signature.subarray(0, size)),
    der.encodeInteger(signature.subarray(size)),
  );
}

/** @type {(key: KeyMaterial, message: Uint8Array, options: SignatureOptions) => Uint8Array} */
export function signMessage({ jwk, placeholder }, message, options) {
  const scheme = createScheme(jwk, options);
  if (placeholder) {
    const signature = signWithSecret(scheme, placeholder, message);
    return jwk.kty === "EC" && options.isDer ? convertSignatureToDer(signature) : signature;
  }
  const signature = callPrimitive((host) => host.sign(scheme, encodePkcs8(jwk), message));
  if (jwk.kty !== "EC" || options.isDer) return signature;
  return concatenateBytes(
    der.parseSequence(signature).map(({ contents }) => der.padInteger(contents, CURVES[jwk.crv].size)),
  );
}

/** @type {(key: KeyMaterial, message: Uint8Array, signature: Uint8Array, options: SignatureOptions) => boolean} */
export function verifySignature({ jwk }, message, signature, options) {
  const scheme = createScheme(jwk, options);
  const needsConversion = jwk.kty === "EC" && !options.isDer;
  if (needsConversion && signature.length !== 2 * CURVES[jwk.crv].size) return false;
  const encodedSignature = needsConversion ? convertSignatureToDer(signature) : signature;
  const publicKey = encodeSpki(jwk);
  const verifyWithSalt = (/** @type {number} */ saltLength) =>
    callPrimitive((host) => host.verify({ ...scheme, saltLength }, publicKey, message, encodedSignature));
  if (verifyWithSalt(scheme.saltLength)) return true;
  // The library cannot detect the length of the salt.
  const otherLengthCount = options.saltLength === -2 ? scheme.saltLength : 0;
  return Array.from({ length: otherLengthCount }).some((_, saltLength) => verifyWithSalt(saltLength));
}

/** @type {(key: KeyMaterial, isEncryption: boolean, digest: string, data: Uint8Array, label?: Uint8Array) => Uint8Array} */
export function applyRsaOaep(key, isEncryption, digest, data, label = NO_BYTES) {
  validateModulus(key.jwk);
  return callPrimitive((host) =>
    isEncryption
      ? host.encryptRsaOaep(digest, encodeSpki(key.jwk), label, data)
      : host.decryptRsaOaep(digest, encodePkcs8(getPrivateJwk(key)), label, data)
  );
}

/** @type {(privateKey: KeyMaterial, publicKey: KeyMaterial) => Uint8Array} */
export function deriveSharedSecret(privateKey, publicKey) {
  const jwk = getPrivateJwk(privateKey);
  return callPrimitive((host) => host.deriveSharedSecret(jwk.crv, encodePkcs8(jwk), encodeSpki(publicKey.jwk)));
}

/** @type {(modulusBits: number, exponent: number) => Jwk} */
export function generateRsaKey(modulusBits, exponent) {
  if (exponent !== RSA_EXPONENT) throwUnsupported(`generating an RSA key with the exponent ${exponent}`);
  return parsePkcs8(callPrimitive((host) => host.generateRsaKey(modulusBits)));
}

/** @type {(curve: string) => Jwk} */
export function generateCurveKey(curve) {
  const scalar = generateRandomBytes(CURVES[curve].size);
  // This keeps the scalar below the order of the curve, which starts with at least 32 one bits.
  if (curve === "P-521") scalar[0] &= 1;
  const isNearOrder = scalar.subarray(1, 4).every((byte) => byte === 0xff);
  return isNearOrder ? generateCurveKey(curve) : createCurveKey(curve, scalar);
}
