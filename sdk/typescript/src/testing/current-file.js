// The operations on the current test file and its modules that `jest` and `vi` share.

import { recordUsageError } from "../failure.js";
import { moduleCache } from "../runtime/modules.js";
import { findCurrentGroup } from "./collection.js";
import { activeRuns } from "./test-run.js";

/**
 * Returns the file that is being collected or run.
 * @param {string} functionName
 */
export function getCurrentFile(functionName) {
  const node = findCurrentGroup() ?? activeRuns.at(-1)?.node;
  if (!node) throw recordUsageError(new TypeError(`\`${functionName}\` can only be called from a test file`));
  return node.file;
}

/** Empties the module cache, so that the next import of each module evaluates it again. */
export function resetModules() {
  for (const path of Object.keys(moduleCache)) delete moduleCache[path];
}

/** Empties the module cache, and returns a function that restores it. */
export function isolateModuleCache() {
  const savedModules = { ...moduleCache };
  resetModules();
  return () => {
    resetModules();
    Object.assign(moduleCache, savedModules);
  };
}
