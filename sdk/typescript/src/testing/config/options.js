// What the configuration files of Jest and Vitest have in common.

import { recordFailure } from "../../failure.js";

/**
 * @typedef {object} FileConfig
 * @property {import("../tree.js").FileSettings} settings
 * @property {import("../../runtime/module-resolution.js").ResolutionOptions} resolution
 * @property {string} rootDirectory
 * @property {string[]} setupFiles
 * @property {Record<string, unknown>} globals
 * @property {Record<string, unknown>} environment
 * @property {boolean} injectsGlobals
 * @property {(() => unknown)[]} setupActions They run before the set-up files.
 */

/**
 * A function applies the option, and returns false if it cannot apply this value.
 * @typedef {Record<string, (value: any) => unknown>} OptionHandlers
 */

/**
 * @param {string} rootDirectory
 * @returns {FileConfig}
 */
export function createDefaultConfig(rootDirectory) {
  return {
    settings: { resetActions: [] },
    resolution: { conditions: [], searchDirectories: [] },
    rootDirectory,
    setupFiles: [],
    globals: {},
    environment: {},
    injectsGlobals: true,
    setupActions: [],
  };
}

/**
 * Records a failure for each option that is set and is neither handled nor without effect on a verdict.
 * @param {Record<string, unknown> | undefined} options
 * @param {object} rules
 * @param {string} rules.source Names the file or the function.
 * @param {string} [rules.prefix] The path of `options` in the configuration, with a final dot.
 * @param {OptionHandlers} rules.handlers
 * @param {string} [rules.inertNames] The options that cannot affect a verdict, separated by white space.
 */
export function applyOptions(options, { source, prefix = "", handlers, inertNames = "" }) {
  const acceptedNames = inertNames.trim().split(/\s+/);
  for (const [name, value] of Object.entries(options ?? {})) {
    if (value === undefined || value === null || acceptedNames.includes(name)) continue;
    const hasHandler = Object.hasOwn(handlers, name);
    if (hasHandler ? handlers[name](value) !== false : isDisabled(value)) continue;
    const subject = hasHandler ? "this value of the option" : "the option";
    recordFailure(
      `${source}: the sandbox does not offer ${subject} \`${prefix}${name}\`\n` +
        "remove it, or set the row's `config` to a file without it",
      undefined,
    );
  }
}

/** @param {unknown} value */
function isDisabled(value) {
  return value === false ||
    (typeof value === "object" && value?.constructor !== RegExp && Object.keys(Object(value)).length === 0);
}

/**
 * Returns the handler of a flag that makes `action` run before each test.
 * @type {(settings: import("../tree.js").FileSettings, action: () => unknown) => (isEnabled: unknown) => void}
 */
export function createResetHandler(settings, action) {
  return (isEnabled) => {
    settings.resetActions = settings.resetActions.filter((existing) => existing !== action);
    if (isEnabled) settings.resetActions.push(action);
  };
}

/**
 * Resolves `path` against `directory`. The host normalizes the result.
 * @type {(directory: string, path: string) => string}
 */
export function joinPath(directory, path) {
  return path.startsWith("/") ? path : `${directory}/${path}`;
}
