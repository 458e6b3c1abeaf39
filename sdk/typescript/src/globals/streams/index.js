// The classes of the Streams standard. They are globals, and the exports of node:stream/web.

export {
  ReadableByteStreamController,
  ReadableStreamBYOBRequest,
  ReadableStreamDefaultController,
} from "./controllers.js";
export { ByteLengthQueuingStrategy, CountQueuingStrategy } from "./queue.js";
export { ReadableStream, ReadableStreamBYOBReader, ReadableStreamDefaultReader } from "./readable.js";
export { TextDecoderStream, TextEncoderStream } from "./text.js";
export { TransformStream, TransformStreamDefaultController } from "./transform.js";
export { WritableStream, WritableStreamDefaultController, WritableStreamDefaultWriter } from "./writable.js";
