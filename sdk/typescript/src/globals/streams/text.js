// The streams that encode and decode text.

import { TextDecoder, TextEncoder } from "../encoding.js";
import { defineInterface } from "../webidl.js";
import { TransformStream } from "./transform.js";

const TRAILING_HIGH_SURROGATE = /^[\ud800-\udbff]$/;

class ConversionStream {
  #stream;

  /**
   * @param {(chunk: any) => { length: number }} convertChunk
   * @param {() => { length: number }} convertRemainder
   */
  constructor(convertChunk, convertRemainder) {
    /** @type {(output: { length: number }, controller: any) => unknown} */
    const enqueueOutput = (output, controller) => output.length > 0 && controller.enqueue(output);
    this.#stream = new TransformStream({
      /** @type {(chunk: unknown, controller: unknown) => unknown} */
      transform: (chunk, controller) => enqueueOutput(convertChunk(chunk), controller),
      flush: (/** @type {unknown} */ controller) => enqueueOutput(convertRemainder(), controller),
    });
  }

  get readable() {
    return this.#stream.readable;
  }

  get writable() {
    return this.#stream.writable;
  }
}

export class TextEncoderStream extends ConversionStream {
  constructor() {
    const encoder = new TextEncoder();
    let pendingSurrogate = "";
    super((chunk) => {
      const text = `${pendingSurrogate}${chunk}`;
      pendingSurrogate = TRAILING_HIGH_SURROGATE.test(text.slice(-1)) ? text.slice(-1) : "";
      return encoder.encode(pendingSurrogate ? text.slice(0, -1) : text);
    }, () => encoder.encode(pendingSurrogate));
  }

  get encoding() {
    return "utf-8";
  }
}

export class TextDecoderStream extends ConversionStream {
  #decoder;

  /** @param {{ fatal?: boolean, ignoreBOM?: boolean }} options */
  constructor(label = "utf-8", options = {}) {
    const decoder = new TextDecoder(label, options);
    super((chunk) => decoder.decode(chunk ?? null, { stream: true }), () => decoder.decode());
    this.#decoder = decoder;
  }

  get encoding() {
    return this.#decoder.encoding;
  }

  get fatal() {
    return this.#decoder.fatal;
  }

  get ignoreBOM() {
    return this.#decoder.ignoreBOM;
  }
}

defineInterface(TextEncoderStream, ["encoding"]);
defineInterface(TextDecoderStream, ["encoding", "fatal", "ignoreBOM"]);
