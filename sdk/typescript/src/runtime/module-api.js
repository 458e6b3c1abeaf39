// node:module.

import { createUnsupportedFunction } from "../mock/unsupported.js";
import { createRequire } from "./modules.js";

/** @param {string[]} moduleNames The implemented modules of Node.js, without their prefix. */
export function createModuleApi(moduleNames) {
  const builtinModules = moduleNames.map((name) => name === "test" ? "node:test" : name);
  const unsupportedNames = ["register", "registerHooks", "syncBuiltinESMExports", "_load", "_resolveFilename"];
  return {
    ...Object.fromEntries(unsupportedNames.map((name) => [name, createUnsupportedFunction(`module.${name}`)])),
    builtinModules,
    createRequire,
    isBuiltin: (/** @type {string} */ name) =>
      builtinModules.includes(name) || builtinModules.includes(name.replace(/^node:/, "")),
  };
}
