// Events without a tree: an event reaches only the listeners of its target.

import runtime from "tapgate:javascript/runtime";
import { enqueueTick } from "../runtime/tasks.js";
import {
  COMPARED_STATE,
  createArgumentTypeError,
  createCodedError,
  defineConstants,
  defineInterface,
  detachResult,
  requireArguments,
} from "./webidl.js";

/** @typedef {{ callback: any, isCapturing: boolean, isOnce: boolean, isPassive: boolean, isRemoved: boolean }} Listener */

const PHASES = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };

const createEventState = () => ({
  target: /** @type {EventTarget | null} */ (null),
  isDispatching: false,
  isTrusted: false,
  isCanceled: false,
  isInPassiveListener: false,
  isPropagationStopped: false,
  isImmediatePropagationStopped: false,
});

/** @type {(event: Event) => ReturnType<typeof createEventState>} */
let getEventState;

export class Event {
  /** @type {string} */
  [COMPARED_STATE];
  #bubbles;
  #cancelable;
  #composed;
  #timeStamp = runtime.now();
  #state = createEventState();

  static {
    getEventState = (event) => event.#state;
  }

  /**
   * @param {string} type
   * @param {any} [options]
   */
  constructor(type, options = undefined) {
    requireArguments("Event constructor", arguments.length, 1);
    if (options != null && typeof options !== "object") throw createArgumentTypeError("options", "an object", options);
    this[COMPARED_STATE] = `${type}`;
    this.#bubbles = Boolean(options?.bubbles);
    this.#cancelable = Boolean(options?.cancelable);
    this.#composed = Boolean(options?.composed);
  }

  get type() {
    return this[COMPARED_STATE];
  }

  get bubbles() {
    return this.#bubbles;
  }

  get cancelable() {
    return this.#cancelable;
  }

  get composed() {
    return this.#composed;
  }

  get timeStamp() {
    return this.#timeStamp;
  }

  get isTrusted() {
    return this.#state.isTrusted;
  }

  get target() {
    return this.#state.target;
  }

  get srcElement() {
    return this.#state.target;
  }

  get currentTarget() {
    return this.#state.isDispatching ? this.#state.target : null;
  }

  get eventPhase() {
    return this.#state.isDispatching ? PHASES.AT_TARGET : PHASES.NONE;
  }

  get defaultPrevented() {
    return this.#state.isCanceled;
  }

  get returnValue() {
    return !this.#state.isCanceled;
  }

  get cancelBubble() {
    return this.#state.isPropagationStopped;
  }

  set cancelBubble(value) {
    if (value) this.stopPropagation();
  }

  composedPath() {
    return this.#state.isDispatching ? [this.#state.target] : [];
  }

  preventDefault() {
    if (this.#cancelable && !this.#state.isInPassiveListener) this.#state.isCanceled = true;
  }

  stopPropagation() {
    this.#state.isPropagationStopped = true;
  }

  stopImmediatePropagation() {
    this.stopPropagation();
    this.#state.isImmediatePropagationStopped = true;
  }
}

export class CustomEvent extends Event {
  #detail;

  /**
   * @param {string} type
   * @param {any} [options]
   */
  constructor(type, options = undefined) {
    requireArguments("CustomEvent constructor", arguments.length, 1);
    super(type, options);
    this.#detail = options?.detail ?? null;
  }

  get detail() {
    return this.#detail;
  }
}

/** @type {(target: EventTarget, type: string) => any[]} */
export let listEventListeners;

/** @param {any} options */
const isCapturing = (options) => Boolean(typeof options === "boolean" ? options : options?.capture);

export class EventTarget {
  /**
   * An array is replaced and never changed, so a dispatch does not see the listeners that it adds.
   * @type {Map<string, Listener[]>}
   */
  #listeners = new Map();

  static {
    listEventListeners = (target, type) => target.#getListeners(type).map(({ callback }) => callback);
  }

  /** @param {unknown} type */
  #getListeners(type) {
    return this.#listeners.get(`${type}`) ?? [];
  }

  /** @type {(type: unknown, callback: unknown, options: unknown) => Listener | undefined} */
  #findListener(type, callback, options) {
    return this.#getListeners(type).find((it) => it.callback === callback && it.isCapturing === isCapturing(options));
  }

  /** @type {(type: unknown, listener: Listener | undefined) => void} */
  #removeListener(type, listener) {
    if (!listener) return;
    listener.isRemoved = true;
    this.#listeners.set(`${type}`, this.#getListeners(type).filter((other) => other !== listener));
  }

  /** @type {(type: string, callback: any, options?: any) => void} */
  addEventListener(type, callback, options = undefined) {
    requireArguments("EventTarget.addEventListener", arguments.length, 2);
    if (callback === null || callback === undefined) return;
    if (Object(callback) !== callback) throw createArgumentTypeError("a listener", "a function", callback);
    if (options?.signal?.aborted || this.#findListener(type, callback, options)) return;
    const listener = {
      callback,
      isCapturing: isCapturing(options),
      isOnce: Boolean(options?.once),
      isPassive: Boolean(options?.passive),
      isRemoved: false,
    };
    options?.signal?.addEventListener("abort", () => this.#removeListener(type, listener), { once: true });
    this.#listeners.set(`${type}`, [...this.#getListeners(type), listener]);
  }

  /** @type {(type: string, callback: any, options?: any) => void} */
  removeEventListener(type, callback, options = undefined) {
    requireArguments("EventTarget.removeEventListener", arguments.length, 2);
    this.#removeListener(type, this.#findListener(type, callback, options));
  }

  /** @param {Event} event */
  dispatchEvent(event) {
    if (!(event instanceof Event)) throw createArgumentTypeError("the event", "an Event", event);
    const state = getEventState(event);
    if (state.isDispatching) {
      throw createCodedError(Error, "ERR_EVENT_RECURSION", `The event "${event.type}" is already being dispatched`);
    }
    state.target = this;
    state.isDispatching = true;
    for (const listener of this.#getListeners(event.type)) {
      if (state.isImmediatePropagationStopped) break;
      if (listener.isRemoved) continue;
      if (listener.isOnce) this.#removeListener(event.type, listener);
      state.isInPassiveListener = listener.isPassive;
      callListener(listener.callback, this, event);
    }
    state.isInPassiveListener = false;
    state.isDispatching = false;
    return !state.isCanceled;
  }
}

/**
 * As in Node.js, the error of a listener is an uncaught exception, and does not reach the dispatcher.
 * @type {(callback: any, target: EventTarget, event: Event) => void}
 */
function callListener(callback, target, event) {
  try {
    detachResult(typeof callback === "function" ? callback.call(target, event) : callback.handleEvent?.(event));
  } catch (error) {
    enqueueTick(() => {
      throw error;
    });
  }
}

/** @type {(target: EventTarget, event: Event) => void} */
export function dispatchTrustedEvent(target, event) {
  getEventState(event).isTrusted = true;
  target.dispatchEvent(event);
}

/**
 * Defines a property such as `onabort` for each of `types`.
 * @param {{ prototype: EventTarget }} constructor
 * @param {string[]} types
 */
export function defineEventHandlers({ prototype }, types) {
  for (const type of types) {
    /** @type {WeakMap<EventTarget, Function | null>} */
    const handlers = new WeakMap();
    Object.defineProperty(prototype, `on${type}`, {
      enumerable: true,
      configurable: true,
      get() {
        return handlers.get(this) ?? null;
      },
      /** @this {EventTarget} */
      set(handler) {
        if (!handlers.has(this)) {
          this.addEventListener(type, (/** @type {Event} */ event) => handlers.get(this)?.call(this, event));
        }
        handlers.set(this, typeof handler === "function" ? handler : null);
      },
    });
  }
}

defineInterface(Event, ["type", "defaultPrevented", "cancelable", "timeStamp"]);
defineConstants(Event, PHASES);
defineInterface(CustomEvent, ["type", "defaultPrevented", "cancelable", "timeStamp", "detail"]);
defineInterface(EventTarget);
