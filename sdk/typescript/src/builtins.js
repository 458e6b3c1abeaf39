// The table of the modules that the engine implements. The build passes its names to the host's resolver.

import { assert } from "./assert/index.js";
import * as webStreams from "./globals/streams/index.js";
import { console } from "./globals/console.js";
import * as tapgate from "./index.js";
import { HTTP_MODULES } from "./node-http/index.js";
import { NODE_MODULES } from "./node/index.js";
import { createModuleApi } from "./runtime/module-api.js";
import { JEST_MODULES } from "./testing/jest.js";
import { nodeTest } from "./testing/node-test.js";
import { VITEST_MODULES } from "./testing/vitest.js";

/** @type {Record<string, object>} */
const nodeModules = {
  ...NODE_MODULES,
  ...HTTP_MODULES,
  "stream/web": { ...webStreams },
  "assert": assert,
  "assert/strict": assert.strict,
  "console": console,
  "test": nodeTest,
};
nodeModules.module = createModuleApi([...Object.keys(nodeModules), "module"]);

/**
 * The value that `require` returns, by specifier.
 * @type {Record<string, object>}
 */
export const BUILTIN_MODULES = {
  tapgate,
  ...JEST_MODULES,
  ...VITEST_MODULES,
  ...Object.fromEntries(Object.entries(nodeModules).map(([name, exports]) => [`node:${name}`, exports])),
};
