// The context of a test of Vitest or of tapgate.

import log from "tapgate:scenario/log@0.1.1";
import { createExpect } from "../expect/index.js";
import { recordUsageError } from "../failure.js";
import { Promise } from "../runtime/promise.js";
import { toReason, toTimeout } from "./options.js";
import { activeRuns, SKIP_SIGNAL } from "./test-run.js";
import { createCallback } from "./tree.js";

/** @typedef {import("./test-run.js").TestRun} TestRun */
/** @typedef {import("./tree.js").TestNode} TestNode */

export const expect = createExpect("vitest");

/** @type {(listName: "finishCallbacks" | "failureCallbacks", name: string) => (body: unknown, timeout?: unknown) => void} */
const createListenerFunction = (listName, name) => (body, timeout) => {
  const run = activeRuns.at(-1);
  if (!run || run.node.isGroup) throw recordUsageError(new TypeError(`\`${name}\` can only be called inside a test`));
  const description = { label: `an \`${name}\` callback`, flavor: run.node.flavor, timeout: toTimeout(timeout) };
  run[listName].push(createCallback(body, description));
};

export const onTestFinished = createListenerFunction("finishCallbacks", "onTestFinished");
export const onTestFailed = createListenerFunction("failureCallbacks", "onTestFailed");

/**
 * @param {TestNode} node
 * @returns {object}
 */
function describeTask(node) {
  const { path } = node.file;
  return {
    type: node.isGroup ? "suite" : "test",
    name: node.parent ? node.title : path,
    fullTestName: node.listTitles().join(" > "),
    meta: {},
    file: { name: path.replace(/^\/project\//, ""), filepath: path },
    suite: node.parent?.parent && describeTask(node.parent),
  };
}

/** @param {TestRun} run */
export function createVitestContext(run) {
  if (run.node.isGroup) return describeTask(run.node);
  const task = {
    ...describeTask(run.node),
    get result() {
      const errors = run.failures.map((failure) => failure.error);
      return errors.length > 0 ? { state: "fail", errors } : { state: run.skipReason === undefined ? "pass" : "skip" };
    },
  };
  return {
    task,
    expect,
    onTestFinished,
    onTestFailed,
    get signal() {
      return run.signal;
    },
    /** Takes a reason, or a condition and a reason. */
    skip(/** @type {unknown[]} */ ...args) {
      if (args[0] === false) return;
      run.skipReason = toReason(args.find((argument) => typeof argument === "string") || true, "skipped");
      throw SKIP_SIGNAL;
    },
    annotate(/** @type {unknown} */ message) {
      log.write("info", String(message).toWellFormed());
      return Promise.resolve({ message });
    },
  };
}
