// `stream.finished`.

import { subscribeToAbort } from "../../globals/abort.js";
import { nextTick } from "../callbacks.js";
import { createAbortError, createError, createTypeError, validateSignal, validateType } from "../errors.js";
import { getState } from "./base.js";

/** @param {any} value */
export const isNodeStream = (value) => typeof value?.on === "function" && Boolean(value.pipe || value.write);

/**
 * Calls back once when the stream has ended, failed or closed, and returns a function that removes its listeners.
 * @type {(stream: any, options: any, callback?: any) => () => void}
 */
export function watchCompletion(stream, options, callback) {
  if (typeof options === "function") return watchCompletion(stream, {}, options);
  validateType(callback, "callback", "function");
  validateSignal(options?.signal);
  if (!isNodeStream(stream)) throw createTypeError("stream", "Stream", stream);

  const state = getState(stream);
  const hasReadableSide = state ? Boolean(stream._readableState) : Boolean(stream.readable ?? !stream.write);
  const hasWritableSide = state ? Boolean(stream._writableState) : Boolean(stream.writable ?? stream.write);
  const waitsForEnd = options?.readable ?? hasReadableSide;
  const waitsForFinish = options?.writable ?? hasWritableSide;
  const waitsForClose = state?.autoDestroy && state.emitClose && !state.closed && waitsForEnd === hasReadableSide &&
    waitsForFinish === hasWritableSide;
  let isEndPending = waitsForEnd && !stream._readableState?.endEmitted;
  let isFinishPending = waitsForFinish && !stream._writableState?.finished;
  let isComplete = false;

  const complete = (/** @type {unknown[]} */ ...errors) => {
    if (isComplete) return;
    isComplete = true;
    unsubscribeAbort();
    callback.apply(stream, errors);
  };
  const completeIfDone = () => !isEndPending && !isFinishPending && !waitsForClose && complete();
  const onClose = () => {
    const readState = stream._readableState;
    const isConsumed = readState?.ended && readState.length === 0;
    if (state?.errored) complete(state.errored);
    else if ((isEndPending && !isConsumed) || isFinishPending) {
      complete(createError(Error, "ERR_STREAM_PREMATURE_CLOSE", "Premature close"));
    } else complete();
  };
  const listeners = Object.entries({
    end() {
      isEndPending = false;
      completeIfDone();
    },
    finish() {
      isFinishPending = false;
      completeIfDone();
    },
    close: onClose,
    ...(options?.error === false ? {} : { error: complete }),
  });
  for (const [name, listener] of listeners) stream.on(name, listener);
  const abort = () => complete(createAbortError(options.signal.reason));
  const unsubscribeAbort = subscribeToAbort(options?.signal, abort);

  if (options?.signal?.aborted) nextTick(abort);
  else if (state?.closed || (state?.errorEmitted && !waitsForClose)) nextTick(onClose);
  else nextTick(completeIfDone);
  return () => {
    isComplete = true;
    unsubscribeAbort();
    for (const [name, listener] of listeners) stream.removeListener(name, listener);
  };
}

/** @type {(stream: any, options?: any) => Promise<void>} */
export function waitForCompletion(stream, options) {
  return new Promise((resolve, reject) => {
    const removeListeners = watchCompletion(stream, options ?? {}, (/** @type {unknown} */ error) => {
      if (options?.cleanup) removeListeners();
      if (error) reject(error);
      else resolve();
    });
  });
}
