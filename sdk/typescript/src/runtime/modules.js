// Evaluates the modules that the host has compiled, and gives each its `require` and its `import.meta`.

import { helpers } from "./async.js";
import { createNamespace, createReexporter, createUnsupportedValue, ES_MODULE, loadBuiltin } from "./module-exports.js";
import { getDirectory, toFilePath, toFileUrl } from "./module-paths.js";
import { findDefinition, getDefinition, resolveImport, usesNodeInterop } from "./module-resolution.js";
import { Promise } from "./promise.js";

/** @typedef {import("./module-resolution.js").Importer} Importer */
/** @typedef {import("./module-resolution.js").ModuleDefinition} ModuleDefinition */

/**
 * The `module` of CommonJS.
 * @typedef {object} Module
 * @property {string} id
 * @property {string} filename
 * @property {any} exports
 * @property {boolean} loaded
 * @property {Module | null} parent
 * @property {Function} require
 * @property {{ error: unknown }} [failure] What an ES module threw, which each later import throws again.
 */

/**
 * The evaluated modules by path. It is also `require.cache`.
 * @type {Record<string, Module>}
 */
export const moduleCache = Object.create(null);

/**
 * The modules that are being evaluated, the innermost last.
 * @type {Module[]}
 */
export const evaluationStack = [];

/** @type {(definition: ModuleDefinition) => object} */
let selectHelpers = () => helpers;

/** @param {typeof selectHelpers} selector Returns the compiler's helper functions for a module. */
export function setHelperSelector(selector) {
  selectHelpers = selector;
}

/**
 * Evaluates the module at `path` unless it is in the cache, and returns its exports.
 * @param {string} path
 */
export function loadModule(path) {
  const module = moduleCache[path] ?? evaluateModule(getDefinition(path));
  if (module.failure) throw module.failure.error;
  return module.exports;
}

/**
 * @param {Importer} importer
 * @param {string} specifier
 * @param {string[]} [importedNames]
 */
export function importModule(importer, specifier, importedNames = []) {
  const target = resolveImport(importer, specifier, false);
  return target === null ? {} : createNamespace(target, loadTarget(target), importedNames, usesNodeInterop(importer));
}

/**
 * @param {string} target The path of a module, or the name of a built-in one.
 */
function loadTarget(target) {
  return target.startsWith("/") ? loadModule(target) : loadBuiltin(target);
}

/**
 * Returns an importer for the file at `path`, which need not exist.
 * @param {string} path
 * @returns {Importer}
 */
export function createImporter(path) {
  return findDefinition(path) ?? { path, isPackage: false, links: {} };
}

/** @param {string | URL} filename A path or a `file:` URL. */
export function createRequire(filename) {
  const path = toFilePath(String(filename));
  if (!path.startsWith("/")) {
    throw new TypeError(`the filename of createRequire must be a file URL or an absolute path, not "${path}"`);
  }
  const importer = createImporter(path.endsWith("/") ? `${path}index.js` : path);
  const require = (/** @type {string} */ specifier) => {
    const target = resolveImport(importer, specifier, true);
    return target === null ? {} : loadTarget(target);
  };
  require.resolve = (/** @type {string} */ specifier, /** @type {{ paths?: string[] }} */ options = {}) => {
    const importers = options.paths?.map((directory) => createImporter(`${directory}/index.js`)) ?? [importer];
    let lastError;
    for (const candidate of importers) {
      try {
        const target = resolveImport(candidate, specifier, true);
        return target?.startsWith("/") ? target : specifier;
      } catch (error) {
        lastError = error;
      }
    }
    throw lastError;
  };
  require.cache = moduleCache;
  require.main = evaluationStack[0];
  return require;
}

/** @param {ModuleDefinition} definition */
function evaluateModule(definition) {
  const { path, isCommonJs } = definition;
  const exports = isCommonJs ? {} : Object.create(ES_MODULE);
  const require = createRequire(path);
  /** @type {Module} */
  const module = { id: path, filename: path, exports, loaded: false, parent: evaluationStack.at(-1) ?? null, require };
  require.main ??= module;
  const body = definition.createBody(require, path, getDirectory(path), module, exports);
  /** @type {(specifier: string, metadata?: { importedNames?: string[] }) => unknown} */
  const importStatic = (specifier, metadata) => importModule(definition, specifier, metadata?.importedNames);
  const importDynamic = (/** @type {unknown} */ specifier) => Promise.try(() => importStatic(String(specifier)));
  const moduleHelpers = selectHelpers(definition);
  const callBody = () =>
    isCommonJs
      ? body.call(exports, moduleHelpers, importDynamic)
      : body(moduleHelpers, importDynamic, exports, importStatic, createMeta(definition), createReexporter(exports));
  moduleCache[path] = module;
  evaluationStack.push(module);
  try {
    callBody();
    module.loaded = true;
  } catch (error) {
    module.failure = { error };
    if (isCommonJs) delete moduleCache[path];
  } finally {
    evaluationStack.pop();
  }
  return module;
}

/** @param {ModuleDefinition} definition */
function createMeta(definition) {
  return {
    filename: definition.path,
    dirname: getDirectory(definition.path),
    get url() {
      return toFileUrl(definition.path);
    },
    get glob() {
      return createUnsupportedValue("import.meta.glob");
    },
    get env() {
      return loadBuiltin("node:process").env;
    },
    resolve(/** @type {string} */ specifier) {
      if (specifier.startsWith(".")) return new URL(specifier, toFileUrl(definition.path)).href;
      const target = resolveImport(definition, specifier, false) ?? specifier;
      return target.startsWith("/") ? toFileUrl(target) : target;
    },
  };
}
