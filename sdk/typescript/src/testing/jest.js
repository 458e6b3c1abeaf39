// Jest's globals, which are also the exports of @jest/globals.

import { createExpect } from "../expect/index.js";
import { jest } from "../mock/index.js";
import { ES_MODULE } from "../runtime/module-exports.js";
import { createRequire, evaluationStack } from "../runtime/modules.js";
import { Promise } from "../runtime/promise.js";
import { getCurrentFile, isolateModuleCache, resetModules } from "./current-file.js";
import { createDeclarations } from "./declarations.js";
import { FLAVORS } from "./flavors.js";
import { reportUnknownOptions, toOptionalNumber, toTimeout } from "./options.js";

Object.assign(jest, {
  setTimeout(/** @type {unknown} */ milliseconds) {
    const timeout = toTimeout(milliseconds);
    Object.assign(getCurrentFile("jest.setTimeout").settings, { testTimeout: timeout, hookTimeout: timeout });
    return jest;
  },
  retryTimes(/** @type {unknown} */ count, /** @type {unknown} */ options) {
    reportUnknownOptions(options, ["logErrorsBeforeRetry", "retryImmediately"], "jest.retryTimes");
    getCurrentFile("jest.retryTimes").settings.retryCount = toOptionalNumber(count, "the count of `jest.retryTimes`");
    return jest;
  },
  requireActual(/** @type {string} */ specifier) {
    return createRequire(evaluationStack.at(-1)?.filename ?? getCurrentFile("jest.requireActual").path)(specifier);
  },
  resetModules() {
    resetModules();
    return jest;
  },
  isolateModules(/** @type {() => void} */ body) {
    const restoreCache = isolateModuleCache();
    try {
      body();
    } finally {
      restoreCache();
    }
    return jest;
  },
  isolateModulesAsync(/** @type {() => unknown} */ body) {
    const restoreCache = isolateModuleCache();
    return Promise.try(body).finally(restoreCache);
  },
});

const declarations = createDeclarations(FLAVORS.jest);

export const JEST_GLOBALS = {
  ...declarations,
  expect: createExpect("jest"),
  jest,
  fdescribe: declarations.describe.only,
  fit: declarations.test.only,
  xdescribe: declarations.describe.skip,
  xit: declarations.test.skip,
  xtest: declarations.test.skip,
};

export const JEST_MODULES = {
  "@jest/globals": JEST_GLOBALS,
  "expect": Object.assign(Object.create(ES_MODULE), { default: JEST_GLOBALS.expect, expect: JEST_GLOBALS.expect }),
};
