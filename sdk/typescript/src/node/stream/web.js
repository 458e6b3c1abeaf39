// Converts between the streams of Node.js and web streams.

import { globals } from "../properties.js";
import { waitForCompletion } from "./finished.js";
import { createReadableFrom } from "./iteration.js";
import { Writable } from "./writable.js";

/** @type {(stream: any, options?: object) => any} */
export const convertFromReadableStream = (stream, options) =>
  createReadableFrom(stream, { objectMode: false, highWaterMark: undefined, ...options });

/** @param {any} stream */
export function convertToReadableStream(stream) {
  const iterator = stream[Symbol.asyncIterator]();
  return new globals.ReadableStream({
    pull: (/** @type {any} */ controller) =>
      iterator.next().then((/** @type {IteratorResult<any>} */ { done, value }) => {
        if (done) controller.close();
        else {controller.enqueue(
            value instanceof Uint8Array && !stream.readableObjectMode ? new Uint8Array(value) : value,
          );}
      }),
    cancel: () => void stream.destroy(),
  });
}

/** @type {(stream: any, options?: object) => any} */
export function convertFromWritableStream(stream, options) {
  const writer = stream.getWriter();
  /** @type {import("../properties.js").Methods} */
  const methods = {
    write: (chunk, _, callback) => writer.write(chunk).then(() => callback(), callback),
    final: (callback) => writer.close().then(() => callback(), callback),
    destroy(error, callback) {
      if (this.writableFinished) callback(error);
      else writer.abort(error).then(() => callback(error), () => callback(error));
    },
  };
  return new Writable({ ...options, ...methods });
}

/** @param {any} stream */
export function convertToWritableStream(stream) {
  /** @type {import("../properties.js").Methods} */
  const sink = {
    start: (controller) => void stream.on("error", (/** @type {unknown} */ error) => controller.error(error)),
    write: (chunk) =>
      new Promise((resolve, reject) =>
        stream.write(chunk, (/** @type {unknown} */ error) => error ? reject(error) : resolve(undefined))
      ),
    close: () => waitForCompletion(stream.end(), { readable: false }),
    abort: (reason) => void stream.destroy(reason),
  };
  return new globals.WritableStream(sink);
}
