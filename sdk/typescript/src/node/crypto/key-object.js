// KeyObject, and the forms in which node:crypto accepts a key.

import { compareBytes, toByteView } from "../buffer/bytes.js";
import { decodeText } from "../buffer/encodings.js";
import { Buffer, toBuffer } from "../buffer/index.js";
import { createError, createTypeError, createValueError, validateType } from "../errors.js";
import { INSPECT_CUSTOM } from "../inspect/index.js";
import { throwUnsupported } from "../unsupported.js";
import { getPrivateJwk } from "./algorithms.js";
import { formatPem, listPemBlocks, parseSequence, TAGS } from "./der.js";
import { decryptPkcs8, ENCRYPTED_KEY_LABEL, encryptPkcs8 } from "./encrypted-keys.js";
import { createCryptoError, isSandboxError } from "./host.js";
import * as formats from "./key-formats.js";
import { findPlaceholder, findSecretPublicKey } from "./secrets.js";
import { CryptoKey, MATERIAL } from "./subtle/crypto-key.js";
import { importMaterial } from "./subtle/keys.js";

/** @typedef {import("./algorithms.js").KeyMaterial} KeyMaterial */

const LEGACY_ENCRYPTION = "encrypted private keys in a format other than PKCS#8";
const PASSPHRASE_ERROR_CODES = ["ERR_MISSING_PASSPHRASE", "ERR_OSSL_BAD_DECRYPT"];

/** The DER formats, with the PEM label of each type of key that they can hold. */
const FORMATS = [
  { name: "pkcs8", type: "private", label: "PRIVATE KEY", parse: formats.parsePkcs8, encode: formats.encodePkcs8 },
  { name: "pkcs1", type: "private", label: "RSA PRIVATE KEY", parse: formats.parsePkcs1, encode: formats.encodePkcs1 },
  { name: "sec1", type: "private", label: "EC PRIVATE KEY", parse: formats.parseSec1, encode: formats.encodeSec1 },
  { name: "spki", type: "public", label: "PUBLIC KEY", parse: formats.parseSpki, encode: formats.encodeSpki },
  { name: "pkcs1", type: "public", label: "RSA PUBLIC KEY", parse: formats.parsePkcs1, encode: formats.encodePkcs1 },
  { type: "public", label: "CERTIFICATE", parse: formats.parseCertificate },
];

export class KeyObject {
  /** @param {KeyMaterial} material */
  constructor(material) {
    this[MATERIAL] = material;
  }

  /** @param {unknown} key */
  static from(key) {
    if (!(key instanceof CryptoKey)) throw createTypeError("key", "CryptoKey", key);
    return new KeyObject(key[MATERIAL]);
  }

  get type() {
    return this[MATERIAL].type;
  }

  get symmetricKeySize() {
    return this[MATERIAL].bytes?.length;
  }

  get asymmetricKeyType() {
    const { jwk } = this[MATERIAL];
    return (jwk?.kty === "OKP" ? jwk.crv : jwk?.kty)?.toLowerCase();
  }

  get asymmetricKeyDetails() {
    const { jwk } = this[MATERIAL];
    if (jwk?.kty !== "RSA") return jwk && (jwk.kty === "EC" ? { namedCurve: formats.CURVES[jwk.crv].name } : {});
    const publicExponent = BigInt(`0x${formats.parseField(jwk.e).toHex()}`);
    return { modulusLength: formats.countModulusBits(jwk), publicExponent };
  }

  /** @param {any} [options] */
  export(options) {
    const { type, bytes } = this[MATERIAL];
    if (type === "secret") {
      return options?.format === "jwk" ? { kty: "oct", k: formats.formatField(bytes) } : Buffer.from(bytes);
    }
    validateType(options, "options", "object");
    const jwk = getPrivateJwk(this[MATERIAL]);
    const isEncrypted = type === "private" && options.cipher !== undefined;
    if (isEncrypted && (options.type !== "pkcs8" || options.format === "jwk")) throwUnsupported(LEGACY_ENCRYPTION);
    if (options.format === "jwk") return { ...jwk };
    if (options.format?.startsWith("raw")) throwUnsupported(`the key format ${options.format}`);
    if (!["pem", "der"].includes(options.format)) throw createValueError("options.format", options.format);
    const format = FORMATS.find((format) => format.name === options.type && format.type === type);
    if (!format?.encode) throw createValueError("options.type", options.type);
    const requiredType = format.label.match(/^(RSA|EC) /)?.[1] ?? jwk.kty;
    if (requiredType !== jwk.kty) {
      const message = `The selected key encoding ${format.name} can only be used for ${requiredType} keys.`;
      throw createError(Error, "ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS", message);
    }
    const encoded = isEncrypted
      ? encryptPkcs8(format.encode(jwk), options.cipher, options.passphrase)
      : format.encode(jwk);
    return options.format === "pem"
      ? formatPem(isEncrypted ? ENCRYPTED_KEY_LABEL : format.label, encoded)
      : toBuffer(encoded);
  }

  /** @param {unknown} other */
  equals(other) {
    if (!(other instanceof KeyObject)) throw createTypeError("otherKeyObject", "KeyObject", other);
    const encodeKey = (/** @type {KeyMaterial} */ { bytes, jwk }) => bytes ?? formats.encodeSpki(jwk);
    return this.type === other.type && compareBytes(encodeKey(this[MATERIAL]), encodeKey(other[MATERIAL])) === 0;
  }

  /** @type {(algorithm: unknown, isExtractable: unknown, usages: any) => CryptoKey} */
  toCryptoKey(algorithm, isExtractable, usages) {
    return importMaterial(this[MATERIAL], algorithm, isExtractable, usages);
  }

  get [Symbol.toStringTag]() {
    return "KeyObject";
  }

  [INSPECT_CUSTOM]() {
    return `KeyObject { type: '${this.type}' }`;
  }
}

/** @type {(actualType: string, expectedType: string) => Error} */
function createKeyTypeError(actualType, expectedType) {
  const message = `Invalid key object type ${actualType}, expected ${expectedType}.`;
  return createError(TypeError, "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE", message);
}

/** @type {(key: any, encoding?: unknown) => Uint8Array} */
export function toSecretBytes(key, encoding) {
  const material = key?.[MATERIAL];
  if (material && material.type !== "secret") throw createKeyTypeError(material.type, "secret");
  return material?.bytes ?? new Uint8Array(toByteView(key, "key", encoding));
}

/** @type {(bytes: Uint8Array, options: any) => import("./key-formats.js").Jwk | undefined} */
function decodeKey(bytes, { format = "pem", type, passphrase }) {
  const parseEncrypted = (/** @type {Uint8Array} */ key) => formats.parsePkcs8(decryptPkcs8(key, passphrase));
  // An unencrypted key starts with its version, and an encrypted one with its algorithm.
  if (format === "der" && type === "pkcs8" && parseSequence(bytes)[0].tag === TAGS.sequence) {
    return parseEncrypted(bytes);
  }
  if (format === "der") return FORMATS.find(({ name }) => name === type)?.parse(bytes);
  if (format !== "pem") throwUnsupported(`the key format ${format}`);
  for (const { label, body } of listPemBlocks(decodeText(bytes, "latin1"))) {
    if (body.includes("Proc-Type:")) throwUnsupported(LEGACY_ENCRYPTION, "use PKCS#8");
    const parse = label === ENCRYPTED_KEY_LABEL
      ? parseEncrypted
      : FORMATS.find((format) => format.label === label)?.parse;
    if (parse) return parse(Uint8Array.fromBase64(body));
  }
}

/**
 * A private key is also accepted where a public key is expected.
 * @type {(input: any, type: "public" | "private") => KeyMaterial}
 */
export function toAsymmetricKey(input, type) {
  const options = input?.key === undefined ? { key: input } : input;
  const material = options.key?.[MATERIAL] ?? parseKey(options, type);
  if (material.type === "secret" || (type === "private" && material.type !== type)) {
    throw createKeyTypeError(material.type, type === "private" ? type : "private or public");
  }
  return type === "private" ? material : { type, jwk: formats.getPublicJwk(material.jwk) };
}

/** @type {(options: any, type: "public" | "private") => KeyMaterial} */
function parseKey(options, type) {
  const isJwk = options.format === "jwk";
  const source = isJwk
    ? validateType(options.key, "key.key", "object")
    : toByteView(options.key, "key", options.encoding);
  const placeholder = isJwk ? undefined : findPlaceholder(source);
  let jwk;
  try {
    if (placeholder) jwk = findSecretPublicKey(placeholder);
    else jwk = isJwk ? formats.normalizeJwk(source, type === "private") : decodeKey(source, options);
  } catch (/** @type {any} */ error) {
    if (isSandboxError(error) || PASSPHRASE_ERROR_CODES.includes(error.code)) throw error;
  }
  if (jwk && (placeholder || jwk.d || type === "public")) return { type, jwk, placeholder };
  if (isJwk) throw createError(TypeError, "ERR_CRYPTO_INVALID_JWK", "Invalid JWK data");
  throw createCryptoError("ERR_OSSL_UNSUPPORTED", "error:1E08010C:DECODER routines::unsupported");
}

/** @type {import("../properties.js").Methods} */
export const KEY_FUNCTIONS = {
  createSecretKey: (key, encoding) => new KeyObject({ type: "secret", bytes: toSecretBytes(key, encoding) }),
  createPrivateKey(key) {
    if (key?.[MATERIAL]) throw createTypeError("key", "string ArrayBuffer Buffer TypedArray DataView", key);
    return new KeyObject(toAsymmetricKey(key, "private"));
  },
  createPublicKey(key) {
    if (key?.[MATERIAL]?.type === "public") throw createKeyTypeError("public", "private");
    return new KeyObject(toAsymmetricKey(key, "public"));
  },
};
