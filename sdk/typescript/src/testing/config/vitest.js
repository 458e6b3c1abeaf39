// Interprets a configuration of Vitest.

import { vi } from "../../mock/index.js";
import { toOptionalNumber, toTimeout } from "../options.js";
import { applyOptions, createDefaultConfig, createResetHandler, joinPath } from "./options.js";
import { listAliases } from "./vitest-api.js";

/** @typedef {import("../tree.js").FileSettings} FileSettings */

/** The options of Vite that only concern building and serving. */
const INERT_VITE_OPTIONS = `
  appType assetsInclude base build cacheDir clearScreen css esbuild json logLevel optimizeDeps oxc preview publicDir
  server worker`;

/** Reporting, coverage, type checking, scheduling and the selection of files, which tapgate does itself or not at all. */
const INERT_TEST_OPTIONS = `
  allowOnly api attachmentsDir bail benchmark cache chaiConfig coverage css dangerouslyIgnoreUnhandledErrors deps diff
  dir disableConsoleIntercept exclude execArgv fileParallelism forceRerunTriggers hideSkippedTests include includeSource
  includeTaskLocation isolate logHeapUsage maxConcurrency maxThreads maxWorkers minThreads minWorkers name onConsoleLog
  onStackTrace open outputFile passWithNoTests pool poolOptions printConsoleTrace reporters server silent singleThread
  slowTestThreshold teardownTimeout threads typecheck ui update watch watchExclude`;

/**
 * @param {Record<string, any>} options
 * @param {string} directory The directory of the configuration file.
 * @param {string} source
 */
export function parseVitestConfig(options, directory, source) {
  const config = createDefaultConfig(joinPath(directory, options.test?.root ?? options.root ?? "."));
  config.injectsGlobals = false;
  const aliases = [...listAliases(options.test?.alias), ...listAliases(options.resolve?.alias)];
  if (aliases.length > 0) config.resolution.mapSpecifier = createAliasMapper(aliases, config.rootDirectory);

  /** @type {(prefix: string) => (resolveOptions: Record<string, unknown>) => void} */
  const createResolveHandler = (prefix) => (resolveOptions) =>
    applyOptions(resolveOptions, {
      source,
      prefix,
      inertNames: "alias dedupe extensions externalConditions mainFields tsconfigPaths",
      handlers: { conditions: (conditions) => config.resolution.conditions.push(...conditions) },
    });
  applyOptions(options, {
    source,
    inertNames: `root ${INERT_VITE_OPTIONS}`,
    handlers: {
      plugins: (plugins) => plugins.flat(Infinity).every((/** @type {unknown} */ plugin) => !plugin),
      resolve: createResolveHandler("resolve."),
      ssr: (ssrOptions) =>
        applyOptions(ssrOptions, {
          source,
          prefix: "ssr.",
          inertNames: "external noExternal optimizeDeps target",
          handlers: { resolve: createResolveHandler("ssr.resolve.") },
        }),
      test: (testOptions) => applyTestOptions(testOptions, config, source),
    },
  });
  return config;
}

/** @type {(options: Record<string, unknown>, config: import("./options.js").FileConfig, source: string) => void} */
function applyTestOptions(options, config, source) {
  // Each of these files is the nearest configuration of its own tests.
  const hasOnlyPaths = (/** @type {unknown[]} */ projects) =>
    [projects].flat().every((project) => typeof project === "string");
  applyOptions(options, {
    source,
    prefix: "test.",
    inertNames: `alias root ${INERT_TEST_OPTIONS}`,
    handlers: {
      ...createRuntimeHandlers(config.settings, source),
      setupFiles: (paths) => config.setupFiles = [paths].flat(),
      globals: (isEnabled) => void (config.injectsGlobals = isEnabled),
      env: (environment) => config.environment = environment,
      environment: (name) => name === "node",
      projects: hasOnlyPaths,
      workspace: hasOnlyPaths,
      // tapgate fails a test without an assertion in any case.
      expect: (expectOptions) =>
        applyOptions(expectOptions, { source, prefix: "test.expect.", inertNames: "requireAssertions", handlers: {} }),
    },
  });
}

/**
 * Implements `vi.setConfig`.
 * @type {(options: Record<string, unknown>, settings: FileSettings) => void}
 */
export function applyRuntimeOptions(options, settings) {
  const source = "vi.setConfig";
  applyOptions(options, {
    source,
    inertNames: "allowOnly maxConcurrency",
    handlers: createRuntimeHandlers(settings, source),
  });
}

/** @type {(settings: FileSettings, source: string) => import("./options.js").OptionHandlers} */
function createRuntimeHandlers(settings, source) {
  return {
    testTimeout: (timeout) => settings.testTimeout = toTimeout(timeout),
    hookTimeout: (timeout) => settings.hookTimeout = toTimeout(timeout),
    retry: (count) => settings.retryCount = toOptionalNumber(count, "`retry`"),
    clearMocks: createResetHandler(settings, vi.clearAllMocks),
    mockReset: createResetHandler(settings, vi.resetAllMocks),
    restoreMocks: createResetHandler(settings, vi.restoreAllMocks),
    unstubEnvs: createResetHandler(settings, vi.unstubAllEnvs),
    unstubGlobals: createResetHandler(settings, vi.unstubAllGlobals),
    sequence: (sequence) =>
      applyOptions(sequence, {
        source,
        prefix: "test.sequence.",
        inertNames: "concurrent groupOrder seed sequencer setupFiles",
        handlers: { hooks: (order) => void (settings.reversesAfterHooks = order === "stack") },
      }),
  };
}

/**
 * @param {import("./vitest-api.js").Alias[]} aliases
 * @param {string} rootDirectory
 * @returns {import("../../runtime/module-resolution.js").ResolutionOptions["mapSpecifier"]}
 */
function createAliasMapper(aliases, rootDirectory) {
  return (specifier, importer) => {
    // Vitest leaves the imports of installed packages to Node.js.
    if (importer.isPackage) return;
    const alias = aliases.find(({ find }) =>
      typeof find === "string" ? specifier === find || specifier.startsWith(`${find}/`) : specifier.search(find) >= 0
    );
    if (!alias) return;
    const replacement = specifier.replace(alias.find, alias.replacement);
    return /^[./]/.test(replacement) ? [replacement, `${rootDirectory}/${replacement}`] : [replacement];
  };
}
