// The context of a test of node:test, and its subtests. A subtest is a step of its parent, and fails it.

import hostAssert from "tapgate:scenario/assert@0.1.1";
import log from "tapgate:scenario/log@0.1.1";
import runtime from "tapgate:javascript/runtime";
import { createContextAssert } from "../assert/index.js";
import { recordUsageError } from "../failure.js";
import { createMockTracker } from "../mock/index.js";
import { startTimer } from "../runtime/loop.js";
import { createDeferred } from "../runtime/promise.js";
import { applyExpectedFailure, runGroupSetup, runGroupTeardown, runTest } from "./execution.js";
import { startRoutine } from "./invocation.js";
import { addNodeTest, createNodeHook, describeNode, HOOK_KINDS } from "./node-declarations.js";
import { reportUnknownOptions, toOptionalNumber, toReason } from "./options.js";
import { reportFailure } from "./report.js";
import { activeRuns, TestRun } from "./test-run.js";

/** @typedef {import("./tree.js").TestNode} TestNode */
/** @typedef {import("./invocation.js").Routine} Routine */

/**
 * The methods that `assert.register` of node:test has added to `t.assert`.
 * @type {Record<string, Function>}
 */
export const customAssertions = {};

/** @param {TestRun} run */
export function createNodeContext(run) {
  /** @type {ReturnType<typeof createMockTracker> | undefined} */
  let mockTracker;
  /** @type {object | undefined} */
  let assertions;
  const hookFunctions = Object.keys(HOOK_KINDS).map((name) => [
    name,
    (/** @type {unknown} */ body, /** @type {unknown} */ options) =>
      addHookToRun(run, /** @type {keyof typeof HOOK_KINDS} */ (name), body, options),
  ]);
  run.finishCallbacks.push(run.createStep(() => {
    mockTracker?.reset();
    run.abortSignal();
  }, "the reset of `t.mock`"));
  return {
    ...describeNode(run.node),
    ...Object.fromEntries(hookFunctions),
    attempt: 0,
    get signal() {
      return run.signal;
    },
    get passed() {
      return run.failures.length === 0;
    },
    get error() {
      return run.failures[0]?.error ?? null;
    },
    get mock() {
      return mockTracker ??= createMockTracker();
    },
    get assert() {
      return assertions ??= createCountingAssertions(run);
    },
    test: (/** @type {unknown[]} */ ...args) => enqueueSubtest(run, addNodeTest(run.node, args, {})),
    skip: (/** @type {unknown} */ reason) => void (run.skipReason = toReason(reason || true, "skipped")),
    todo: (/** @type {unknown} */ reason) => void (run.todoReason = toReason(reason || true, "todo")),
    diagnostic: (/** @type {unknown} */ message) => log.write("info", String(message).toWellFormed()),
    // As under `node --test` without `--test-only`.
    runOnly() {},
    plan(/** @type {unknown} */ count, /** @type {unknown} */ options) {
      reportUnknownOptions(options, [], "t.plan");
      if (run.plannedCount !== undefined) throw new Error("`t.plan` cannot be called twice in one test");
      run.plannedCount = toOptionalNumber(count, "the count of `t.plan`");
    },
    waitFor: (/** @type {() => unknown} */ condition, /** @type {any} */ options) =>
      startRoutine(pollCondition(condition, options)).then(),
  };
}

/** @param {TestRun} run */
function createCountingAssertions(run) {
  const countAssertion = () => void run.actualCount++;
  const assertions = createContextAssert(countAssertion);
  for (const [name, method] of Object.entries(customAssertions)) {
    assertions[name] = (/** @type {unknown[]} */ ...args) => {
      countAssertion();
      return method.apply(run.context, args);
    };
  }
  return assertions;
}

/**
 * @param {() => unknown} condition
 * @param {{ interval?: number, timeout?: number }} options
 * @returns {import("./invocation.js").Routine<unknown>}
 */
function* pollCondition(condition, options = {}) {
  reportUnknownOptions(options, ["interval", "timeout"], "t.waitFor");
  const { interval = 50, timeout = 1_000 } = options;
  const deadline = runtime.now() + timeout;
  while (true) {
    try {
      return yield condition();
    } catch (cause) {
      if (runtime.now() + interval > deadline) throw new Error(`t.waitFor timed out after ${timeout} ms`, { cause });
    }
    const delay = createDeferred("none");
    startTimer(delay.resolve, interval);
    yield delay.promise;
  }
}

/** @type {(run: TestRun, name: keyof typeof HOOK_KINDS, body: unknown, options: unknown) => void} */
export function addHookToRun(run, name, body, options) {
  const hook = createNodeHook(name, body, options);
  if (name !== "before") return void run.node.hooks[HOOK_KINDS[name]].push(hook);
  // The test has started, so the hook runs at once, and later subtests wait for it.
  const completion = startRoutine(run.invoke(hook));
  void appendToQueue(run, function* () {
    yield completion;
  });
}

/** @type {(run: TestRun, createRoutine: () => Routine) => unknown} */
function appendToQueue(run, createRoutine) {
  const previous = run.subtestQueue;
  const runInTurn = function* () {
    yield previous;
    yield* createRoutine();
  };
  return run.subtestQueue = startRoutine(runInTurn());
}

/**
 * Returns a promise that is fulfilled when the subtest has ended, whatever its result.
 * @type {(parent: TestRun, node: TestNode) => unknown}
 */
export function enqueueSubtest(parent, node) {
  if (!parent.acceptsSubtests) {
    throw recordUsageError(
      new TypeError(`the subtest "${node.title}" was declared after its parent had ended; add \`await\``),
    );
  }
  parent.actualCount++;
  return appendToQueue(parent, () => runSubtest(parent, node));
}

/**
 * @param {TestRun} parent
 * @param {TestNode} node A test, or a group that a running test has declared.
 * @returns {Routine}
 */
function* runSubtest(parent, node) {
  const skipReason = node.findSkipReason();
  if (skipReason !== undefined) return log.write("info", `skipped the subtest "${node.title}": ${skipReason}`);
  if (parent.isInterrupted) return;
  const run = new TestRun(node, parent);
  run.context = createNodeContext(run);
  hostAssert.beginStep(node.title);
  activeRuns.push(run);
  if (node.isGroup) {
    yield* runGroupSetup(run);
    if (run.failures.length === 0) { for (const child of node.children) yield* runSubtest(run, child); }
    yield* runGroupTeardown(run);
  } else {
    yield* runTest(run);
    applyExpectedFailure(run);
  }
  activeRuns.splice(activeRuns.indexOf(run), 1);
  run.hasEnded = true;

  if (run.skipReason === undefined && run.todoReason === undefined) parent.completedSubtestCount++;
  const canBeSuppressed = node.findOption("expectsFailure") ||
    activeRuns.some((active) => active.todoReason !== undefined);
  for (const failure of run.todoReason === undefined ? run.failures : []) {
    const prefixedFailure = { ...failure, prefix: `in the subtest "${node.title}": ${failure.prefix ?? ""}` };
    if (!canBeSuppressed) reportFailure(prefixedFailure);
    parent.addFailure({ ...prefixedFailure, isReported: !canBeSuppressed });
  }
  hostAssert.endStep();
}
