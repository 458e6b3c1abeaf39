// Recovers what the compilation of async functions hides: that a function is one, the source of its parameters, from
// which fixtures are selected, and whether a promise belongs to a function of the test code.

import { createUnsupportedFunction } from "../mock/unsupported.js";
import { helpers } from "../runtime/async.js";

const FRAMEWORK_MODULE = /^(tapgate|vitest|@jest\/globals|node:test|node:assert(\/strict)?)$/;
/** The compiler gives these parameters to the function that forwards to the real body. */
const FORWARDING_PARAMETERS = /^[^(]*\(_x\d*(, _x\d*)*\)[^]*\.apply\(this, arguments\)/;
/** Matches a compiled async function that forwards its call to a sibling, and a compiled async method. */
const ASYNC_SOURCES = [
  /^function ?[\w$]*\((_x\d*(, )?)*\) \{\s*return _[\w$]+\.apply\(this, arguments\);\s*\}$/,
  /^[^\n]*\) \{\s*(var _[^\n]*\s*)?return babelHelpers\.asyncToGenerator\([^]*\)(\(\)|\.apply\(this, arguments\));\s*\}$/,
];
/** As the receiver of an async function, it makes the call return the body instead of running it. */
const BODY_REQUEST = Object.freeze({});

/** @type {WeakSet<object>} */
const testCodePromises = new WeakSet();

/** @param {boolean} isTestCode */
function createHelpers(isTestCode) {
  /** @type {typeof helpers.asyncToGenerator} */
  const asyncToGenerator = (body) => {
    const run = helpers.asyncToGenerator(body);
    if (!isTestCode && body.length === 0) return run;
    return /** @this {unknown} */ function (/** @type {unknown[]} */ ...args) {
      if (this === BODY_REQUEST) return /** @type {any} */ (body);
      const promise = run.apply(this, args);
      if (isTestCode) testCodePromises.add(promise);
      return promise;
    };
  };
  return { ...helpers, asyncToGenerator };
}

const TEST_CODE_HELPERS = createHelpers(true);
const PROJECT_HELPERS = createHelpers(false);

/**
 * Test code is a test file, or a module of the project that imports a framework or node:assert.
 * @param {import("../runtime/module-resolution.js").ModuleDefinition} definition
 * @param {boolean} isTestFile
 */
export function selectHelpers({ isPackage, links }, isTestFile) {
  const importsFramework = Object.values(links).some((link) => FRAMEWORK_MODULE.test(String(link)));
  if (isPackage) return importsFramework ? PROJECT_HELPERS : helpers;
  return isTestFile || importsFramework ? TEST_CODE_HELPERS : PROJECT_HELPERS;
}

/** @param {object} promise */
export function isTestCodePromise(promise) {
  return testCodePromises.has(promise);
}

/**
 * Returns the source of a function, with the parameters that its author wrote.
 * @param {Function} body
 */
export function getOriginalSource(body) {
  const source = Function.prototype.toString.call(body);
  return FORWARDING_PARAMETERS.test(source) ? String(body.call(BODY_REQUEST)) : source;
}

/** Makes `constructor` and `Symbol.toStringTag` identify async functions, as libraries expect. */
export function revealAsyncFunctions() {
  const getSource = (/** @type {Function} */ value) => Function.prototype.toString.call(value);
  const wrapperSources = [helpers, TEST_CODE_HELPERS].map(({ asyncToGenerator }) =>
    getSource(asyncToGenerator(function* () {}))
  );
  const isAsync = (/** @type {unknown} */ value) => {
    const source = typeof value === "function" ? getSource(value) : "";
    return wrapperSources.includes(source) || ASYNC_SOURCES.some((pattern) => pattern.test(source));
  };
  const AsyncFunction = createUnsupportedFunction("calling the constructor of async functions");
  Object.defineProperty(AsyncFunction, "name", { value: "AsyncFunction" });
  Object.defineProperty(AsyncFunction, Symbol.hasInstance, { value: isAsync });

  /** @type {(key: PropertyKey, asyncValue: unknown, otherValue: unknown) => void} */
  const defineAccessor = (key, asyncValue, otherValue) =>
    void Object.defineProperty(Function.prototype, key, {
      configurable: true,
      get() {
        return isAsync(this) ? asyncValue : otherValue;
      },
      set(value) {
        Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
      },
    });
  defineAccessor("constructor", AsyncFunction, Function);
  defineAccessor(Symbol.toStringTag, "AsyncFunction", undefined);
}
