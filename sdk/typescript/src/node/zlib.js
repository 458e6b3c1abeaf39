// node:zlib. The host processes each input in one call, so a stream produces its output when it ends.

import node from "tapgate:javascript/node";
import { callHost } from "../failure.js";
import { concatenateBytes } from "../globals/bytes.js";
import { toByteView } from "./buffer/bytes.js";
import { toBuffer } from "./buffer/index.js";
import { toCallbackFunction } from "./callbacks.js";
import { createError, validateInteger } from "./errors.js";
import { Transform } from "./stream/duplex.js";
import { defineUnsupported, rejectOptions, throwUnsupported } from "./unsupported.js";

const DEFAULT_LEVEL = 6;

const constants = {
  Z_NO_FLUSH: 0,
  Z_PARTIAL_FLUSH: 1,
  Z_SYNC_FLUSH: 2,
  Z_FULL_FLUSH: 3,
  Z_FINISH: 4,
  Z_BLOCK: 5,
  Z_OK: 0,
  Z_STREAM_END: 1,
  Z_DATA_ERROR: -3,
  Z_BUF_ERROR: -5,
  Z_NO_COMPRESSION: 0,
  Z_BEST_SPEED: 1,
  Z_BEST_COMPRESSION: 9,
  Z_DEFAULT_COMPRESSION: -1,
  Z_DEFAULT_STRATEGY: 0,
  BROTLI_OPERATION_FLUSH: 1,
  ZSTD_e_flush: 1,
};

/** @typedef {"gzip" | "zlib" | "raw"} Format */
/** @typedef {(bytes: Uint8Array, options: any) => Uint8Array} Codec */

/** @type {(format: Format) => Codec} */
const createCompressor = (format) => (bytes, { level = -1 }) => {
  validateInteger(level, "options.level", -1, constants.Z_BEST_COMPRESSION);
  return callHost(() => node.compress(format, level < 0 ? DEFAULT_LEVEL : level, bytes));
};

/** @param {Uint8Array} bytes */
const hasGzipHeader = (bytes) => bytes[0] === 0x1f && (bytes[1] ?? 0x8b) === 0x8b;

/** @type {(code: "Z_DATA_ERROR" | "Z_BUF_ERROR", message: string) => Error} */
const createZlibError = (code, message) => Object.assign(new Error(message), { errno: constants[code], code });

/** @type {(format?: Format) => Codec} */
const createDecompressor = (format) => (bytes, options) => {
  const actualFormat = format ?? (hasGzipHeader(bytes) ? "gzip" : "zlib");
  const hasHeader = actualFormat === "gzip" ? hasGzipHeader(bytes) : (bytes[0] * 256 + bytes[1]) % 31 === 0;
  if (actualFormat !== "raw" && bytes.length >= 2 && !hasHeader) {
    throw createZlibError("Z_DATA_ERROR", "incorrect header check");
  }
  try {
    return callHost(() => node.decompress(actualFormat, bytes));
  } catch (/** @type {any} */ error) {
    if (error.code === "invalid") throw createZlibError("Z_DATA_ERROR", error.message);
    if (error.code !== "failed") throw error;
    if ((options.finishFlush ?? constants.Z_FINISH) === constants.Z_FINISH) {
      throw createZlibError("Z_BUF_ERROR", error.message);
    }
    return bytes.length === 0 ? bytes : throwUnsupported("decompressing truncated data with the option `finishFlush`");
  }
};

/** @type {Record<string, Codec>} */
const CODECS = {
  Gzip: createCompressor("gzip"),
  Deflate: createCompressor("zlib"),
  DeflateRaw: createCompressor("raw"),
  Gunzip: createDecompressor("gzip"),
  Inflate: createDecompressor("zlib"),
  InflateRaw: createDecompressor("raw"),
  Unzip: createDecompressor(),
};

/** @type {(codec: Codec, input: unknown, options: any) => Uint8Array} */
function applyCodec(codec, input, options) {
  rejectOptions(options, "node:zlib", ["dictionary", "info"]);
  const output = codec(toByteView(input, "buffer"), options ?? {});
  if (output.length > options?.maxOutputLength) {
    const message = `Cannot create a Buffer larger than ${options.maxOutputLength} bytes`;
    throw createError(RangeError, "ERR_BUFFER_TOO_LARGE", message);
  }
  return toBuffer(output);
}

class ZlibStream extends Transform {
  /** @type {Uint8Array[]} */
  #chunks = [];
  #processInput;
  bytesWritten = 0;

  /**
   * @param {Codec} codec
   * @param {any} options
   */
  constructor(codec, options) {
    super({ ...options, flush: undefined });
    this.#processInput = () => applyCodec(codec, concatenateBytes(this.#chunks), options);
  }

  /** @type {(chunk: Uint8Array, encoding: string, callback: () => void) => void} */
  _transform(chunk, _, callback) {
    this.#chunks.push(new Uint8Array(chunk));
    this.bytesWritten += chunk.length;
    callback();
  }

  /** @param {(error: unknown, output: unknown) => void} callback */
  _flush(callback) {
    toCallbackFunction(this.#processInput)(callback);
  }

  /** @param {() => void} [callback] */
  close(callback) {
    if (callback) this.once("close", callback);
    this.destroy();
  }
}
defineUnsupported(ZlibStream.prototype, "zlib.Zlib", "flush params reset");

/** @type {Record<string, any>} */
export const zlibModule = {
  constants,
  codes: { Z_OK: 0, Z_STREAM_END: 1, Z_DATA_ERROR: -3, Z_BUF_ERROR: -5 },
  // The engine represents a `u32` as a signed integer.
  /** @type {(data: unknown, value?: number) => number} */
  crc32: (data, value = 0) =>
    node.computeCrc32(toByteView(data, "data"), validateInteger(value, "value", 0, 2 ** 32 - 1) | 0) >>> 0,
};

for (const [className, codec] of Object.entries(CODECS)) {
  const functionName = className[0].toLowerCase() + className.slice(1);
  /** @type {(input: unknown, options: unknown) => Uint8Array} */
  const processInput = (input, options) => applyCodec(codec, input, options);
  zlibModule[`${functionName}Sync`] = processInput;
  zlibModule[functionName] = toCallbackFunction(processInput);
  zlibModule[className] = class extends ZlibStream {
    /** @param {unknown} options */
    constructor(options) {
      super(codec, options);
    }
  };
  zlibModule[`create${className}`] = (/** @type {unknown} */ options) => new zlibModule[className](options);
}

for (const className of ["BrotliCompress", "BrotliDecompress", "ZstdCompress", "ZstdDecompress"]) {
  const functionName = className[0].toLowerCase() + className.slice(1);
  defineUnsupported(zlibModule, "zlib", `${className} create${className} ${functionName} ${functionName}Sync`);
}
defineUnsupported(zlibModule, "zlib", "ZipEntry ZipFile ZipBuffer createZipArchive createZipArchiveSync zipFiles");
