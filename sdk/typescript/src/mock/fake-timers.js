// The timer functions of `jest` and `vi`.

import { validateOptions } from "../conversions.js";
import { recordUnsupported } from "../failure.js";
import { setTimerRef, startTimer, stopTimer } from "../runtime/loop.js";
import { Promise } from "../runtime/promise.js";
import { FakeClock } from "./clock.js";
import { installFakeGlobals, RealDate, toTimestamp } from "./fake-globals.js";
import { RestoreStack } from "./properties.js";

/** @typedef {import("../expect/equality.js").Flavor} Flavor */

const DEFAULT_ADVANCE_PERIOD_MS = 20;
const FRAME_DURATION_MS = 16;

const installation = new RestoreStack();

/** @type {FakeClock | undefined} */
let clock;

/** False while `vi.setSystemTime` has faked only `Date`. */
let hasFakeTimers = false;

/**
 * @param {{ now?: unknown, loopLimit: number, isFaked: (name: string) => boolean, advancePeriod?: number }} settings
 */
function installClock({ now, loopLimit, isFaked, advancePeriod }) {
  useRealTimers();
  const installed = clock = new FakeClock(toTimestamp(now ?? RealDate.now()), loopLimit);
  installFakeGlobals(installed, isFaked, installation);
  if (!advancePeriod) return;
  const timerId = startTimer(() => runSteps(installed.advanceBy(advancePeriod)), advancePeriod, true);
  setTimerRef(timerId, false);
  installation.add(() => stopTimer(timerId));
}

/** @type {Record<Flavor, (options: any) => void>} */
const INSTALLERS = {
  jest(options) {
    if (options === "legacy" || options?.legacyFakeTimers) {
      throw recordUnsupported("the `legacyFakeTimers` option of jest.useFakeTimers is not supported");
    }
    const settings = options === "modern" ? undefined : options;
    validateOptions(
      settings,
      ["advanceTimers", "doNotFake", "now", "timerLimit", "legacyFakeTimers"],
      "jest.useFakeTimers",
    );
    const { advanceTimers, doNotFake = [], now, timerLimit = 100_000 } = settings ?? {};
    const advancePeriod = advanceTimers === true ? DEFAULT_ADVANCE_PERIOD_MS : advanceTimers;
    installClock({ now, loopLimit: timerLimit, isFaked: (name) => !doNotFake.includes(name), advancePeriod });
  },
  vitest(options) {
    const keys = [
      "now",
      "toFake",
      "toNotFake",
      "loopLimit",
      "shouldAdvanceTime",
      "advanceTimeDelta",
      "shouldClearNativeTimers",
    ];
    validateOptions(options, keys, "vi.useFakeTimers");
    const { now = Date.now(), toFake, toNotFake = [], loopLimit = 10_000, shouldAdvanceTime, advanceTimeDelta } =
      options ?? {};
    const isFaked = (/** @type {string} */ name) =>
      toFake?.includes(name) ?? ![...toNotFake, "nextTick", "queueMicrotask"].includes(name);
    const advancePeriod = shouldAdvanceTime ? advanceTimeDelta ?? DEFAULT_ADVANCE_PERIOD_MS : undefined;
    installClock({ now, loopLimit, isFaked, advancePeriod });
  },
};

function useRealTimers() {
  installation.restoreAll();
  clock = undefined;
  hasFakeTimers = false;
}

/** @param {Iterable<unknown>} steps */
function runSteps(steps) {
  for (const _step of steps);
}

/**
 * Runs each step in a real timer, before which the promises of the previous step settle.
 * @param {Iterator<unknown>} steps
 * @param {unknown} result
 */
function runStepsAsync(steps, result) {
  return new Promise((resolve, reject) => {
    const runStep = () => {
      try {
        if (steps.next().done) resolve(result);
        else startTimer(runStep, 0);
      } catch (error) {
        reject(error);
      }
    };
    startTimer(runStep, 0);
  });
}

/**
 * Advances the fake timers, if they are installed.
 * @param {number} duration
 */
export function advanceFakeTime(duration) {
  if (clock && hasFakeTimers) runSteps(clock.advanceBy(duration));
}

/**
 * @param {Flavor} flavor
 * @param {() => unknown} getNamespace Returns `jest` or `vi`, which some functions return for chaining.
 * @returns {Record<string, (...args: any[]) => unknown>}
 */
export function createTimerFunctions(flavor, getNamespace) {
  const isJest = flavor === "jest";
  const getResult = () => isJest ? undefined : getNamespace();
  const getClock = () => {
    if (clock && hasFakeTimers) return clock;
    if (!isJest) throw new Error("the timers are not fake; call vi.useFakeTimers() first");
    // Jest only warns, and the call has no effect.
    Object(globalThis).console.warn("the timers are not fake; call jest.useFakeTimers() first");
    return new FakeClock(RealDate.now(), 1);
  };
  /** @type {Record<string, (argument?: any) => Generator<unknown>>} */
  const advancers = {
    advanceTimersByTime: (duration) => getClock().advanceBy(duration),
    advanceTimersToNextTimer: (stepCount = 1) => getClock().advanceToNextTimer(stepCount),
    runAllTimers: () => getClock().runAllTimers(),
    runOnlyPendingTimers: () => getClock().runPendingTimers(),
  };
  /** @type {Record<string, (argument?: any) => void>} */
  const actions = {
    runAllTicks: () => getClock().runTicks(),
    clearAllTimers: () => clock?.removeAllTimers(),
    advanceTimersToNextFrame: () =>
      runSteps(getClock().advanceBy(FRAME_DURATION_MS - getClock().elapsedTime % FRAME_DURATION_MS)),
    setSystemTime(now = isJest ? 0 : Date.now()) {
      if (clock || isJest) (clock ?? getClock()).setDate(toTimestamp(now));
      else installClock({ now, loopLimit: 1, isFaked: (name) => name === "Date" });
    },
  };
  /** @type {Record<string, (argument?: any) => unknown>} */
  const functions = {
    useFakeTimers(options) {
      INSTALLERS[flavor](options);
      hasFakeTimers = true;
      return getNamespace();
    },
    useRealTimers() {
      useRealTimers();
      return getNamespace();
    },
    getTimerCount: () => getClock().countTimers(),
    getRealSystemTime: () => RealDate.now(),
    ...isJest ? { now: () => clock?.getDate() ?? RealDate.now() } : {
      isFakeTimers: () => hasFakeTimers,
      getMockedSystemTime: () => clock ? new RealDate(clock.getDate()) : null,
    },
  };
  for (const [name, advance] of Object.entries(advancers)) {
    actions[name] = (argument) => runSteps(advance(argument));
    functions[`${name}Async`] = (argument) => runStepsAsync(advance(argument), getResult());
  }
  for (const [name, action] of Object.entries(actions)) {
    functions[name] = (argument) => {
      action(argument);
      return getResult();
    };
  }
  return functions;
}
