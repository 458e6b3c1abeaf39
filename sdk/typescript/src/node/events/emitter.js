// EventEmitter. Packages read `_events`, so it has the layout of Node.js: one listener, or an array of them.

import { detachResult } from "../../globals/webidl.js";
import { nextTick } from "../callbacks.js";
import { createError, createRangeError, validateType } from "../errors.js";
import { inspect } from "../inspect/index.js";

const CAPTURES_REJECTIONS = Symbol("kCapture");

/** @type {any} */
export const EventEmitter = /** @this {any} */ function EventEmitter(/** @type {unknown} */ options) {
  initializeEmitter(this, options);
};

Object.assign(EventEmitter, {
  EventEmitter,
  usingDomains: false,
  defaultMaxListeners: 10,
  captureRejections: false,
  captureRejectionSymbol: Symbol.for("nodejs.rejection"),
  errorMonitor: Symbol("events.errorMonitor"),
  /** @type {(this: unknown, options: unknown) => void} */
  init: function (options) {
    initializeEmitter(this, options);
  },
});

/** @type {(emitter: any, options: any) => void} */
function initializeEmitter(emitter, options) {
  if (!emitter._events || emitter._events === Object.getPrototypeOf(emitter)._events) resetListeners(emitter);
  emitter._maxListeners ||= undefined;
  emitter[CAPTURES_REJECTIONS] = Boolean(options?.captureRejections || EventEmitter.captureRejections);
}

/** @param {any} emitter */
function resetListeners(emitter) {
  emitter._events = Object.create(null);
  emitter._eventsCount = 0;
}

/** @type {(emitter: any, name: string | symbol) => any[]} */
function copyListeners(emitter, name) {
  const listeners = emitter._events?.[name];
  return typeof listeners === "function" ? [listeners] : listeners?.slice() ?? [];
}

/** @type {(emitter: any, name: string | symbol, listeners: Function[]) => void} */
function storeListeners(emitter, name, listeners) {
  if (!emitter._events) resetListeners(emitter);
  emitter._eventsCount += Number(listeners.length > 0) - Number(emitter._events[name] !== undefined);
  if (listeners.length === 0) delete emitter._events[name];
  else emitter._events[name] = listeners.length === 1 ? listeners[0] : listeners;
}

/** @type {(emitter: any, name: string | symbol, listener: any, isPrepended: boolean) => any} */
function insertListener(emitter, name, listener, isPrepended) {
  validateType(listener, "listener", "function");
  if (emitter._events?.newListener) emitter.emit("newListener", name, listener.listener ?? listener);
  const listeners = copyListeners(emitter, name);
  listeners.splice(isPrepended ? 0 : listeners.length, 0, listener);
  storeListeners(emitter, name, listeners);
  return emitter;
}

/** @type {(emitter: any, name: string | symbol, listener: Function) => Function} */
function wrapOnce(emitter, name, listener) {
  validateType(listener, "listener", "function");
  let hasFired = false;
  const wrapper = (/** @type {unknown[]} */ ...args) => {
    if (hasFired) return;
    hasFired = true;
    emitter.removeListener(name, wrapper);
    return listener.apply(emitter, args);
  };
  return Object.assign(wrapper, { listener });
}

/** @type {(emitter: any, result: any, name: string | symbol, args: unknown[]) => void} */
function handleListenerResult(emitter, result, name, args) {
  if (!emitter[CAPTURES_REJECTIONS] || name === "error") return detachResult(result);
  result.then?.(undefined, (/** @type {unknown} */ error) =>
    nextTick(() => {
      if (emitter[EventEmitter.captureRejectionSymbol]) {
        emitter[EventEmitter.captureRejectionSymbol](error, name, ...args);
      } else emitter.emit("error", error);
    }));
}

/** @type {import("../properties.js").Methods} */
const METHODS = {
  emit(name, ...args) {
    if (name === "error" && this._events?.[EventEmitter.errorMonitor]) this.emit(EventEmitter.errorMonitor, ...args);
    const listeners = copyListeners(this, name);
    if (name === "error" && listeners.length === 0) {
      const [context] = args;
      if (context instanceof Error) throw context;
      throw createError(Error, "ERR_UNHANDLED_ERROR", `Unhandled error. (${inspect(context)})`, { context });
    }
    for (const listener of listeners) {
      const result = listener.apply(this, args);
      if (result !== undefined && result !== null) handleListenerResult(this, result, name, args);
    }
    return listeners.length > 0;
  },
  addListener(name, listener) {
    return insertListener(this, name, listener, false);
  },
  prependListener(name, listener) {
    return insertListener(this, name, listener, true);
  },
  once(name, listener) {
    this.on(name, wrapOnce(this, name, listener));
    return this;
  },
  prependOnceListener(name, listener) {
    this.prependListener(name, wrapOnce(this, name, listener));
    return this;
  },
  removeListener(name, listener) {
    validateType(listener, "listener", "function");
    const listeners = copyListeners(this, name);
    const index = listeners.findLastIndex((candidate) => candidate === listener || candidate.listener === listener);
    if (index < 0) return this;
    storeListeners(this, name, listeners.toSpliced(index, 1));
    if (this._events.removeListener) this.emit("removeListener", name, listeners[index].listener ?? listener);
    return this;
  },
  removeAllListeners(...names) {
    if (names.length === 0) {
      names = [...METHODS.eventNames.call(this).filter((/** @type {unknown} */ name) => name !== "removeListener")];
      names.push("removeListener");
    } else names.length = 1;
    for (const name of names) {
      if (!this._events?.removeListener) storeListeners(this, name, []);
      for (const listener of copyListeners(this, name).reverse()) this.removeListener(name, listener);
    }
    return this;
  },
  listeners(name) {
    return copyListeners(this, name).map((listener) => listener.listener ?? listener);
  },
  rawListeners(name) {
    return copyListeners(this, name);
  },
  listenerCount(name, listener) {
    const isCounted = (/** @type {any} */ entry) => !listener || entry === listener || entry.listener === listener;
    return copyListeners(this, name).filter(isCounted).length;
  },
  eventNames() {
    return Reflect.ownKeys(this._events ?? {}).filter((name) => this._events[name] !== undefined);
  },
  setMaxListeners(count) {
    if (!(validateType(count, "setMaxListeners", "number") >= 0)) {
      throw createRangeError("setMaxListeners", ">= 0", count);
    }
    this._maxListeners = count;
    return this;
  },
  getMaxListeners() {
    return this._maxListeners ?? EventEmitter.defaultMaxListeners;
  },
};
Object.assign(EventEmitter.prototype, METHODS, { on: METHODS.addListener, off: METHODS.removeListener });
