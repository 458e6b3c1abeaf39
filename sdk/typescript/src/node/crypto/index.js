// node:crypto.

import { crypto as webcrypto, generateRandomBytes } from "../../globals/random.js";
import { isBinary, toByteView } from "../buffer/bytes.js";
import { toBuffer } from "../buffer/index.js";
import { PROMISIFY_CUSTOM, toCallbackFunction, toPromiseFunction } from "../callbacks.js";
import { createError, createTypeError, createValueError, validateInteger, validateType } from "../errors.js";
import { defineUnsupported, throwUnsupported } from "../unsupported.js";
import * as algorithms from "./algorithms.js";
import { CIPHER_NAMES, Cipheriv, Decipheriv } from "./cipher.js";
import { Hash, HASH_FUNCTIONS, Hmac, requireDigest, RSA_PKCS1_PSS_PADDING, Sign, Verify } from "./hash.js";
import { callPrimitive } from "./host.js";
import { CURVES, getPublicJwk } from "./key-formats.js";
import { KEY_FUNCTIONS, KeyObject, toAsymmetricKey, toSecretBytes } from "./key-object.js";
import { RANDOM_FUNCTIONS } from "./random.js";
import { subtle } from "./subtle/index.js";

const MAX_INT32 = 2 ** 31 - 1;

const constants = {
  RSA_PKCS1_PADDING: 1,
  RSA_NO_PADDING: 3,
  RSA_PKCS1_OAEP_PADDING: 4,
  RSA_PKCS1_PSS_PADDING,
  RSA_PSS_SALTLEN_DIGEST: -1,
  RSA_PSS_SALTLEN_MAX_SIGN: -2,
  RSA_PSS_SALTLEN_AUTO: -2,
};

/** @type {(type: string, options: any) => import("./key-formats.js").Jwk} */
function generatePrivateJwk(type, options) {
  if (validateType(type, "type", "string") === "rsa") {
    const modulusBits = validateInteger(options?.modulusLength, "options.modulusLength", 0, MAX_INT32);
    return algorithms.generateRsaKey(modulusBits, options.publicExponent ?? algorithms.RSA_EXPONENT);
  }
  const name = type === "ec" ? validateType(options?.namedCurve, "options.namedCurve", "string") : type;
  const curve = Object.keys(CURVES).find((curve) => curve === name || CURVES[curve].name === name);
  return curve ? algorithms.generateCurveKey(curve) : throwUnsupported(`generating ${name} keys`);
}

/** @type {(isEncryption: boolean) => (keyInput: any, data: unknown) => Uint8Array} */
const createOaepFunction = (isEncryption) => (keyInput, data) => {
  const key = toAsymmetricKey(keyInput, isEncryption ? "public" : "private");
  const { padding = constants.RSA_PKCS1_OAEP_PADDING, oaepHash = "sha1", oaepLabel = "", encoding } = keyInput;
  if (padding !== constants.RSA_PKCS1_OAEP_PADDING) throwUnsupported(`RSA encryption with the padding ${padding}`);
  const input = toByteView(data, "buffer", encoding);
  const label = toByteView(oaepLabel, "key.oaepLabel", encoding);
  return toBuffer(algorithms.applyRsaOaep(key, isEncryption, requireDigest(oaepHash), input, label));
};

/** @type {import("../properties.js").Methods} */
const FUNCTIONS = {
  createCipheriv: (...args) => new Cipheriv(...args),
  createDecipheriv: (...args) => new Decipheriv(...args),
  publicEncrypt: createOaepFunction(true),
  privateDecrypt: createOaepFunction(false),
  getCiphers: () => CIPHER_NAMES.slice(),
  getHashes: () => Object.keys(algorithms.DIGEST_BYTES).sort(),
  getCurves: () => Object.values(CURVES).filter(({ kty }) => kty === "EC").map(({ name }) => name).sort(),
  getFips: () => 0,
  timingSafeEqual(...inputs) {
    const [left, right] = ["buf1", "buf2"].map((name, index) => {
      if (isBinary(inputs[index])) return toByteView(inputs[index], name);
      throw createTypeError(name, "ArrayBuffer Buffer TypedArray DataView", inputs[index]);
    });
    if (left.length === right.length) return algorithms.isEqualInConstantTime(left, right);
    throw createError(
      RangeError,
      "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH",
      "Input buffers must have the same byte length",
    );
  },
  pbkdf2Sync(password, salt, iterations, keyLength, algorithm) {
    const passwordBytes = toByteView(password, "password");
    const saltBytes = toByteView(salt, "salt");
    validateInteger(iterations, "iterations", 1, MAX_INT32);
    validateInteger(keyLength, "keylen", 0, MAX_INT32);
    const digest = requireDigest(algorithm, "digest");
    if (keyLength === 0) throw new Error("Deriving bits failed");
    return toBuffer(
      callPrimitive((host) => host.derivePbkdf2(digest, passwordBytes, saltBytes, iterations, keyLength)),
    );
  },
  hkdfSync(algorithm, key, salt, info, length) {
    const digest = requireDigest(algorithm, "digest");
    if (validateInteger(length, "length") > 255 * algorithms.DIGEST_BYTES[digest]) {
      throw createError(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
    }
    const saltBytes = toByteView(salt, "salt");
    const infoBytes = toByteView(info, "info");
    return callPrimitive((host) => host.deriveHkdf(digest, toSecretBytes(key), saltBytes, infoBytes, length)).buffer;
  },
  generateKeySync(type, options) {
    if (type !== "hmac" && type !== "aes") throw createValueError("type", type, "must be a supported key type");
    const bitCount = validateInteger(options?.length, "options.length", 8, MAX_INT32);
    if (type === "aes" && ![128, 192, 256].includes(bitCount)) {
      throw createValueError("options.length", bitCount, "must be one of: 128, 192, 256");
    }
    return new KeyObject({ type: "secret", bytes: generateRandomBytes(bitCount >>> 3) });
  },
  generateKeyPairSync(type, options) {
    const jwk = generatePrivateJwk(type, options);
    /** @type {(key: KeyObject, encoding: unknown) => unknown} */
    const encodeKey = (key, encoding) => encoding ? key.export(encoding) : key;
    return {
      publicKey: encodeKey(new KeyObject({ type: "public", jwk: getPublicJwk(jwk) }), options?.publicKeyEncoding),
      privateKey: encodeKey(new KeyObject({ type: "private", jwk }), options?.privateKeyEncoding),
    };
  },
  diffieHellman(keys, callback) {
    if (callback) return toCallbackFunction(FUNCTIONS.diffieHellman)(keys, callback);
    const privateKey = toAsymmetricKey(keys.privateKey, "private");
    return toBuffer(algorithms.deriveSharedSecret(privateKey, toAsymmetricKey(keys.publicKey, "public")));
  },
};
FUNCTIONS.pbkdf2 = toCallbackFunction(FUNCTIONS.pbkdf2Sync);
FUNCTIONS.hkdf = toCallbackFunction(FUNCTIONS.hkdfSync);
FUNCTIONS.generateKey = toCallbackFunction(FUNCTIONS.generateKeySync);
FUNCTIONS.generateKeyPair = toCallbackFunction(FUNCTIONS.generateKeyPairSync, Object.values);
Object.defineProperty(FUNCTIONS.generateKeyPair, PROMISIFY_CUSTOM, {
  value: toPromiseFunction(FUNCTIONS.generateKeyPairSync),
});

export const cryptoModule = {
  ...FUNCTIONS,
  ...HASH_FUNCTIONS,
  ...KEY_FUNCTIONS,
  ...RANDOM_FUNCTIONS,
  ...{ Cipheriv, Decipheriv, Hash, Hmac, KeyObject, Sign, Verify, constants, subtle, webcrypto },
};
defineUnsupported(
  cryptoModule,
  "crypto",
  `argon2 argon2Sync scrypt scryptSync checkPrime checkPrimeSync generatePrime generatePrimeSync createDiffieHellman
   createDiffieHellmanGroup getDiffieHellman createECDH createMac getMacs getCipherInfo parsePKCS12 privateEncrypt
   publicDecrypt setEngine setFips encapsulate decapsulate secureHeapUsed Certificate DiffieHellman DiffieHellmanGroup
   ECDH X509Certificate`,
);
