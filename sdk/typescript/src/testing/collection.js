// Tracks the group to which a declaration adds, and runs the bodies of groups.

import { isThenable } from "../conversions.js";
import { recordUsageError } from "../failure.js";
import { waitUntilSettled } from "../runtime/completion.js";
import { evaluationStack } from "../runtime/modules.js";
import { TestNode } from "./tree.js";

/** @type {TestNode | undefined} */
let currentGroup;

/**
 * The paths of the modules that declared a test or a hook while they were evaluated. Each test file needs its own
 * evaluation of them.
 * @type {Set<string>}
 */
export const declaringModulePaths = new Set();

export function findCurrentGroup() {
  return currentGroup;
}

/**
 * Returns the group to which a declaration adds.
 * @param {string} functionName
 */
export function getCurrentGroup(functionName) {
  if (!currentGroup) {
    throw recordUsageError(
      new TypeError(
        `\`${functionName}\` can only be called while a test file is loaded\n` +
          "move it out of the running test or hook, and remove the file's default export if it has one",
      ),
    );
  }
  for (const module of evaluationStack) declaringModulePaths.add(module.filename);
  return currentGroup;
}

/**
 * Runs `body`, and then the deferred bodies of the groups that it declares.
 * @param {TestNode} group
 * @param {() => unknown} body
 */
export function collectGroup(group, body) {
  const outerGroup = currentGroup;
  currentGroup = group;
  try {
    const result = body();
    if (group.parent && group.flavor.rejectsResults && isThenable(result)) {
      throw new TypeError(`the body of the group "${group.title}" returned a promise; Jest does not wait for it`);
    }
    waitUntilSettled(result);
    for (const child of group.children) {
      const { deferredBody } = child;
      child.deferredBody = undefined;
      if (deferredBody) collectGroup(child, deferredBody);
    }
  } finally {
    currentGroup = outerGroup;
  }
}

/**
 * @param {TestNode} parent
 * @param {Pick<TestNode, "flavor" | "title" | "options">} description
 * @param {((group: TestNode) => unknown) | undefined} body Without one, the group is reported as one skipped test.
 */
export function addGroup(parent, description, body) {
  const group = new TestNode({ ...description, file: parent.file, parent, isGroup: body !== undefined });
  if (!body) group.options.skipReason ??= group.options.todoReason ?? "the group has no body";
  else if (group.flavor.defersSuiteBody) group.deferredBody = () => body(group);
  else collectGroup(group, () => body(group));
  return group;
}

/**
 * @param {TestNode} parent
 * @param {Pick<TestNode, "flavor" | "title" | "options">} description
 * @param {import("./tree.js").Callback | undefined} callback
 */
export function addTest(parent, description, callback) {
  const test = new TestNode({ ...description, file: parent.file, parent, isGroup: false });
  test.callback = callback;
  return test;
}
