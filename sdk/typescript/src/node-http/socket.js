import { EventEmitter } from "../node/events/emitter.js";
import { setTimerRef, startTimer, stopTimer } from "../runtime/timers.js";

/**
 * Stands for the connection of one request, which the host owns. It carries no data, and is idle
 * until the whole response has arrived.
 */
export class Socket extends EventEmitter {
  destroyed = false;
  /** @type {number | undefined} */
  timeout;
  #onDestroy;
  /** @type {number | undefined} */
  #timerId;

  /**
   * @param {boolean} encrypted
   * @param {(error?: Error) => void} onDestroy
   */
  constructor(encrypted, onDestroy) {
    super();
    this.encrypted = encrypted;
    this.#onDestroy = onDestroy;
  }

  /** @type {(milliseconds: number, callback?: () => void) => this} */
  setTimeout(milliseconds, callback) {
    stopTimer(this.#timerId);
    this.timeout = milliseconds;
    if (callback) this.once("timeout", callback);
    if (milliseconds > 0) {
      this.#timerId = startTimer(() => this.emit("timeout"), milliseconds);
      setTimerRef(this.#timerId, false);
    }
    return this;
  }

  /** @param {Error} [error] */
  destroy(error) {
    this.destroyed = true;
    this.#onDestroy(error);
    return this;
  }
}

// These tune a connection, and have no effect on a response.
for (const name of ["setKeepAlive", "setNoDelay", "ref", "unref"]) {
  Object.defineProperty(Socket.prototype, name, {
    value: Object.prototype.valueOf,
    writable: true,
    configurable: true,
  });
}
