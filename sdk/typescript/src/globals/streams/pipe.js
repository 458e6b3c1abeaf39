// Moves chunks between streams: `pipeTo` and `tee`.

import { createDeferred, onSettled } from "../../runtime/promise.js";
import { enqueueMicrotask } from "../../runtime/tasks.js";
import { requireSignal, subscribeToAbort } from "../abort.js";
import { createStateError } from "./algorithms.js";

/** @typedef {import("./readable-state.js").ReadableState} ReadableState */
/** @typedef {import("./readable-state.js").Completion} Completion */
/** @typedef {(completion: Completion) => void} Action */

const ignoreResult = () => {};

/**
 * @param {ReadableState} source
 * @param {import("./writable-state.js").WritableState} destination
 * @param {{ preventClose?: boolean, preventAbort?: boolean, preventCancel?: boolean, signal?: unknown }} options
 * @param {Completion} completion
 */
export function pipeStream(source, destination, options, completion) {
  const signal = options.signal === undefined ? undefined : requireSignal(options.signal);
  destination.requireUnlocked();
  const readLock = source.acquireLock();
  const writeLock = destination.acquireLock();
  source.isDisturbed = true;
  let isShuttingDown = false;
  /** @type {unknown} */
  let lastWrite;

  /** @type {(error: unknown) => Action[]} */
  const listAbortActions = (error) => options.preventAbort ? [] : [(done) => destination.abort(error, done)];
  /** @type {(error: unknown) => Action[]} */
  const listCancelActions = (error) =>
    options.preventCancel || source.status !== "readable" ? [] : [(done) => source.cancel(error, done)];

  /** @param {{ error: unknown } | undefined} failure */
  const finishPipe = (failure) => {
    destination.releaseLock();
    source.releaseLock();
    unsubscribe();
    if (failure) completion.reject(failure.error);
    else completion.resolve();
  };

  /** @type {(actions: Action[], failure?: { error: unknown }) => void} */
  const runActions = (actions, failure) => {
    let pendingCount = actions.length + 1;
    const resolve = () => --pendingCount === 0 && finishPipe(failure);
    const reject = (/** @type {unknown} */ error) => {
      failure = { error };
      resolve();
    };
    for (const action of actions) action({ resolve, reject });
    resolve();
  };

  /** @type {typeof runActions} */
  const shutDown = (actions, failure) => {
    if (isShuttingDown) return;
    isShuttingDown = true;
    // The chunks that were already read are written first.
    const waitForWrites = () => {
      const awaitedWrite = lastWrite;
      const onWritten = () => awaitedWrite === lastWrite ? runActions(actions, failure) : waitForWrites();
      onSettled(awaitedWrite, onWritten, onWritten);
    };
    waitForWrites();
  };

  const onSourceError = (/** @type {unknown} */ error) => shutDown(listAbortActions(error), { error });
  const onDestinationError = (/** @type {unknown} */ error) => shutDown(listCancelActions(error), { error });
  const onSourceClose = () => shutDown(options.preventClose ? [] : [(done) => destination.closeUnlessClosed(done)]);
  const onAbort = () => {
    const error = signal?.reason;
    shutDown([...listAbortActions(error), ...listCancelActions(error)], { error });
  };

  const pipeNextChunk = () =>
    onSettled(writeLock.ready.promise, () => {
      if (isShuttingDown) return;
      source.read({
        onChunk(chunk) {
          const write = createDeferred("none");
          lastWrite = write.promise;
          // The sink must not run inside the source's call of `enqueue`.
          enqueueMicrotask(() => {
            destination.write(chunk, write);
            pipeNextChunk();
          });
        },
        onClose: ignoreResult,
        onError: ignoreResult,
      });
    }, ignoreResult);

  const unsubscribe = subscribeToAbort(signal, onAbort);
  if (signal?.aborted) return onAbort();
  onSettled(readLock.closed.promise, onSourceClose, onSourceError);
  onSettled(writeLock.closed.promise, ignoreResult, onDestinationError);
  if (source.status === "readable" && destination.isClosing) {
    return onDestinationError(createStateError("Destination WritableStream is closed"));
  }
  pipeNextChunk();
}

/**
 * @param {ReadableState} source
 * @param {ReadableState[]} branches
 */
export function teeStream(source, branches) {
  const lock = source.acquireLock();
  const cancellation = createDeferred("none");
  /** @type {Map<ReadableState, unknown>} */
  const cancelReasons = new Map();
  let isReading = false;
  let shouldReadAgain = false;

  /** @param {(branch: ReadableState) => void} endBranch */
  const endBranches = (endBranch) => {
    branches.forEach(endBranch);
    if (cancelReasons.size < branches.length) cancellation.resolve();
  };

  const readChunk = () => {
    shouldReadAgain = isReading;
    if (isReading) return;
    isReading = true;
    source.read({
      // The delay lets an error of the source reach the branches before a chunk that was read at the same time.
      onChunk: (chunk) =>
        enqueueMicrotask(() => {
          shouldReadAgain = false;
          const chunks = [chunk, source.isByteStream ? chunk.slice() : chunk];
          branches.forEach((branch, index) => branch.isOpen && branch.enqueue(chunks[index]));
          isReading = false;
          if (shouldReadAgain) readChunk();
        }),
      onClose: () => endBranches((branch) => branch.isOpen && branch.requestClose()),
      onError: ignoreResult,
    });
  };

  for (const branch of branches) {
    branch.pullAlgorithm = readChunk;
    branch.cancelAlgorithm = (reason) => {
      cancelReasons.set(branch, reason);
      if (cancelReasons.size === branches.length) {
        source.cancel(branches.map((it) => cancelReasons.get(it)), cancellation);
      }
      return cancellation.promise;
    };
  }
  onSettled(lock.closed.promise, ignoreResult, (error) => endBranches((branch) => branch.fail(error)));
}
