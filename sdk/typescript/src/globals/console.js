// `console` writes notes to the drill-down.

import runtime from "tapgate:javascript/runtime";
import { log } from "../case.js";
import { check } from "../check.js";
import { isTestFile } from "../runtime/mode.js";
import { formatLogArguments } from "./inspect.js";

/** @type {Map<unknown, number>} */
const startTimes = new Map();
/** @type {Map<unknown, number>} */
const counts = new Map();

const logElapsedTime = (label = "default") =>
  log.info(`${label}: ${(runtime.now() - Number(startTimes.get(label))).toFixed(1)} ms`);

export const console = {
  ...log,
  log: log.info,
  dir: log.info,
  dirxml: log.info,
  table: log.info,
  group: log.info,
  groupCollapsed: log.info,
  groupEnd() {},
  clear() {},
  trace: log.debug,
  time: (label = "default") => void startTimes.set(label, runtime.now()),
  timeLog: logElapsedTime,
  timeEnd: logElapsedTime,
  count(label = "default") {
    counts.set(label, (counts.get(label) ?? 0) + 1);
    log.info(`${label}: ${counts.get(label)}`);
  },
  countReset: (label = "default") => void counts.delete(label),
  /**
   * It is a check in a scenario. In a test file it only logs, as in Node.js.
   * @type {(condition: unknown, ...values: unknown[]) => void}
   */
  assert(condition, ...values) {
    if (!isTestFile()) check.ok(condition, formatLogArguments(values));
    else if (!condition) log.warn(`Assertion failed: ${formatLogArguments(values)}`);
  },
};
