// node:test.

import { createMockTracker } from "../mock/index.js";
import { createUnsupportedFunction } from "../mock/unsupported.js";
import { Promise } from "../runtime/promise.js";
import { findCurrentGroup, getCurrentGroup } from "./collection.js";
import { addHookToRun, customAssertions, enqueueSubtest } from "./node-context.js";
import { addNodeGroup, addNodeTest, createNodeHook, HOOK_KINDS } from "./node-declarations.js";
import { activeRuns } from "./test-run.js";

/** Returns the running test to which a declaration adds, unless the body of a group is running. */
function findParentRun() {
  const run = findCurrentGroup() ? undefined : activeRuns.at(-1);
  return run?.node.isGroup ? undefined : run;
}

/**
 * @param {string} name
 * @param {typeof addNodeTest} addNode
 */
function createDeclaringFunction(name, addNode) {
  /** @type {(overrides: object) => (...args: unknown[]) => unknown} */
  const createVariant = (overrides) => (...args) => {
    const parentRun = findParentRun();
    const node = addNode(parentRun?.node ?? getCurrentGroup(name), args, overrides);
    // No test runs before the whole file is loaded, so a top-level `await` cannot wait for one.
    return parentRun ? enqueueSubtest(parentRun, node) : Promise.resolve();
  };
  const modifiers = ["skip", "todo", "only", "expectFailure"].map((
    option,
  ) => [option, createVariant({ [option]: true })]);
  return Object.assign(createVariant({}), Object.fromEntries(modifiers));
}

/** @param {keyof typeof HOOK_KINDS} name */
function createHookFunction(name) {
  return (/** @type {unknown} */ body, /** @type {unknown} */ options) => {
    const parentRun = findParentRun();
    if (parentRun) addHookToRun(parentRun, name, body, options);
    else getCurrentGroup(name).hooks[HOOK_KINDS[name]].push(createNodeHook(name, body, options));
  };
}

const test = createDeclaringFunction("test", addNodeTest);
const describe = createDeclaringFunction("describe", addNodeGroup);

export const nodeTest = Object.assign(test, {
  test,
  it: test,
  describe,
  suite: describe,
  before: createHookFunction("before"),
  after: createHookFunction("after"),
  beforeEach: createHookFunction("beforeEach"),
  afterEach: createHookFunction("afterEach"),
  mock: createMockTracker(),
  getTestContext: () => activeRuns.at(-1)?.context,
  assert: {
    register: (/** @type {string} */ name, /** @type {Function} */ method) => void (customAssertions[name] = method),
  },
  run: createUnsupportedFunction("`run` of node:test"),
  snapshot: {
    setDefaultSnapshotSerializers: createUnsupportedFunction("snapshot.setDefaultSnapshotSerializers"),
    setResolveSnapshotPath: createUnsupportedFunction("snapshot.setResolveSnapshotPath"),
  },
});
