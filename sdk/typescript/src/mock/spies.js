// Spies, replaced properties, and stubs of globals and environment variables.

import { requireArgument } from "../expect/matchers/support.js";
import { isMockFunction } from "../expect/values.js";
import { createMockFunction } from "./function.js";
import { findDescriptor, overrideProperty, overrideValue, RestoreStack } from "./properties.js";

export const spies = new RestoreStack();
export const globalStubs = new RestoreStack();
export const environmentStubs = new RestoreStack();

/** @type {(functionName: string, object: any, key: PropertyKey) => void} */
function requireProperty(functionName, object, key) {
  requireArgument(Object(object) === object, `the first argument of ${functionName}`, "an object", object);
  requireArgument(key in object || object[key], `the second argument of ${functionName}`, "an existing property", key);
}

/**
 * @param {import("../expect/equality.js").Flavor} flavor
 * @param {any} object
 * @param {PropertyKey} key
 * @param {"get" | "set"} [accessType]
 */
export function createSpy(flavor, object, key, accessType) {
  requireProperty("spyOn", object, key);
  const descriptor = findDescriptor(object, key);
  const isDataProperty = descriptor !== undefined && "value" in descriptor;
  // Vitest can spy on the accessors of a data property.
  const accessors = flavor === "vitest" && isDataProperty
    ? { get: () => descriptor.value, set: () => {} }
    : { get: descriptor?.get, set: descriptor?.set };
  const original = accessType ? accessors[accessType] : object[key];
  const description = `the ${accessType ? `${accessType}ter of the ` : ""}property ${String(key)} that spyOn replaces`;
  requireArgument(typeof original === "function", description, "a function", original);
  if (isMockFunction(original)) return original;
  const spy = createMockFunction(flavor, { original, restore: () => restore() });
  const replacement = accessType ? { ...accessors, [accessType]: spy } : { value: spy, writable: true };
  const restore = spies.add(overrideProperty(object, key, replacement));
  return spy;
}

/** @type {(object: any, key: PropertyKey, value: unknown) => object} */
export function replaceProperty(object, key, value) {
  requireProperty("replaceProperty", object, key);
  const isData = findDescriptor(object, key)?.writable && typeof object[key] !== "function";
  requireArgument(isData, `the property ${String(key)}`, "writable, and no function or accessor", object[key]);
  const replaced = {
    restore: spies.add(overrideValue(object, key, value)),
    replaceValue(/** @type {unknown} */ newValue) {
      object[key] = newValue;
      return replaced;
    },
  };
  return replaced;
}

/** @type {(name: PropertyKey, value: unknown) => void} */
export function stubGlobal(name, value) {
  globalStubs.add(overrideValue(globalThis, name, value));
}

/** @type {(name: string, value: unknown) => void} */
export function stubEnvironmentVariable(name, value) {
  const { env } = /** @type {any} */ (globalThis).process;
  const setVariable = (/** @type {unknown} */ text) =>
    void (text === undefined ? delete env[name] : env[name] = String(text));
  const previous = env[name];
  environmentStubs.add(() => setVariable(previous));
  setVariable(value);
}
