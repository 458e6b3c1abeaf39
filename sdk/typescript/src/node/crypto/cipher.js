// Cipheriv and Decipheriv, for AES.

import { concatenateBytes } from "../../globals/bytes.js";
import { NO_BYTES, toByteView } from "../buffer/bytes.js";
import { toBuffer } from "../buffer/index.js";
import { createError, validateType } from "../errors.js";
import { Transform } from "../stream/duplex.js";
import { StringDecoder } from "../string-decoder.js";
import { throwUnsupported } from "../unsupported.js";
import { addPadding, applyAes, applyKeyStream, applyKeyWrap, BLOCK_BYTES, createGcm, removePadding } from "./aes.js";
import { isEqualInConstantTime } from "./algorithms.js";
import { copyData } from "./hash.js";
import { createCryptoError } from "./host.js";
import { toSecretBytes } from "./key-object.js";

/** @type {Record<string, number>} */
const IV_LENGTHS = { ecb: 0, cbc: BLOCK_BYTES, ctr: BLOCK_BYTES, wrap: 8 };
const GCM_TAG_LENGTHS = [4, 8, 12, 13, 14, 15, 16];

export const CIPHER_NAMES = [128, 192, 256].flatMap((bits) => [
  ...["cbc", "ctr", "ecb", "gcm"].map((mode) => `aes-${bits}-${mode}`),
  `aes${bits}`,
  `aes${bits}-wrap`,
  `id-aes${bits}-wrap`,
]).sort();

/** @param {string} operation */
const createStateError = (operation) =>
  createError(Error, "ERR_CRYPTO_INVALID_STATE", `Invalid state for operation ${operation}`);

/** @param {unknown} length */
const createTagError = (length) =>
  createError(TypeError, "ERR_CRYPTO_INVALID_AUTH_TAG", `Invalid authentication tag length: ${length}`);

/** @param {unknown} algorithm */
function parseCipherName(algorithm) {
  const name = validateType(algorithm, "cipher", "string").toLowerCase();
  if (CIPHER_NAMES.includes(name)) {
    return { keyLength: Number(name.match(/\d+/)[0]) / 8, mode: name.match(/[a-z]+$/)?.[0] ?? "cbc" };
  }
  if (/^(id-|aes-?(128|192|256)-|aria|camellia|chacha20|des|sm4)/.test(name)) throwUnsupported(`the cipher ${name}`);
  throw createError(Error, "ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
}

class Cipher extends Transform {
  #isEncryption;
  #mode;
  #key;
  /** In CBC, this becomes the previous block of ciphertext. */
  #iv;
  #gcm;
  #tagLength;
  /** @type {Uint8Array | undefined} */
  #tag;
  /** @type {Uint8Array[]} */
  #additionalData = [];
  /** @type {Uint8Array[]} */
  #ciphertext = [];
  #pendingBytes = NO_BYTES;
  #processedByteCount = 0;
  #isPadded = true;
  #isFinished = false;
  /** @type {any} */
  #decoder;

  /**
   * @param {boolean} isEncryption
   * @param {any[]} args The algorithm, the key, the IV and the options.
   */
  constructor(isEncryption, [algorithm, key, iv, options]) {
    super();
    const { keyLength, mode } = parseCipherName(algorithm);
    this.#isEncryption = isEncryption;
    this.#mode = mode;
    this.#key = toSecretBytes(key, options?.encoding);
    this.#iv = iv === null ? NO_BYTES : new Uint8Array(toByteView(iv, "iv"));
    this.#tagLength = options?.authTagLength ?? BLOCK_BYTES;
    if (mode === "gcm" ? this.#iv.length === 0 : this.#iv.length !== IV_LENGTHS[mode]) {
      throw createError(TypeError, "ERR_CRYPTO_INVALID_IV", "Invalid initialization vector");
    }
    if (this.#key.length !== keyLength) {
      throw createError(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
    }
    if (!GCM_TAG_LENGTHS.includes(this.#tagLength)) throw createTagError(this.#tagLength);
    this.#gcm = mode === "gcm" ? createGcm(this.#key, this.#iv) : undefined;
  }

  /** @type {(data: unknown, inputEncoding?: unknown, outputEncoding?: unknown) => any} */
  update(data, inputEncoding, outputEncoding) {
    const input = copyData(data, inputEncoding);
    const output = this.#isFinished ? undefined : this.#processInput(input);
    if (!output) throw new Error("Trying to add data in unsupported state");
    this.#processedByteCount += input.length;
    return this.#formatOutput(output, outputEncoding, "write");
  }

  /** @param {unknown} [outputEncoding] */
  final(outputEncoding) {
    if (this.#isFinished) throw createError(Error, "ERR_CRYPTO_INVALID_STATE", "Invalid state");
    this.#isFinished = true;
    const tag = this.#gcm?.computeTag(concatenateBytes(this.#additionalData), concatenateBytes(this.#ciphertext));
    if (this.#isEncryption) this.#tag = tag?.slice(0, this.#tagLength);
    else if (tag && !isEqualInConstantTime(tag.subarray(0, this.#tagLength), this.#tag ?? NO_BYTES)) {
      throw new Error("Unsupported state or unable to authenticate data");
    }
    return this.#formatOutput(
      ["cbc", "ecb"].includes(this.#mode) ? this.#finishBlocks() : NO_BYTES,
      outputEncoding,
      "end",
    );
  }

  setAutoPadding(isPadded = true) {
    if (this.#isFinished) throw createStateError("setAutoPadding");
    this.#isPadded = Boolean(isPadded);
    return this;
  }

  /** @type {(data: unknown, options?: any) => this} */
  setAAD(data, options) {
    if (!this.#gcm || this.#isFinished || this.#processedByteCount > 0) throw createStateError("setAAD");
    this.#additionalData.push(new Uint8Array(toByteView(data, "buffer", options?.encoding)));
    return this;
  }

  getAuthTag() {
    if (!this.#isEncryption || !this.#tag) throw createStateError("getAuthTag");
    return toBuffer(this.#tag);
  }

  /** @type {(tag: unknown, encoding?: unknown) => this} */
  setAuthTag(tag, encoding) {
    const bytes = new Uint8Array(toByteView(tag, "buffer", encoding));
    if (!this.#gcm || this.#isEncryption || this.#isFinished || this.#tag) throw createStateError("setAuthTag");
    if (bytes.length !== this.#tagLength) throw createTagError(bytes.length);
    this.#tag = bytes;
    return this;
  }

  /** @type {(chunk: Uint8Array, encoding: string, callback: (error: null, output: unknown) => void) => void} */
  _transform(chunk, _, callback) {
    callback(null, this.update(chunk));
  }

  /** @param {(error: null, output: unknown) => void} callback */
  _flush(callback) {
    callback(null, this.final());
  }

  /** @param {Uint8Array} input */
  #processInput(input) {
    if (this.#mode === "wrap") return applyKeyWrap(this.#isEncryption, this.#key, this.#iv, input);
    if (this.#mode === "ctr") return applyKeyStream(this.#key, this.#iv, 128, input, this.#processedByteCount);
    if (this.#gcm) {
      const output = this.#gcm.applyKeyStream(input, this.#processedByteCount);
      this.#ciphertext.push(this.#isEncryption ? output.slice() : input);
      return output;
    }
    const bytes = concatenateBytes([this.#pendingBytes, input]);
    // The last block may be the one that holds the padding.
    const retainsBlock = !this.#isEncryption && this.#isPadded;
    const end = Math.max(bytes.length - (bytes.length % BLOCK_BYTES || (retainsBlock ? BLOCK_BYTES : 0)), 0);
    this.#pendingBytes = bytes.slice(end);
    return this.#processBlocks(bytes.subarray(0, end));
  }

  /** @param {Uint8Array} blocks */
  #processBlocks(blocks) {
    if (blocks.length === 0) return NO_BYTES;
    const output = applyAes(this.#mode, this.#isEncryption, this.#key, this.#iv, blocks);
    this.#iv = new Uint8Array((this.#isEncryption ? output : blocks).subarray(-BLOCK_BYTES));
    return output;
  }

  #finishBlocks() {
    if (this.#isEncryption && this.#isPadded) return this.#processBlocks(addPadding(this.#pendingBytes));
    if (this.#pendingBytes.length !== (this.#isPadded ? BLOCK_BYTES : 0)) {
      const message = "error:1C80006B:Provider routines::wrong final block length";
      throw createCryptoError("ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH", message);
    }
    const output = this.#isPadded ? removePadding(this.#processBlocks(this.#pendingBytes)) : NO_BYTES;
    if (!output) throw createCryptoError("ERR_OSSL_BAD_DECRYPT", "error:1C800064:Provider routines::bad decrypt");
    return output;
  }

  /** @type {(bytes: Uint8Array, encoding: unknown, method: "write" | "end") => any} */
  #formatOutput(bytes, encoding, method) {
    if (!encoding || encoding === "buffer") return toBuffer(bytes);
    this.#decoder ??= new StringDecoder(encoding);
    return this.#decoder[method](bytes);
  }
}

export class Cipheriv extends Cipher {
  /** @param {unknown[]} args */
  constructor(...args) {
    super(true, args);
  }
}

export class Decipheriv extends Cipher {
  /** @param {unknown[]} args */
  constructor(...args) {
    super(false, args);
  }
}
