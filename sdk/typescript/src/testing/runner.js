// Runs the selected tests in order, and reports each one to the host.

import log from "tapgate:scenario/log@0.1.1";
import tests from "tapgate:scenario/tests@0.1.1";
import { beginTestState, finishTestState } from "../expect/state.js";
import { finishProcess } from "../node/process.js";
import { createContext } from "./contexts.js";
import { applyExpectedFailure, runGroupSetup, runGroupTeardown, runTest, sharedFixtures } from "./execution.js";
import { interruptCall, runRoutine } from "./invocation.js";
import {
  LeftoverTracker,
  LONG_WAIT,
  takeMisusedPromises,
  takeUnhandledRejections,
  waitForFinalTimers,
} from "./leftovers.js";
import { createFailure, reportFailure } from "./report.js";
import { activeRuns, TestRun } from "./test-run.js";

/** @typedef {import("./report.js").TestFailure} TestFailure */
/** @typedef {import("./tree.js").TestNode} TestNode */

/** The host ends a test that blocks for this many milliseconds beyond its timeout. Until then the runner can. */
const HOST_TIMEOUT_MARGIN = LONG_WAIT + 500;

/**
 * The groups whose `beforeAll` hooks have run, the outermost first.
 * @type {{ run: TestRun, setupFailures: TestFailure[] }[]}
 */
const openGroups = [];

/**
 * That of the latest attempt.
 * @type {LeftoverTracker | undefined}
 */
let currentLeftovers;

/**
 * Handles an error that a timer or another callback threw.
 * @param {unknown} error
 */
export function handleUncaughtError(error) {
  const run = activeRuns.at(-1);
  if (!run) return reportFailure({ error });
  const failure = { error, origin: run.node.origin, isInherited: currentLeftovers?.hasEarlierWorkRun() };
  if (failure.isInherited) tests.disableRetry();
  const isInterrupted = interruptCall(error);
  const canSuppressFailure = activeRuns.some(({ node, todoReason }) =>
    todoReason !== undefined || node.findOption("expectsFailure") || getRetryCount(node) > 0
  );
  if (!isInterrupted || (failure.isInherited && canSuppressFailure)) activeRuns[0].addFailure(failure);
}

/** @param {[index: number, test: TestNode][]} selection */
export function runSelectedTests(selection) {
  const runnableTests = selection.map(([, test]) => test).filter((test) => test.findSkipReason() === undefined);
  let runnableIndex = 0;
  for (const [index, test] of selection) {
    tests.beginTest(index, computeHostTimeout(test));
    const skipReason = test === runnableTests[runnableIndex]
      ? runWithGroups(test, runnableTests[++runnableIndex])
      : test.findSkipReason();
    tests.endTest(skipReason ?? null);
  }
}

/**
 * Returns a bound on everything that runs for a test with an explicit timeout, so that a busy loop ends too.
 * @param {TestNode} test
 */
function computeHostTimeout(test) {
  const timeout = test.findOption("timeout") ?? test.file.settings.testTimeout;
  if (timeout === undefined || test.options.fixtures) return null;
  const run = new TestRun(test);
  const hooks = test.ancestors.flatMap((group) => Object.values(group.hooks).flat());
  const attemptTime = hooks.reduce((sum, hook) => sum + run.getTimeout(hook), timeout + HOST_TIMEOUT_MARGIN);
  const totalTime = attemptTime * (getRetryCount(test) + 1) * ((test.findOption("repeatCount") ?? 0) + 1);
  return Number.isFinite(totalTime) ? BigInt(Math.ceil(totalTime)) : null;
}

/** @param {TestNode} test */
function getRetryCount(test) {
  return test.findOption("retryCount") ?? test.file.settings.retryCount ?? 0;
}

/**
 * Runs a test with the `beforeAll` hooks that have not run, and the `afterAll` hooks that `nextTest` does not need.
 * Returns the reason to skip it, if there is one.
 * @param {TestNode} test
 * @param {TestNode | undefined} nextTest
 */
function runWithGroups(test, nextTest) {
  if (openGroups.length === 0) test.file.activate();
  const listSetupFailures = () => openGroups.flatMap((group) => group.setupFailures);
  const findGroupSkipReason = () => openGroups.find(({ run }) => run.skipReason !== undefined)?.run.skipReason;
  for (const group of test.ancestors.slice(openGroups.length)) {
    if (findGroupSkipReason() !== undefined) break;
    if (listSetupFailures().length > 0 && !test.flavor.continuesFailedSetup) break;
    const run = new TestRun(group);
    run.context = createContext(run);
    if (group.hooks.beforeAll.length > 0) setUpGroup(run);
    openGroups.push({ run, setupFailures: run.failures.splice(0) });
  }

  let skipReason = findGroupSkipReason();
  const setupFailures = listSetupFailures();
  // Vitest skips the tests after a failed `beforeAll`. Here they fail, so that `--retries` runs all of them again.
  const hasStopped = skipReason !== undefined || (setupFailures.length > 0 && !test.flavor.continuesFailedSetup);
  if (hasStopped) setupFailures.forEach(reportFailure);
  else skipReason = runAttempts(test, setupFailures);

  while (openGroups.length > 0 && !nextTest?.ancestors.includes(openGroups[openGroups.length - 1].run.node)) {
    closeGroup(/** @type {typeof openGroups[number]} */ (openGroups.pop()).run, nextTest === undefined);
  }
  // Jest and Vitest do not end the process in which a test file runs.
  if (!nextTest && !["jest", "vitest"].includes(test.flavor.name)) finishProcess();
  takeUnhandledRejections(nextTest === undefined).forEach(reportFailure);
  return skipReason;
}

/** @param {TestRun} run */
function setUpGroup(run) {
  const leftovers = new LeftoverTracker();
  runPhase(run, () => {
    runRoutine(runGroupSetup(run));
    // The error of a call that lacks `await` would otherwise fail an arbitrary test, or none.
    if (run.isInterrupted || leftovers.listForgottenPromises().length === 0) return;
    leftovers.waitForWork();
    run.failures.push(...takeUnhandledRejections(false));
  });
}

/** @type {(run: TestRun, isLastTest: boolean) => void} */
function closeGroup(run, isLastTest) {
  const endingScopes = run.node.parent ? [] : [sharedFixtures.file, ...isLastTest ? [sharedFixtures.worker] : []];
  const teardownSteps = [run.node.hooks.afterAll, run.cleanups, ...endingScopes.map((scope) => scope.cleanups)];
  // Any test of the group can be the cause of a failure in its teardown.
  if (teardownSteps.some((steps) => steps.length > 0)) tests.disableRetry();
  const leftovers = new LeftoverTracker();
  runPhase(run, () => {
    runRoutine(runGroupTeardown(run));
    for (const { values, cleanups } of endingScopes) {
      runRoutine(run.unwind(cleanups));
      values.clear();
    }
    leftovers.waitForWork();
    if (isLastTest && !run.node.parent && run.node.flavor.name === "node") waitForFinalTimers();
  });
  run.hasEnded = true;
  run.failures.forEach(reportFailure);
}

/**
 * Applies `retry` and `repeats`, and returns the reason to skip the test, if there is one.
 * @param {TestNode} test
 * @param {TestFailure[]} setupFailures
 */
function runAttempts(test, setupFailures) {
  let remainingRepeats = test.findOption("repeatCount") ?? 0;
  let retryIndex = 0;
  while (true) {
    const { run, assertionCount } = runAttempt(test, setupFailures);
    const hasFailed = run.failures.length > 0;
    const isFinal = setupFailures.length > 0 || run.failures.some((failure) => failure.isInherited);
    if (hasFailed && !isFinal && retryIndex++ < getRetryCount(test)) {
      log.write(
        "warn",
        `attempt ${retryIndex} failed, and the test is retried: ${run.failures[0].error}`.toWellFormed(),
      );
      continue;
    }
    tests.countAssertions(assertionCount);
    if (run.todoReason !== undefined && !isFinal) return run.todoReason;
    run.failures.forEach(reportFailure);
    const hasOnlySkippedSubtests = test.children.length > 0 && run.completedSubtestCount === 0 && assertionCount === 0;
    if (hasOnlySkippedSubtests) run.skipReason ??= "all of its subtests were skipped";
    if (hasFailed || run.skipReason !== undefined || remainingRepeats-- <= 0) return run.skipReason;
    retryIndex = 0;
  }
}

/** @type {(test: TestNode, setupFailures: TestFailure[]) => { run: TestRun, assertionCount: number }} */
function runAttempt(test, setupFailures) {
  const run = new TestRun(test);
  run.context = createContext(run);
  run.failures.push(...setupFailures);
  for (const reset of test.file.settings.resetActions) reset();
  const leftovers = new LeftoverTracker();
  currentLeftovers = leftovers;
  let assertionCount = runPhase(run, () => runRoutine(runTest(run)));
  if (applyExpectedFailure(run)) assertionCount++;

  if (!run.isInterrupted) {
    const [forgottenPromise] = leftovers.listForgottenPromises();
    const lateAssertionCount = runPhase(run, () => leftovers.waitForWork());
    assertionCount += lateAssertionCount;
    run.failures.push(...takeMisusedPromises(test.file.path));
    run.failures.push(...leftovers.listUnfinishedWork(), ...takeUnhandledRejections(false));
    if (forgottenPromise && lateAssertionCount > 0 && run.failures.length === 0) {
      const message = "this promise made assertions after the test had returned, and was never awaited; add `await`";
      run.addFailure(createFailure(message, forgottenPromise[1].origin));
    }
  }
  run.hasEnded = true;
  return { run, assertionCount };
}

/**
 * Calls `action` with `run` as the active run, and returns the number of assertions that passed.
 * @type {(run: TestRun, action: () => void) => number}
 */
function runPhase(run, action) {
  const { flavor, file, origin } = run.node;
  const titles = run.node.listTitles();
  beginTestState(titles.join(flavor.name === "jest" ? " " : " > "), { file: file.path });
  activeRuns.push(run);
  action();
  activeRuns.length = 0;
  const hasEndedEarly = run.failures.length > 0 || run.skipReason !== undefined;
  const { assertionCount, errors } = finishTestState({ hasFailed: hasEndedEarly });
  for (const error of errors) run.addFailure({ error, origin, isExpectable: true });
  return assertionCount;
}
