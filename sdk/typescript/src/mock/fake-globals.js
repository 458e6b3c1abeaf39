// Replaces the globals that read the time or start a timer with versions that use a fake clock.

import { requireArgument } from "../expect/matchers/support.js";
import { Promise } from "../runtime/promise.js";
import { overrideValue } from "./properties.js";

/** @typedef {import("./clock.js").FakeClock} FakeClock */

export const RealDate = Date;

/** @param {unknown} date A Date, a number or a string. */
export function toTimestamp(date) {
  const timestamp = new RealDate(/** @type {any} */ (date)).getTime();
  requireArgument(!Number.isNaN(timestamp), "the system time", "a date", date);
  return timestamp;
}

/** @param {FakeClock} clock */
function createDateClass(clock) {
  const FakeDate = function Date(/** @type {unknown[]} */ ...args) {
    if (!new.target) return new RealDate(clock.getDate()).toString();
    return Reflect.construct(RealDate, args.length === 0 ? [clock.getDate()] : args, new.target);
  };
  const { prototype, parse, UTC } = RealDate;
  return Object.assign(FakeDate, { prototype, parse, UTC, now: () => clock.getDate(), isFake: true });
}

/** @type {(callback: any, args: unknown[]) => () => void} */
function createJob(callback, args) {
  requireArgument(typeof callback === "function", "the callback of a timer", "a function", callback);
  return () => {
    const result = callback(...args);
    // An async callback cannot be awaited, but its rejection must still be reported.
    if (result instanceof Promise) result.then();
  };
}

/** @type {(clock: FakeClock, kind: "timeout" | "interval" | "immediate", job: () => void, delay: unknown) => object} */
function startFakeTimer(clock, kind, job, delay) {
  const timer = clock.addTimer(job, delay, kind);
  let hasReference = true;
  /** @type {(action: () => unknown) => () => object} */
  const createChainedMethod = (action) => () => {
    action();
    return handle;
  };
  const handle = {
    ref: createChainedMethod(() => hasReference = true),
    unref: createChainedMethod(() => hasReference = false),
    refresh: createChainedMethod(() => clock.scheduleTimer(timer)),
    close: createChainedMethod(() => clock.removeTimer(timer.id)),
    hasRef: () => hasReference,
    [Symbol.toPrimitive]: () => timer.id,
    [Symbol.dispose]: () => void clock.removeTimer(timer.id),
  };
  return handle;
}

/**
 * Returns, for each name that can be faked, the object that has it, its key and its replacement.
 * @param {FakeClock} clock
 * @returns {Record<string, [any, string, unknown]>}
 */
function listReplacements(clock) {
  /** @type {any} */
  const globals = globalThis;
  /** @type {(kind: "timeout" | "interval") => (callback: unknown, delay: unknown, ...args: unknown[]) => object} */
  const createStarter = (kind) =>
    Object.assign(
      (/** @type {any[]} */ ...[callback, delay, ...args]) =>
        startFakeTimer(clock, kind, createJob(callback, args), delay),
      {
        // Testing Library detects fake timers by this property.
        clock,
        [Symbol.for("nodejs.util.promisify.custom")]: (/** @type {unknown} */ delay, /** @type {unknown} */ value) =>
          new Promise((resolve) => clock.addTimer(() => resolve(value), delay, "timeout")),
      },
    );
  const createStopper = (/** @type {Function} */ stopRealTimer) => (/** @type {any} */ handle) =>
    void (clock.removeTimer(Number(handle)) || stopRealTimer(handle));
  /** @type {(callback: unknown, ...args: unknown[]) => void} */
  const enqueueTick = (callback, ...args) => void clock.ticks.push(createJob(callback, args));
  const getNanoseconds = () => BigInt(Math.round(clock.elapsedTime * 1e6));
  const hrtime = ([seconds, nanoseconds] = [0, 0]) => {
    const difference = getNanoseconds() - BigInt(seconds) * 1_000_000_000n - BigInt(nanoseconds);
    return [Number(difference / 1_000_000_000n), Number(difference % 1_000_000_000n)];
  };
  const replacements = {
    Date: createDateClass(clock),
    setTimeout: createStarter("timeout"),
    setInterval: createStarter("interval"),
    setImmediate: (/** @type {unknown} */ callback, /** @type {unknown[]} */ ...args) =>
      startFakeTimer(clock, "immediate", createJob(callback, args), 0),
    clearTimeout: createStopper(globals.clearTimeout),
    clearInterval: createStopper(globals.clearInterval),
    clearImmediate: createStopper(globals.clearImmediate),
    queueMicrotask: enqueueTick,
  };
  return {
    ...Object.fromEntries(Object.entries(replacements).map(([name, value]) => [name, [globals, name, value]])),
    performance: [globals.performance, "now", () => clock.elapsedTime],
    hrtime: [globals.process, "hrtime", Object.assign(hrtime, { bigint: getNanoseconds })],
    nextTick: [globals.process, "nextTick", enqueueTick],
  };
}

/**
 * @param {FakeClock} clock
 * @param {(name: string) => boolean} isFaked
 * @param {import("./properties.js").RestoreStack} restoreStack
 */
export function installFakeGlobals(clock, isFaked, restoreStack) {
  for (const [name, [owner, key, value]] of Object.entries(listReplacements(clock))) {
    if (isFaked(name)) restoreStack.add(overrideValue(owner, key, value));
  }
}
