// The functions that a configuration of Vitest imports from vitest/config or vite.

import { createUnsupportedFunction } from "../../mock/unsupported.js";

/** @typedef {{ find: string | RegExp, replacement: string }} Alias */

/**
 * @param {Alias[] | Record<string, string> | undefined} aliases
 * @returns {Alias[]}
 */
export function listAliases(aliases = []) {
  return Array.isArray(aliases)
    ? aliases
    : Object.entries(aliases).map(([find, replacement]) => ({ find, replacement }));
}

/**
 * Merges objects recursively and concatenates arrays. The aliases of `overrides` take precedence.
 * @type {(defaults: Record<string, any>, overrides: Record<string, any>) => Record<string, any>}
 */
function mergeConfig(defaults, overrides) {
  if (typeof defaults === "function" || typeof overrides === "function") {
    throw new TypeError("`mergeConfig` cannot merge a configuration that is a function");
  }
  const merged = { ...defaults };
  for (const [key, value] of Object.entries(overrides)) {
    const existing = merged[key];
    if (value === undefined || value === null) continue;
    if (existing === undefined || existing === null) merged[key] = value;
    else if (key === "alias") merged[key] = [...listAliases(value), ...listAliases(existing)];
    else if (Array.isArray(existing) || Array.isArray(value)) merged[key] = [existing, value].flat();
    else {merged[key] = existing.constructor === Object && value.constructor === Object
        ? mergeConfig(existing, value)
        : value;}
  }
  return merged;
}

const defineConfig = (/** @type {unknown} */ config) => config;
const defaultInclude = ["**/*.{test,spec}.?(c|m)[jt]s?(x)"];
const defaultExclude = ["**/node_modules/**", "**/.git/**"];
const coverageConfigDefaults = { exclude: [], reporter: [] };

export const VITEST_CONFIG_API = {
  defineConfig,
  defineProject: defineConfig,
  mergeConfig,
  defaultInclude,
  defaultExclude,
  coverageConfigDefaults,
  configDefaults: { include: defaultInclude, exclude: defaultExclude, coverage: coverageConfigDefaults },
  loadEnv: createUnsupportedFunction("loadEnv", "put the variables in the row's `env`"),
};
