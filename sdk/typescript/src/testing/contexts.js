// Selects the object that a test or a hook receives.

import { createNodeContext } from "./node-context.js";
import { createVitestContext } from "./vitest-context.js";

/** @type {Record<import("./flavors.js").Flavor["name"], (run: import("./test-run.js").TestRun) => object>} */
const CONTEXT_FACTORIES = {
  // Jest passes no context, but a test and its hooks share their `this`.
  jest: () => ({}),
  node: createNodeContext,
  tapgate: createVitestContext,
  vitest: createVitestContext,
};

/** @param {import("./test-run.js").TestRun} run */
export function createContext(run) {
  return CONTEXT_FACTORIES[run.node.flavor.name](run);
}
