// The exports of built-in modules, and the namespace as which an ES module sees the exports of any module.

import { recordUnsupported } from "../failure.js";

/** Compiled CommonJS looks for this property before it uses a default export. */
export const ES_MODULE = Object.create(null, { __esModule: { value: true } });

/** The properties that the language and compiled code read from any value, without using it. */
const PROBED_PROPERTIES = ["then", "prototype", "name", "length"];

/**
 * The flags of unsupported modules, which code uses by reading them.
 * @type {Record<string, unknown>}
 */
const KNOWN_VALUES = {
  "node:cluster.isMaster": true,
  "node:cluster.isPrimary": true,
  "node:cluster.isWorker": false,
  "node:cluster.worker": undefined,
  "node:worker_threads.isInternalThread": false,
  "node:worker_threads.isMainThread": true,
  "node:worker_threads.parentPort": null,
  "node:worker_threads.threadId": 0,
  "node:worker_threads.workerData": null,
};

/** @type {Map<string, any>} */
const builtinModules = new Map();

/** @param {Record<string, object>} modules The value that `require` returns, by name. */
export function registerBuiltins(modules) {
  for (const [name, exports] of Object.entries(modules)) builtinModules.set(name, exports);
}

/** @param {string} name */
export function loadBuiltin(name) {
  return builtinModules.get(name) ?? createUnsupportedValue(name);
}

/**
 * Returns a substitute for an unsupported module or export. Code can import it, read its members and extend it as
 * a class, so that only the tests that use it fail.
 * @param {string} name
 * @returns {any}
 */
export function createUnsupportedValue(name) {
  const rejectUse = () => {
    throw recordUnsupported(`the sandbox does not support ${name}`);
  };
  return new Proxy(function () {}, {
    apply: rejectUse,
    construct: rejectUse,
    get(target, key) {
      if (key === Symbol.toPrimitive || key === Symbol.iterator) return rejectUse;
      if (typeof key === "symbol" || PROBED_PROPERTIES.includes(key) || key in target) return Reflect.get(target, key);
      // Compiled code copies the members of a module that lacks this flag, which would lose their names.
      if (key === "__esModule") return true;
      const memberName = key === "default" ? name : `${name}.${key}`;
      return Object.hasOwn(KNOWN_VALUES, memberName) ? KNOWN_VALUES[memberName] : createUnsupportedValue(memberName);
    },
  });
}

/**
 * @param {string} target The path of a module, or the name of a built-in one.
 * @param {any} exports
 * @param {string[]} importedNames
 * @param {boolean} usesNodeInterop The default export of CommonJS is `module.exports`, even if a compiler wrote it.
 */
export function createNamespace(target, exports, importedNames, usesNodeInterop) {
  const isBuiltin = !target.startsWith("/");
  if (target === "tapgate" || Object.getPrototypeOf(exports ?? {}) === ES_MODULE) return exports;
  if (isBuiltin && !builtinModules.has(target)) return exports;
  if (exports?.__esModule && "default" in exports && !usesNodeInterop) return exports;
  /** @type {Record<string, unknown>} */
  const namespace = {};
  const exportedNames = Object(exports) === exports ? Object.keys(exports) : [];
  for (const name of new Set([...exportedNames, ...importedNames])) {
    if (name === "default") continue;
    if (isBuiltin && !(name in exports)) namespace[name] = createUnsupportedValue(`${target}.${name}`);
    else defineExport(namespace, name, exports);
  }
  namespace.default = exports;
  return namespace;
}

/** @param {object} exports */
export function createReexporter(exports) {
  return (/** @type {any} */ source) => {
    for (const name of Object.keys(source)) {
      if (name !== "default" && !Object.hasOwn(exports, name)) defineExport(exports, name, source);
    }
  };
}

/**
 * Defines a live binding, so that an importer sees a spy that replaces the original.
 * @type {(namespace: object, name: string, source: any) => void}
 */
function defineExport(namespace, name, source) {
  Object.defineProperty(namespace, name, {
    enumerable: true,
    configurable: true,
    get: () => source[name],
    set: (value) => source[name] = value,
  });
}
