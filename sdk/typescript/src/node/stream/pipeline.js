// `stream.pipeline`.

import { subscribeToAbort } from "../../globals/abort.js";
import { isThenable } from "../../conversions.js";
import { nextTick } from "../callbacks.js";
import { createAbortError, createError, createTypeError, validateSignal, validateType } from "../errors.js";
import { globals } from "../properties.js";
import { isNodeStream, watchCompletion } from "./finished.js";
import { createReadableFrom, isIterable } from "./iteration.js";
import { convertFromWritableStream } from "./web.js";

/** @param {any} source */
const toReadable = (source) => isNodeStream(source) ? source : createReadableFrom(source);

/**
 * Connects streams, iterables and functions, and returns the last stage.
 * @type {(args: any[], options: any, callback: (error: any, result: unknown) => void) => any}
 */
function connectStages(args, { signal, end = true }, callback) {
  const stages = args.length === 1 && Array.isArray(args[0]) ? args[0] : args;
  if (stages.length < 2) throw createError(TypeError, "ERR_MISSING_ARGS", 'The "streams" argument must be specified');
  validateSignal(signal);
  const controller = stages.some((stage) => typeof stage === "function") ? new globals.AbortController() : undefined;
  const unfinishedStreams = new Set();
  let pendingCount = 0;
  /** @type {any} */
  let firstError;
  /** @type {unknown} */
  let result;

  const fail = (/** @type {unknown} */ error) => {
    if (!firstError || firstError.code === "ERR_STREAM_PREMATURE_CLOSE") firstError = error;
    for (const stream of unfinishedStreams) if (!stream._isStdio) stream.destroy?.(firstError);
    controller?.abort();
  };
  const abort = () => fail(createAbortError(signal.reason));
  const unsubscribeAbort = subscribeToAbort(signal, abort);
  const completeStage = (/** @type {unknown} */ error) => {
    if (error) fail(error);
    if (--pendingCount > 0) return;
    unsubscribeAbort();
    nextTick(callback, firstError, result);
  };
  /** @type {(stream: any, sides: object) => void} */
  const watchStream = (stream, sides) => {
    pendingCount++;
    unfinishedStreams.add(stream);
    watchCompletion(stream, sides, (/** @type {any} */ error) => {
      unfinishedStreams.delete(stream);
      // A consumer that stops iterating early destroys its source with this error.
      completeStage(error?.name === "AbortError" && !signal?.aborted ? undefined : error);
    });
  };

  /** @type {any} */
  let source;
  for (const [index, stage] of stages.entries()) {
    const isLast = index === stages.length - 1;
    if (typeof stage === "function") {
      const context = { signal: controller.signal };
      source = index === 0 ? stage(context) : stage(source, context);
      if (isLast && isThenable(source)) {
        pendingCount++;
        source.then((value) => result = value).then(() => completeStage(undefined), completeStage);
      } else if (isLast) watchStream(source = toReadable(source).resume(), { writable: false });
    } else if (index === 0) {
      if (!isNodeStream(stage) && !isIterable(stage)) throw createTypeError("source", "Stream Iterable", stage);
      source = stage;
      if (isNodeStream(stage)) watchStream(stage, { writable: false });
    } else {
      const isWebTransform = Boolean(stage.writable?.getWriter);
      const webSink = isWebTransform ? stage.writable : stage.getWriter && stage;
      const destination = webSink ? convertFromWritableStream(webSink, { objectMode: true }) : stage;
      const input = toReadable(source);
      const isEnded = (end || !isLast) && !destination._isStdio;
      if (!unfinishedStreams.has(input)) watchStream(input, { writable: false });
      if (isEnded) watchStream(destination, isLast || webSink ? { readable: false } : {});
      input.pipe(destination, { end: isEnded });
      source = isWebTransform ? stage.readable : stage;
    }
  }
  if (signal?.aborted) abort();
  return source;
}

/** @param {any[]} args */
export function runPipeline(...args) {
  const callback = validateType(args.pop(), "streams[stream.length - 1]", "function");
  return connectStages(args, {}, callback);
}

/** @param {any[]} args */
export function waitForPipeline(...args) {
  return new Promise((resolve, reject) => {
    const last = args.at(-1);
    const hasOptions = typeof last === "object" && !isNodeStream(last) && !isIterable(last) && !last.getWriter &&
      !last.writable;
    const options = hasOptions ? args.pop() : {};
    connectStages(args, options, (error, result) => error ? reject(error) : resolve(result));
  });
}
