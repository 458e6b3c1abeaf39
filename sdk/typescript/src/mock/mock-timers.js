// The `mock.timers` object of `node:test`.

import { validateOptions } from "../conversions.js";
import { requireArgument } from "../expect/matchers/support.js";
import { timersModule, timersPromisesModule, waitForTimer } from "../node/timers.js";
import { helpers } from "../runtime/async.js";
import { FakeClock } from "./clock.js";
import { installFakeGlobals, toTimestamp } from "./fake-globals.js";
import { overrideValue, RestoreStack } from "./properties.js";

const API_NAMES = ["setTimeout", "setInterval", "setImmediate", "Date", "scheduler.wait"];
const LOOP_LIMIT = 100_000;

/** @type {(message: string) => Error} */
const createStateError = (message) =>
  Object.assign(new Error(`Invalid state: ${message}`), { code: "ERR_INVALID_STATE" });

/**
 * Lists the members of `node:timers` and `node:timers/promises` to replace, once the globals are replaced.
 * @param {FakeClock} clock
 * @returns {[apiName: string, owner: object, key: string, replacement: unknown][]}
 */
function listModuleReplacements(clock) {
  /** @type {(kind: import("./clock.js").TimerKind, delay: unknown, value: unknown, options?: unknown) => unknown} */
  const wait = (kind, delay, value, options = {}) =>
    waitForTimer((job) => clock.addTimer(job, delay, kind).id, (id) => clock.removeTimer(id), value, options);
  const waitForTimeout = wait.bind(undefined, "timeout");
  const iterateInterval = helpers.wrapAsyncGenerator(function* (delay, value, options) {
    const startTime = clock.elapsedTime;
    for (let count = 1;; count++) {
      const remainingTime = startTime + count * delay - clock.elapsedTime;
      yield remainingTime > 0
        ? yield helpers.awaitAsyncGenerator(waitForTimeout(remainingTime, value, options))
        : value;
    }
  });
  /** @type {(delay: unknown, options: unknown) => unknown} */
  const waitForScheduler = (delay, options) => waitForTimeout(delay, undefined, options);
  /** @type {(key: string) => [string, object, string, unknown]} */
  const copyGlobal = (key) => [key.replace("clear", "set"), timersModule, key, Object(globalThis)[key]];
  return [
    ...Object.keys(timersModule).filter((key) => key in globalThis).map(copyGlobal),
    ["setTimeout", timersPromisesModule, "setTimeout", waitForTimeout],
    ["setImmediate", timersPromisesModule, "setImmediate", wait.bind(undefined, "immediate", 0)],
    ["setInterval", timersPromisesModule, "setInterval", iterateInterval],
    ["scheduler.wait", timersPromisesModule.scheduler, "wait", waitForScheduler],
  ];
}

export class MockTimers {
  #installation = new RestoreStack();
  /** @type {FakeClock | undefined} */
  #clock;

  /** @param {{ apis?: string[], now?: number | Date }} [options] */
  enable(options) {
    if (this.#clock) throw createStateError("mock.timers is already enabled");
    validateOptions(options, ["apis", "now"], "mock.timers.enable");
    const { apis = API_NAMES, now = 0 } = options ?? {};
    for (const name of apis) {
      requireArgument(API_NAMES.includes(name), "an item of `apis`", `one of ${API_NAMES.join(", ")}`, name);
    }
    this.#clock = new FakeClock(toTimestamp(now), LOOP_LIMIT);
    installFakeGlobals(this.#clock, (name) => apis.includes(name.replace("clear", "set")), this.#installation);
    for (const [name, owner, key, value] of listModuleReplacements(this.#clock)) {
      if (apis.includes(name)) this.#installation.add(overrideValue(owner, key, value));
    }
  }

  #getClock() {
    if (!this.#clock) throw createStateError("call mock.timers.enable() first");
    return this.#clock;
  }

  tick(duration = 1) {
    this.#getClock().jumpBy(duration);
  }

  runAll() {
    this.tick(this.#getClock().getRemainingTime());
  }

  setTime(date = 0) {
    const clock = this.#getClock();
    // The timers that this makes due run at the next tick.
    clock.elapsedTime += toTimestamp(date) - clock.getDate();
  }

  reset() {
    this.#installation.restoreAll();
    this.#clock = undefined;
  }

  [Symbol.dispose]() {
    this.reset();
  }
}
