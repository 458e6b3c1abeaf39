// Runs the hooks, the fixtures and the body of one test, in the order of its framework.

import { sealExpectCount } from "../expect/state.js";
import { getRequestedNames, setUpFixtures } from "./fixtures.js";
import { startRoutine } from "./invocation.js";
import { listDestructuredNames } from "./parameters.js";
import { createFailure } from "./report.js";

/** @typedef {import("./test-run.js").TestRun} TestRun */
/** @typedef {import("./tree.js").Callback} Callback */
/** @typedef {import("./tree.js").TestNode} TestNode */
/** @typedef {import("./invocation.js").Routine} Routine */
/** @typedef {{ values: Map<import("./fixtures.js").Fixture, unknown>, cleanups: Callback[] }} SharedFixtures */

/**
 * The fixtures that outlive a test. Their owner runs the cleanups and clears the values.
 * @type {{ file: SharedFixtures, worker: SharedFixtures }}
 */
export const sharedFixtures = {
  file: { values: new Map(), cleanups: [] },
  worker: { values: new Map(), cleanups: [] },
};

/** @type {(node: TestNode, kind: "afterAll" | "afterEach") => Callback[]} */
function listAfterHooks(node, kind) {
  const isReversed = node.file.settings.reversesAfterHooks ?? node.hooks[kind][0]?.flavor.reversesAfterHooks;
  return isReversed ? node.hooks[kind].toReversed() : node.hooks[kind];
}

/**
 * @param {TestRun} run
 * @param {Callback} hook
 * @returns {Routine}
 */
function* runBeforeHook(run, hook) {
  const result = yield* run.invoke(hook);
  if (!hook.flavor.runsReturnedCleanup || typeof result !== "function") return;
  run.cleanups.push(run.createStep(() => result(), `the function that ${hook.label} returned`, hook.origin));
}

/**
 * @param {TestRun} run The run of a group.
 * @returns {Routine}
 */
export function* runGroupSetup(run) {
  for (const hook of run.node.hooks.beforeAll) {
    if (run.skipReason !== undefined) return;
    if (run.failures.length === 0 || hook.flavor.continuesFailedSetup) yield* runBeforeHook(run, hook);
  }
}

/**
 * @param {TestRun} run The run that was passed to `runGroupSetup`.
 * @returns {Routine}
 */
export function* runGroupTeardown(run) {
  for (const hook of listAfterHooks(run.node, "afterAll")) yield* run.invoke(hook);
  yield* run.unwind(run.cleanups);
}

/**
 * If `run` has a failure already, only its `after` hooks run.
 * @param {TestRun} run
 * @returns {Routine}
 */
export function* runTest(run) {
  const { node } = run;
  /** @type {SharedFixtures} */
  const testFixtures = { values: new Map(), cleanups: [] };
  const canContinue = () => run.failures.length === 0 && run.skipReason === undefined;

  for (const hook of node.ancestors.flatMap((ancestor) => ancestor.hooks.beforeEach)) {
    if (canContinue()) yield* prepareFixtures(run, hook, testFixtures);
    if (canContinue()) yield* runBeforeHook(run, hook);
  }
  if (node.callback && canContinue()) yield* prepareFixtures(run, node.callback, testFixtures);
  if (node.callback && canContinue()) yield* run.invoke(node.callback);
  yield* waitForSubtests(run);
  if (run.plannedCount !== undefined && run.plannedCount !== run.actualCount && canContinue()) {
    const message = `the test planned ${run.plannedCount} assertions and subtests, but made ${run.actualCount}`;
    run.addFailure({ ...createFailure(message, node.origin), isExpectable: true });
  }

  if (!node.flavor.countsTeardownAssertions && !run.parent) sealExpectCount();
  for (const hook of node.ancestors.toReversed().flatMap((ancestor) => listAfterHooks(ancestor, "afterEach"))) {
    yield* prepareFixtures(run, hook, testFixtures);
    yield* run.invoke(hook);
  }
  yield* runGroupTeardown(run);
  yield* run.unwind(testFixtures.cleanups);
  yield* run.unwind(run.finishCallbacks);
  if (run.failures.length > 0) yield* run.unwind(run.failureCallbacks);
  yield* waitForSubtests(run);
  run.acceptsSubtests = false;
}

/**
 * @param {TestRun} run
 * @returns {Routine}
 */
export function* waitForSubtests(run) {
  // A subtest can extend the queue while it runs.
  let awaitedQueue;
  while (awaitedQueue !== run.subtestQueue) {
    awaitedQueue = run.subtestQueue;
    yield awaitedQueue;
  }
}

/**
 * Creates the fixtures that `callback` destructures.
 * @param {TestRun} run
 * @param {Callback} callback
 * @param {SharedFixtures} testFixtures
 * @returns {Routine}
 */
function* prepareFixtures(run, callback, testFixtures) {
  const { fixtures } = run.node.options;
  if (!fixtures) return;
  const createScope = (/** @type {SharedFixtures} */ { values, cleanups }) => ({
    values,
    addCleanup: (/** @type {() => unknown} */ cleanup) =>
      void cleanups.push(run.createStep(cleanup, "the teardown of a fixture")),
  });
  const scopes = {
    test: createScope(testFixtures),
    file: createScope(sharedFixtures.file),
    worker: createScope(sharedFixtures.worker),
  };
  const listRequestedNames = () => {
    if (callback.omitsContext) return [];
    if (callback !== run.node.callback) return listDestructuredNames(callback.body, 0) ?? [];
    return getRequestedNames(callback.body, callback.leadingArguments?.length ?? 0, callback.label);
  };
  const setUp = () => startRoutine(setUpFixtures(fixtures, listRequestedNames(), run.context, scopes));
  yield* run.invoke(run.createStep(setUp, "the set-up of a fixture"));
}

/**
 * Inverts the result of a test that is expected to fail.
 * @param {TestRun} run
 */
export function applyExpectedFailure(run) {
  if (!run.node.findOption("expectsFailure") || run.skipReason !== undefined) return false;
  const hasFailed = run.failures.length > 0;
  run.failures = run.failures.filter((failure) => !failure.isExpectable);
  if (!hasFailed) run.addFailure(createFailure("the test passed, but it is expected to fail", run.node.origin));
  return hasFailed;
}
