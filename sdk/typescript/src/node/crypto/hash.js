// Hash, Hmac, Sign and Verify. Each collects its input, which the host processes in one call.

import { concatenateBytes } from "../../globals/bytes.js";
import { toByteView } from "../buffer/bytes.js";
import { formatBytes, toBuffer } from "../buffer/index.js";
import { toCallbackFunction } from "../callbacks.js";
import { createError, createTypeError, createValueError } from "../errors.js";
import { Transform } from "../stream/duplex.js";
import { rejectOptions } from "../unsupported.js";
import { computeDigest, computeHmac, findDigest, signMessage, verifySignature } from "./algorithms.js";
import { createCryptoError } from "./host.js";
import { toAsymmetricKey, toSecretBytes } from "./key-object.js";

export const RSA_PKCS1_PSS_PADDING = 6;

/** @type {(label: unknown, parameterName?: string) => string} */
export function requireDigest(label, parameterName) {
  const digest = findDigest(label, parameterName);
  if (!digest) throw createError(TypeError, "ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${label}`);
  return digest;
}

/** @type {(data: unknown, encoding?: unknown) => Uint8Array} */
export function copyData(data, encoding) {
  if (typeof data === "string") return toByteView(data, "data", encoding);
  if (!ArrayBuffer.isView(data)) throw createTypeError("data", "string Buffer TypedArray DataView", data);
  return new Uint8Array(toByteView(data, "data"));
}

const CHUNKS = Symbol("chunks");

class MessageCollector extends Transform {
  /**
   * It is undefined once the message has been consumed.
   * @type {Uint8Array[] | undefined}
   */
  [CHUNKS] = [];

  /** @type {(data: unknown, encoding?: unknown) => this} */
  update(data, encoding) {
    getChunks(this).push(copyData(data, encoding));
    return this;
  }

  /** @type {(chunk: Uint8Array, encoding: string, callback: () => void) => void} */
  _transform(chunk, _, callback) {
    this.update(chunk);
    callback();
  }
}

/** @param {MessageCollector} collector */
function getChunks(collector) {
  const chunks = collector[CHUNKS];
  if (!chunks) throw createError(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
  return chunks;
}

/** @param {MessageCollector} collector */
function takeMessage(collector) {
  const message = concatenateBytes(getChunks(collector));
  collector[CHUNKS] = undefined;
  return message;
}

export class Hash extends MessageCollector {
  #digestName;

  /** @type {(algorithm: unknown, options?: unknown) => Hash} */
  static create(algorithm, options) {
    rejectOptions(options, "crypto.createHash", ["outputLength"]);
    return new Hash(algorithm);
  }

  /** @param {unknown} algorithm */
  constructor(algorithm) {
    super();
    const digestName = findDigest(algorithm);
    if (!digestName) throw new Error("Digest method not supported");
    this.#digestName = digestName;
  }

  copy() {
    return Object.assign(new Hash(this.#digestName), { [CHUNKS]: getChunks(this).slice() });
  }

  /** @param {unknown} [encoding] */
  digest(encoding) {
    return formatBytes(computeDigest(this.#digestName, takeMessage(this)), encoding);
  }

  /** @param {(error: null, output: unknown) => void} callback */
  _flush(callback) {
    callback(null, this.copy().digest());
  }
}

export class Hmac extends MessageCollector {
  #digestName;
  #key;

  /**
   * @param {unknown} algorithm
   * @param {unknown} key
   * @param {any} [options]
   */
  constructor(algorithm, key, options) {
    super();
    this.#key = toSecretBytes(key, options?.encoding);
    this.#digestName = requireDigest(algorithm, "hmac");
  }

  /** @param {unknown} [encoding] */
  digest(encoding) {
    const tag = this[CHUNKS] ? computeHmac(this.#digestName, this.#key, takeMessage(this)) : new Uint8Array(0);
    return formatBytes(tag, encoding);
  }

  /** @param {(error: null, output: unknown) => void} callback */
  _flush(callback) {
    callback(null, this.digest());
  }
}

/** @type {(algorithm: unknown, key: import("./algorithms.js").KeyMaterial, options: any) => import("./algorithms.js").SignatureOptions} */
function parseSignatureOptions(algorithm, key, options) {
  rejectOptions(options, "a signature", ["context"]);
  const { padding, saltLength = -2, dsaEncoding = "der" } = options;
  if (!["der", "ieee-p1363"].includes(dsaEncoding)) throw createValueError("options.dsaEncoding", dsaEncoding);
  const digest = algorithm === undefined || algorithm === null ? undefined : requireDigest(algorithm);
  if (key.jwk.kty === "OKP" && (digest || key.jwk.crv !== "Ed25519")) {
    throw createCryptoError("ERR_CRYPTO_UNSUPPORTED_OPERATION", "Unsupported crypto operation");
  }
  return {
    digest,
    saltLength: padding === RSA_PKCS1_PSS_PADDING ? saltLength : undefined,
    isDer: dsaEncoding === "der",
  };
}

/** @type {(algorithm: unknown, data: unknown, keyInput: unknown) => Uint8Array} */
function signData(algorithm, data, keyInput) {
  if (!keyInput) throw createError(Error, "ERR_CRYPTO_SIGN_KEY_REQUIRED", "No key provided to sign");
  const key = toAsymmetricKey(keyInput, "private");
  return toBuffer(signMessage(key, toByteView(data, "data"), parseSignatureOptions(algorithm, key, keyInput)));
}

/** @type {(algorithm: unknown, data: unknown, keyInput: unknown, signature: unknown) => boolean} */
function verifyData(algorithm, data, keyInput, signature) {
  const key = toAsymmetricKey(keyInput, "public");
  const options = parseSignatureOptions(algorithm, key, keyInput);
  return verifySignature(key, toByteView(data, "data"), toByteView(signature, "signature"), options);
}

export class Sign extends MessageCollector {
  #digestName;

  /** @param {unknown} algorithm */
  constructor(algorithm) {
    super();
    this.#digestName = requireDigest(algorithm);
  }

  /** @type {(key: unknown, encoding?: unknown) => unknown} */
  sign(key, encoding) {
    return formatBytes(signData(this.#digestName, takeMessage(this), key), encoding);
  }
}

export class Verify extends MessageCollector {
  #digestName;

  /** @param {unknown} algorithm */
  constructor(algorithm) {
    super();
    this.#digestName = requireDigest(algorithm);
  }

  /** @type {(key: unknown, signature: unknown, encoding?: unknown) => boolean} */
  verify(key, signature, encoding) {
    return verifyData(this.#digestName, takeMessage(this), key, toByteView(signature, "signature", encoding));
  }
}

/** @type {import("../properties.js").Methods} */
export const HASH_FUNCTIONS = {
  createHash: Hash.create,
  createHmac: (algorithm, key, options) => new Hmac(algorithm, key, options),
  createSign: (algorithm) => new Sign(algorithm),
  createVerify: (algorithm) => new Verify(algorithm),
  hash(algorithm, data, options) {
    const encoding = (typeof options === "string" ? options : options?.outputEncoding) ?? "hex";
    return Hash.create(algorithm, options).update(data).digest(encoding);
  },
  sign: (...args) => args[3] ? toCallbackFunction(signData)(...args) : signData(args[0], args[1], args[2]),
  verify: (...args) =>
    args[4] ? toCallbackFunction(verifyData)(...args) : verifyData(args[0], args[1], args[2], args[3]),
};
