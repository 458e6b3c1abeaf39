// Interprets a configuration of Jest.

import { jest } from "../../mock/index.js";
import { resetModules } from "../current-file.js";
import { toTimeout } from "../options.js";
import { applyOptions, createDefaultConfig, createResetHandler, joinPath } from "./options.js";

/** Reporting, coverage, transformation, scheduling and the selection of files, which tapgate does itself. */
const INERT_OPTIONS = `
  $schema bail cache cacheDirectory ci collectCoverage collectCoverageFrom coverageDirectory coveragePathIgnorePatterns
  coverageProvider coverageReporters coverageThreshold detectLeaks detectOpenHandles displayName errorOnDeprecated
  extensionsToTreatAsEsm forceCoverageMatch forceExit haste logHeapUsage maxConcurrency maxWorkers moduleFileExtensions
  modulePathIgnorePatterns noStackTrace notify notifyMode openHandlesTimeout passWithNoTests prettierPath reporters roots
  showSeed silent slowTestThreshold testFailureExitCode testLocationInResults testMatch testPathIgnorePatterns testRegex
  testResultsProcessor testSequencer testURL transform transformIgnorePatterns verbose watch watchAll watchman
  watchPathIgnorePatterns watchPlugins workerIdleMemoryLimit workerThreads`;

/**
 * @param {Record<string, any>} options
 * @param {string} directory The directory of the configuration file.
 * @param {string} source
 */
export function parseJestConfig(options, directory, source) {
  const config = createDefaultConfig(joinPath(directory, options.rootDir ?? "."));
  const { settings, resolution } = config;
  const expandRoot = (/** @type {string} */ path) => path.replaceAll("<rootDir>", `${config.rootDirectory}/`);
  const addSearchDirectories = (/** @type {string[]} */ paths) =>
    resolution.searchDirectories.push(...paths.map((path) => joinPath(config.rootDirectory, expandRoot(path))));
  config.setupFiles = [...options.setupFiles ?? [], ...options.setupFilesAfterEnv ?? []].map(expandRoot);
  applyOptions(options, {
    source,
    inertNames: `rootDir setupFiles setupFilesAfterEnv ${INERT_OPTIONS}`,
    handlers: {
      testTimeout: (timeout) => settings.testTimeout = settings.hookTimeout = toTimeout(timeout),
      globals: (globals) => config.globals = globals,
      injectGlobals: (isEnabled) => void (config.injectsGlobals = isEnabled),
      moduleNameMapper: (patterns) => resolution.mapSpecifier = createNameMapper(patterns, expandRoot),
      modulePaths: addSearchDirectories,
      moduleDirectories: (/** @type {string[]} */ names) =>
        addSearchDirectories(names.filter((name) => name !== "node_modules")),
      clearMocks: createResetHandler(settings, jest.clearAllMocks),
      resetMocks: createResetHandler(settings, jest.resetAllMocks),
      restoreMocks: createResetHandler(settings, jest.restoreAllMocks),
      resetModules: createResetHandler(settings, resetModules),
      fakeTimers: ({ enableGlobally, ...timerOptions }) =>
        enableGlobally
          ? config.setupActions.push(() => jest.useFakeTimers(timerOptions))
          : Object.keys(timerOptions).length === 0,
      // These presets only select a transformer.
      preset: (name) => /^ts-jest($|\/)/.test(name),
      testEnvironment: (name) => /^(node|jest-environment-node)$/.test(name),
      snapshotFormat: (format) => Object.values(format).every((value) => value === false),
      testRunner: (name) => name.includes("jest-circus"),
      testEnvironmentOptions: (environmentOptions) =>
        applyOptions(environmentOptions, {
          source,
          prefix: "testEnvironmentOptions.",
          inertNames: "globalsCleanup url",
          handlers: { customExportConditions: (conditions) => resolution.conditions = conditions },
        }),
    },
  });
  return config;
}

/**
 * @param {Record<string, string | string[]>} patterns
 * @param {(path: string) => string} expandRoot
 */
function createNameMapper(patterns, expandRoot) {
  const rules = Object.entries(patterns).map(([pattern, targets]) => ({ regex: new RegExp(pattern), targets }));
  return (/** @type {string} */ specifier) => {
    for (const { regex, targets } of rules) {
      const match = regex.exec(specifier);
      if (!match) continue;
      return [targets].flat().map((target) => expandRoot(target).replace(/\$(\d+)/g, (_, index) => match[index] ?? ""));
    }
  };
}
