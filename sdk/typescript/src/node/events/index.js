// node:events.

import { subscribeToAbort } from "../../globals/abort.js";
import { createAbortError, createTypeError, validateSignal, validateType } from "../errors.js";
import { globals } from "../properties.js";
import { defineUnsupported, throwUnsupported } from "../unsupported.js";
import { EventEmitter } from "./emitter.js";

/** An EventTarget has no limit, so this only stores what `setMaxListeners` was given. */
const maxListenerCounts = new WeakMap();

/**
 * Listens on an EventEmitter or an EventTarget until an error or an abort. Returns a function that unsubscribes.
 * @type {(emitter: any, listeners: [unknown, Function][], signal: any, onError: (error: unknown) => void) => () => void}
 */
function subscribe(emitter, listeners, signal, onError) {
  validateSignal(signal);
  if (signal?.aborted) throw createAbortError(signal.reason);
  const isEmitter = typeof emitter?.on === "function";
  if (!isEmitter && !emitter?.addEventListener) throw createTypeError("emitter", "EventEmitter", emitter);
  if (isEmitter && listeners[0][0] !== "error") listeners.push(["error", onError]);
  for (const entry of listeners) emitter[isEmitter ? "on" : "addEventListener"](...entry);
  const unsubscribeAbort = subscribeToAbort(signal, () => onError(createAbortError(signal.reason)));
  return () => {
    unsubscribeAbort();
    for (const entry of listeners) emitter[isEmitter ? "removeListener" : "removeEventListener"](...entry);
  };
}

/** @type {(emitter: any, name: unknown, options?: any) => Promise<unknown[]>} */
export function waitForEvent(emitter, name, options) {
  return new Promise((resolve, reject) => {
    /** @type {(settle: Function, outcome: unknown) => void} */
    const finish = (settle, outcome) => {
      unsubscribe();
      settle(outcome);
    };
    const onEvent = (/** @type {unknown[]} */ ...args) => finish(resolve, args);
    const unsubscribe = subscribe(emitter, [[name, onEvent]], options?.signal, (error) => finish(reject, error));
  });
}

/** @type {(emitter: any, name: unknown, options?: any) => AsyncIterableIterator<unknown[]>} */
function iterateEvents(emitter, name, options) {
  /** @type {unknown[][]} */
  const events = [];
  /** @type {{ resolve: Function, reject: Function }[]} */
  const consumers = [];
  /** @type {unknown[]} */
  const errors = [];
  let isClosed = false;

  const serveConsumers = () => {
    while (consumers.length > 0 && (events.length > 0 || isClosed)) {
      const [{ resolve, reject }] = consumers.splice(0, 1);
      if (events.length > 0) resolve({ value: events.shift(), done: false });
      else if (errors.length > 0) reject(errors.pop());
      else resolve({ value: undefined, done: true });
    }
  };
  const close = (/** @type {unknown[]} */ ...causes) => {
    errors.push(...causes);
    isClosed = true;
    unsubscribe();
    serveConsumers();
  };
  const onEvent = (/** @type {unknown[]} */ ...args) => {
    events.push(args);
    serveConsumers();
  };
  const closeListeners = (options?.close ?? []).map((/** @type {unknown} */ closeName) => [closeName, () => close()]);
  const unsubscribe = subscribe(emitter, [[name, onEvent], ...closeListeners], options?.signal, close);
  return /** @type {any} */ ({
    next: () =>
      new Promise((resolve, reject) => {
        consumers.push({ resolve, reject });
        serveConsumers();
      }),
    return() {
      close();
      return Promise.resolve({ value: undefined, done: true });
    },
    throw: close,
    [Symbol.asyncIterator]() {
      return this;
    },
  });
}

/** @type {import("../properties.js").Methods} */
const FUNCTIONS = {
  once: waitForEvent,
  on: iterateEvents,
  listenerCount: (emitter, name) => emitter.listenerCount(name),
  getEventListeners: (emitter, name) =>
    emitter.listeners ? emitter.listeners(name) : throwUnsupported("events.getEventListeners of an EventTarget"),
  getMaxListeners: (target) =>
    target.getMaxListeners?.() ?? maxListenerCounts.get(target) ?? EventEmitter.defaultMaxListeners,
  setMaxListeners(count = EventEmitter.defaultMaxListeners, ...targets) {
    if (targets.length === 0) EventEmitter.defaultMaxListeners = count;
    for (const target of targets) {
      if (target.setMaxListeners) target.setMaxListeners(count);
      else maxListenerCounts.set(target, count);
    }
  },
  addAbortListener(signal, listener) {
    validateSignal(signal ?? null, "signal");
    validateType(listener, "listener", "function");
    if (signal.aborted) globals.queueMicrotask(listener);
    return { [Symbol.dispose]: subscribeToAbort(signal, listener) };
  },
};

export const eventsModule = Object.assign(EventEmitter, FUNCTIONS);
defineUnsupported(eventsModule, "events", "EventEmitterAsyncResource");
