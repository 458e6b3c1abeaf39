import runtime from "tapgate:javascript/runtime";
import { toBytes } from "../conversions.js";
import { throwUnsupported } from "../node/unsupported.js";
import { concatenateBytes } from "./bytes.js";
import { DOMException } from "./dom-exception.js";
import { createCodedError, defineInterface } from "./webidl.js";

const NO_BYTES = new Uint8Array(0);
const STREAMABLE_ENCODING = /^(utf-8$|windows-|iso-8859-|koi8-)/;

export class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(input = "") {
    return toBytes(String(input), "the text");
  }

  /** @type {(input: string, destination: Uint8Array) => { read: number, written: number }} */
  encodeInto(input, destination) {
    const fitting = this.encode(input).subarray(0, destination.length);
    const written = findIncompleteSequence(fitting);
    destination.set(fitting.subarray(0, written));
    return { read: runtime.decode("utf-8", fitting.subarray(0, written), true)[0].length, written };
  }
}

export class TextDecoder {
  #pendingBytes = NO_BYTES;
  #hasStarted = false;

  /** @param {{ fatal?: boolean, ignoreBOM?: boolean }} options */
  constructor(label = "utf-8", options = {}) {
    const encoding = runtime.encodingName(String(label).toWellFormed());
    if (!encoding) {
      throw createCodedError(RangeError, "ERR_ENCODING_NOT_SUPPORTED", `The "${label}" encoding is not supported`);
    }
    this.encoding = encoding;
    this.fatal = Boolean(options.fatal);
    this.ignoreBOM = Boolean(options.ignoreBOM);
  }

  /**
   * @param {ArrayBuffer | ArrayBufferView} input
   * @returns {string}
   */
  decode(input = NO_BYTES, { stream = false } = {}) {
    if (stream && !STREAMABLE_ENCODING.test(this.encoding)) {
      throwUnsupported(`the option \`stream\` for ${this.encoding}`);
    }
    let bytes = toBytes(input, "the input");
    if (this.#pendingBytes.length > 0) bytes = concatenateBytes([this.#pendingBytes, bytes]);
    const end = stream && this.encoding === "utf-8" ? findIncompleteSequence(bytes) : bytes.length;
    const [text, isMalformed] = runtime.decode(
      this.encoding,
      bytes.subarray(0, end),
      this.ignoreBOM || this.#hasStarted,
    );
    this.#pendingBytes = bytes.slice(end);
    this.#hasStarted = stream && (this.#hasStarted || end > 0);
    if (isMalformed && this.fatal) {
      throw createCodedError(
        TypeError,
        "ERR_ENCODING_INVALID_ENCODED_DATA",
        `The encoded data was not valid for encoding ${this.encoding}`,
      );
    }
    return text;
  }
}

/**
 * Returns the index at which a trailing incomplete UTF-8 sequence starts, or the length if there is none.
 * @param {Uint8Array} encoded
 */
function findIncompleteSequence(encoded) {
  for (let distance = 1; distance <= Math.min(3, encoded.length); distance++) {
    const leadingOnes = Math.clz32(~(encoded[encoded.length - distance] << 24));
    if (leadingOnes !== 1) return leadingOnes > distance ? encoded.length - distance : encoded.length;
  }
  return encoded.length;
}

/**
 * The engine's functions throw its own DOMException, which is neither an Error object nor the global class.
 * @param {"atob" | "btoa"} name
 */
function wrapBase64Function(name) {
  const convert = Reflect.get(globalThis, name);
  return (/** @type {string} */ text) => {
    try {
      return convert(text);
    } catch (/** @type {any} */ error) {
      throw error.name === "InvalidCharacterError" ? new DOMException("Invalid character", error.name) : error;
    }
  };
}

export const atob = wrapBase64Function("atob");
export const btoa = wrapBase64Function("btoa");

defineInterface(TextEncoder);
defineInterface(TextDecoder);
