// Finds the module that an import denotes, and its compiled definition. The host has resolved the imports that are
// plain strings. A test file can also have the others resolved and compiled at run time.

import loader from "tapgate:javascript/loader";
import files from "tapgate:scenario/files@0.1.1";
import { requireString } from "../conversions.js";
import { toFilePath } from "./module-paths.js";

/**
 * The guest path of a module, the name of a built-in one, null for an empty one, or the message to throw.
 * @typedef {string | null | { error: string }} Link
 */
/** @typedef {{ path: string, isPackage: boolean, links: Record<string, Link> }} Importer */
/** @typedef {Importer & { isCommonJs: boolean, createBody: (...variables: unknown[]) => Function }} ModuleDefinition */

/**
 * @typedef {object} ResolutionOptions
 * @property {(specifier: string, importer: Importer) => string[] | undefined} [mapSpecifier] Returns the specifiers
 *   to try in place of this one.
 * @property {string[]} conditions Additional conditions for the `exports` of a package.
 * @property {string[]} searchDirectories Where a bare specifier is looked up if no package has its name.
 * @property {boolean} [isNodeTest] The project's files run natively without a compiler.
 */

const evaluateScript = globalThis.eval;

/** @type {Map<string, ModuleDefinition>} */
const definitions = new Map();
/** @type {Map<string, Link>} */
const lateLinks = new Map();
/**
 * Undefined in a scenario, which cannot load modules at run time.
 * @type {ResolutionOptions | undefined}
 */
let resolutionOptions;

/**
 * Returns the path of the bundle's first module.
 * @param {string} bundle
 */
export function registerBundle(bundle) {
  /** @type {ModuleDefinition[]} */
  const bundledDefinitions = evaluateScript(bundle);
  for (const definition of bundledDefinitions) definitions.set(definition.path, definition);
  return bundledDefinitions[0].path;
}

/** @param {ResolutionOptions} options */
export function setResolutionOptions(options) {
  resolutionOptions = options;
  lateLinks.clear();
}

/**
 * Whether `importer` sees CommonJS as it would in Node.js, and not as it would under a compiler or a bundler.
 * @param {Importer} importer
 */
export function usesNodeInterop(importer) {
  return Boolean(resolutionOptions?.isNodeTest) && !importer.isPackage && !importer.path.endsWith("ts");
}

/** @param {string} path */
export function findDefinition(path) {
  return definitions.get(path);
}

/**
 * Like `findDefinition`, but it reads and compiles a module that is not in the bundle.
 * @param {string} path
 */
export function getDefinition(path) {
  if (!definitions.has(path)) {
    const source = callLoader(() => files.readFile(path), (code) => new Error(`cannot read ${path}: ${code}`));
    registerBundle(callLoader(() => loader.compileModule(path, source), (message) => new SyntaxError(message)));
  }
  return /** @type {ModuleDefinition} */ (definitions.get(path));
}

/**
 * @template T
 * @param {() => T} hostFunction
 * @param {(payload: string) => Error} createError
 */
function callLoader(hostFunction, createError) {
  try {
    return hostFunction();
  } catch (/** @type {any} */ error) {
    throw error?.payload === undefined ? error : createError(error.payload);
  }
}

/**
 * Returns the path of a module, the name of a built-in one, or null for an empty one. Throws if there is none.
 * @param {Importer} importer
 * @param {unknown} specifier
 * @param {boolean} isRequire
 */
export function resolveImport(importer, specifier, isRequire) {
  const link = findLink(importer, toFilePath(requireString(specifier, "the path of a module")), isRequire);
  if (!isErrorLink(link)) return link;
  throw Object.assign(new Error(link.error), { code: isRequire ? "MODULE_NOT_FOUND" : "ERR_MODULE_NOT_FOUND" });
}

/**
 * @param {Link} link
 * @returns {link is { error: string }}
 */
function isErrorLink(link) {
  return typeof link === "object" && link !== null;
}

/** @type {(importer: Importer, specifier: string, isRequire: boolean) => Link} */
function findLink(importer, specifier, isRequire) {
  const staticLink = Object.hasOwn(importer.links, specifier) ? importer.links[specifier] : undefined;
  if (!resolutionOptions) {
    if (staticLink !== undefined) return staticLink;
    if (specifier === "tapgate") return specifier;
    return { error: `cannot import "${specifier}": only a path written as a plain string is loaded` };
  }
  const { mapSpecifier, conditions, searchDirectories } = resolutionOptions;
  const resolveFirst = (/** @type {string[]} */ candidates) =>
    candidates.values().map((candidate) => resolveOnHost(importer, candidate, isRequire, conditions))
      .find((link) => !isErrorLink(link));
  const replacements = mapSpecifier?.(specifier, importer);
  if (replacements) {
    const error = `cannot import "${specifier}": its alias "${replacements[0]}" is not a module in \`roots\``;
    return resolveFirst(replacements) ?? { error };
  }
  const isBare = !/^[./]/.test(specifier);
  const needsHost = staticLink === undefined || (isBare && conditions.length > 0);
  const link = needsHost ? resolveOnHost(importer, specifier, isRequire, conditions) : staticLink;
  if (!isBare || !isErrorLink(link)) return link;
  return resolveFirst(searchDirectories.map((directory) => `${directory}/${specifier}`)) ?? link;
}

/** @type {(importer: Importer, specifier: string, isRequire: boolean, conditions: string[]) => Link} */
function resolveOnHost(importer, specifier, isRequire, conditions) {
  const key = `${importer.path}\0${specifier}\0${isRequire}`;
  if (!lateLinks.has(key)) {
    lateLinks.set(key, JSON.parse(loader.resolveImport(importer.path, specifier, isRequire, conditions)));
  }
  return /** @type {Link} */ (lateLinks.get(key));
}
