// The modules of Vitest.

import { assertType, chai, chaiAssert, expectTypeOf } from "../expect/index.js";
import { vi } from "../mock/index.js";
import { createUnsupportedFunction } from "../mock/unsupported.js";
import { createImporter, importModule } from "../runtime/modules.js";
import { Promise } from "../runtime/promise.js";
import { VITEST_CONFIG_API } from "./config/vitest-api.js";
import { applyRuntimeOptions } from "./config/vitest.js";
import { getCurrentFile, resetModules } from "./current-file.js";
import { createDeclarations } from "./declarations.js";
import { FLAVORS } from "./flavors.js";
import { expect, onTestFailed, onTestFinished } from "./vitest-context.js";

const UNSUPPORTED_EXPORTS = ["aroundAll", "aroundEach", "bench", "inject", "should"];

/**
 * The settings of each file before its first call of `vi.setConfig`.
 * @type {WeakMap<object, import("./tree.js").FileSettings>}
 */
const originalSettings = new WeakMap();

Object.assign(vi, {
  setConfig(/** @type {Record<string, unknown>} */ options) {
    const file = getCurrentFile("vi.setConfig");
    if (!originalSettings.has(file)) originalSettings.set(file, file.settings);
    file.settings = { ...file.settings, resetActions: [...file.settings.resetActions] };
    applyRuntimeOptions(options, file.settings);
  },
  resetConfig() {
    const file = getCurrentFile("vi.resetConfig");
    file.settings = originalSettings.get(file) ?? file.settings;
  },
  importActual: (/** @type {string} */ specifier) =>
    Promise.try(() => importModule(createImporter(getCurrentFile("vi.importActual").path), specifier)),
  resetModules() {
    resetModules();
    return vi;
  },
  // A dynamic import evaluates its module before it returns.
  dynamicImportSettled: () => Promise.resolve(),
});

const declarations = createDeclarations(FLAVORS.vitest);

export const VITEST_GLOBALS = {
  ...Object.fromEntries(UNSUPPORTED_EXPORTS.map((name) => [name, createUnsupportedFunction(`Vitest's \`${name}\``)])),
  ...declarations,
  suite: declarations.describe,
  expect,
  vi,
  vitest: vi,
  onTestFailed,
  onTestFinished,
  expectTypeOf,
  assertType,
  assert: chaiAssert,
  chai,
};

export const VITEST_MODULES = {
  "vitest": VITEST_GLOBALS,
  "vitest/config": VITEST_CONFIG_API,
  "vite": VITEST_CONFIG_API,
  // The loader always applies the `paths` of tsconfig.json.
  "vite-tsconfig-paths": () => undefined,
};
