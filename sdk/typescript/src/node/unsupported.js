// Makes the members of Node.js that the sandbox lacks fail by name.
//
// Such a member exists, so a package can read it while it loads. A call records a failure before it throws, because
// `assert.throws` would otherwise accept the error.

import { findPosition, recordUnsupported } from "../failure.js";
import { isTestFile } from "../runtime/mode.js";
import { findDefinition } from "../runtime/module-resolution.js";
import { evaluationStack } from "../runtime/modules.js";

/** `tapgate check` lists the uses of each function that has this property. Its value is the remedy. */
const UNSUPPORTED = Symbol.for("tapgate.unsupported");

/** @type {(name: string, remedy?: string) => never} */
export function throwUnsupported(name, remedy = "") {
  const message = `the sandbox does not support ${name}${remedy && `; ${remedy}`}`;
  const error = Object.assign(new TypeError(message), { code: "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM" });
  // A package may probe for a feature with `try` and `catch` while it loads, and in a scenario at any time.
  const isLoadingPackage = findDefinition(evaluationStack.at(-1)?.id ?? "")?.isPackage;
  const isProbe = isLoadingPackage || !(isTestFile() || findPosition(error)?.isDirect);
  throw isProbe ? error : recordUnsupported(message);
}

/**
 * @template {object} T
 * @param {T} target
 * @param {string} prefix The name of `target`.
 * @param {string} names The names of functions and classes, separated by white space.
 */
export function defineUnsupported(target, prefix, names, remedy = "") {
  for (const name of names.trim().split(/\s+/)) {
    const value = function () {
      throwUnsupported(`${prefix}.${name}`, remedy);
    };
    Object.defineProperty(value, UNSUPPORTED, { value: remedy });
    Object.defineProperty(target, name, { value, writable: true, configurable: true, enumerable: true });
  }
  return target;
}

/**
 * Like `defineUnsupported`, for data properties. They are not enumerable, so copying `target` does not read them.
 * @type {(target: object, prefix: string, names: string) => void}
 */
export function defineUnsupportedProperties(target, prefix, names) {
  for (const name of names.trim().split(/\s+/)) {
    const get = () => throwUnsupported(`${prefix}.${name}`);
    Object.defineProperty(get, UNSUPPORTED, { value: "" });
    Object.defineProperty(target, name, { get, configurable: true });
  }
}

/** @type {(options: any, functionName: string, names: string[]) => void} */
export function rejectOptions(options, functionName, names) {
  const name = names.find((name) => options?.[name] !== undefined);
  if (name) throwUnsupported(`the option \`${name}\` of ${functionName}`);
}
