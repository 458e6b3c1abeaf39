// Collects the tests of the instance's files, declares them to the host, and runs those that it selects.

import tests from "tapgate:scenario/tests@0.1.1";
import { context } from "../case.js";
import { requireString } from "../conversions.js";
import { findPosition } from "../failure.js";
import { runWhile, setUncaughtErrorHandler } from "../runtime/loop.js";
import { loadBuiltin } from "../runtime/module-exports.js";
import { resolveImport, setResolutionOptions } from "../runtime/module-resolution.js";
import { createImporter, loadModule, moduleCache, setHelperSelector } from "../runtime/modules.js";
import { observePromiseReads } from "../runtime/promise-misuse.js";
import { waitUntilSettled } from "../runtime/completion.js";
import { revealAsyncFunctions, selectHelpers } from "./async-functions.js";
import { collectGroup, declaringModulePaths } from "./collection.js";
import { loadConfig } from "./config/index.js";
import { FLAVORS } from "./flavors.js";
import { JEST_GLOBALS } from "./jest.js";
import { LeftoverTracker, markCollectionPromises } from "./leftovers.js";
import { reportFailure } from "./report.js";
import { handleUncaughtError, runSelectedTests } from "./runner.js";
import { activeRuns, SKIP_SIGNAL } from "./test-run.js";
import { TestNode } from "./tree.js";
import { VITEST_GLOBALS } from "./vitest.js";

/** @typedef {import("./config/options.js").FileConfig} FileConfig */
/** @typedef {{ framework: keyof typeof FLAVORS, configPath: string | null }} FileDescription */

/** @type {Record<keyof typeof FLAVORS, object>} */
export const FRAMEWORK_GLOBALS = { jest: JEST_GLOBALS, vitest: VITEST_GLOBALS, node: {}, tapgate: {} };

/** @param {Record<string, FileDescription>} descriptions By guest path. */
export function runTestFiles(descriptions) {
  setUncaughtErrorHandler(handleUncaughtError);
  setHelperSelector((definition) => selectHelpers(definition, Object.hasOwn(descriptions, definition.path)));
  revealAsyncFunctions();
  observePromiseReads();
  redirectContextSkip();
  // Only the `json()` of tapgate's own client parses large integers as bigints. Other code expects the TypeError.
  if (Object.values(descriptions).every(({ framework }) => framework !== "tapgate")) {
    Reflect.deleteProperty(BigInt.prototype, "toJSON");
  }

  const rowVariableNames = Object.keys(loadBuiltin("node:process").env);
  /** @type {Map<number, TestNode>} */
  const testsByIndex = new Map();
  for (const path of tests.listFiles()) {
    try {
      for (const test of collectFile(path, descriptions[path], rowVariableNames).listTests()) {
        const isFocused = test.findOption("isFocused") ?? false;
        testsByIndex.set(tests.declareTest(path, test.listTitles(), findPosition(test.origin), isFocused), test);
      }
    } catch (error) {
      reportFailure({ error });
    }
  }
  markCollectionPromises();
  runSelectedTests(
    Array.from(tests.selectTests(), (index) => [index, /** @type {TestNode} */ (testsByIndex.get(index))]),
  );
}

/**
 * Evaluates a test file after its configuration and its set-up files, and returns the group that represents it.
 * @type {(path: string, description: FileDescription, rowVariableNames: string[]) => TestNode}
 */
function collectFile(path, { framework, configPath }, rowVariableNames) {
  const flavor = FLAVORS[framework];
  const { env } = loadBuiltin("node:process");
  const setVariables = (/** @type {object} */ variables) => {
    for (const [name, value] of Object.entries(variables)) if (!rowVariableNames.includes(name)) env[name] = value;
  };
  for (const modulePath of declaringModulePaths) delete moduleCache[modulePath];
  setVariables(flavor.environment);
  const config = loadConfig(configPath);
  const globals = { ...config.injectsGlobals ? FRAMEWORK_GLOBALS[framework] : {}, ...config.globals };
  const resolution = { ...config.resolution, isNodeTest: framework === "node" };
  const file = { path, flavor, settings: config.settings, activate: () => setResolutionOptions(resolution) };
  file.activate();
  setVariables(config.environment);
  Object.assign(globalThis, globals);

  const root = new TestNode({ file, flavor, title: "", isGroup: true });
  collectGroup(root, () => {
    for (const action of config.setupActions) action();
    for (const specifier of config.setupFiles) loadSetupFile(specifier, config);
    const leftovers = new LeftoverTracker();
    loadModule(path);
    // A test that is declared after an `await` still belongs to this file. node:test accepts one even after a timer.
    runWhile(() => false);
    if (framework === "node") leftovers.waitForWork();
  });
  return root;
}

/** @type {(specifier: string, config: FileConfig) => void} */
function loadSetupFile(specifier, { rootDirectory }) {
  const importer = createImporter(`${rootDirectory}/package.json`);
  let path;
  try {
    path = resolveImport(importer, /^[./]/.test(specifier) ? specifier : `./${specifier}`, false);
  } catch {
    path = resolveImport(importer, specifier, false);
  }
  if (!path?.startsWith("/")) return;
  delete moduleCache[path];
  const exports = loadModule(path);
  // Jest calls a set-up file that is a function.
  if (typeof exports === "function") waitUntilSettled(exports());
}

/** Makes `context.skip` end only the running test or group. The host's would end the instance before any teardown. */
function redirectContextSkip() {
  const skipInstance = context.skip;
  context.skip = (reason) => {
    const run = activeRuns.at(-1);
    if (!run) return skipInstance(reason);
    run.skipReason = requireString(reason, "the reason to skip");
    throw SKIP_SIGNAL;
  };
}
