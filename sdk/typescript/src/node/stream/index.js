// node:stream, node:stream/promises and node:stream/consumers.

import { concatenateBytes } from "../../globals/bytes.js";
import { toByteView } from "../buffer/bytes.js";
import { toBuffer } from "../buffer/index.js";
import { PROMISIFY_CUSTOM } from "../callbacks.js";
import { validateInteger } from "../errors.js";
import { globals } from "../properties.js";
import { defineUnsupported } from "../unsupported.js";
import { addAbortSignal, defaultHighWaterMarks, Stream } from "./base.js";
import { Duplex, PassThrough, Transform } from "./duplex.js";
import { waitForCompletion, watchCompletion } from "./finished.js";
import { collectChunks, createReadableFrom, ITERATION_METHODS } from "./iteration.js";
import { runPipeline, waitForPipeline } from "./pipeline.js";
import { Readable } from "./readable.js";
import * as web from "./web.js";
import { Writable } from "./writable.js";

export { Duplex, PassThrough, Readable, Stream, Transform, Writable };

Object.assign(Readable.prototype, ITERATION_METHODS);
Object.assign(Readable, {
  from: createReadableFrom,
  fromWeb: web.convertFromReadableStream,
  toWeb: web.convertToReadableStream,
});
Object.assign(Writable, { fromWeb: web.convertFromWritableStream, toWeb: web.convertToWritableStream });
defineUnsupported(Readable.prototype, "Readable.prototype", "compose");
defineUnsupported(Duplex, "Duplex", "from fromWeb toWeb");

export const streamPromisesModule = { finished: waitForCompletion, pipeline: waitForPipeline };

/** @type {import("../properties.js").Methods} */
const FUNCTIONS = {
  addAbortSignal,
  finished: watchCompletion,
  pipeline: runPipeline,
  isReadable: (stream) => stream?.readable ?? null,
  isWritable: (stream) => stream?.writable ?? null,
  isErrored: (stream) => Boolean(stream?.errored),
  isDestroyed: (stream) => stream?.destroyed ?? null,
  isDisturbed: (stream) => Boolean(stream?.readableDidRead || stream?.readableAborted),
  getDefaultHighWaterMark: (isObjectMode) => defaultHighWaterMarks[isObjectMode ? "objects" : "bytes"],
  setDefaultHighWaterMark(isObjectMode, value) {
    defaultHighWaterMarks[isObjectMode ? "objects" : "bytes"] = validateInteger(value, "value");
  },
};
for (const [name, value] of Object.entries(streamPromisesModule)) {
  Object.defineProperty(FUNCTIONS[name], PROMISIFY_CUSTOM, { value });
}

export const streamModule = Object.assign(Stream, FUNCTIONS, { Stream, Readable, Writable, Duplex, Transform });
Object.assign(streamModule, { PassThrough, promises: streamPromisesModule });
defineUnsupported(streamModule, "stream", "compose destroy duplexPair");

/** @type {(convert: (bytes: Uint8Array) => unknown) => (stream: unknown) => Promise<unknown>} */
const createConsumer = (convert) => (stream) =>
  collectChunks(stream).then((chunks) => convert(concatenateBytes(chunks.map((chunk) => toByteView(chunk, "chunk")))));

/** @param {Uint8Array} bytes */
const decodeUtf8 = (bytes) => new globals.TextDecoder().decode(bytes);

export const streamConsumersModule = {
  bytes: createConsumer((bytes) => bytes),
  buffer: createConsumer(toBuffer),
  arrayBuffer: createConsumer((bytes) => bytes.buffer),
  blob: createConsumer((bytes) => new globals.Blob([bytes])),
  text: createConsumer(decodeUtf8),
  json: createConsumer((bytes) => JSON.parse(decodeUtf8(bytes))),
};
