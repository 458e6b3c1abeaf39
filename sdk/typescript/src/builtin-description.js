// Describes the built-in modules and the globals to the host, which checks imports and lists unsupported APIs
// without running any code. It runs during the build, where every call of the host traps.

/** An unsupported function, or the getter of an unsupported property, has its remedy under this key. */
const UNSUPPORTED = Symbol.for("tapgate.unsupported");
const MAX_MEMBER_DEPTH = 3;
/** `env` is read from the host, and the others lead to no further API. */
const SKIPPED_MEMBERS = ["env", "prototype", "self", "global"];

/**
 * @param {Record<string, object>} modules
 * @param {object} testGlobals The globals that only a test file has.
 */
export function describeBuiltins(modules, testGlobals) {
  /** @type {Record<string, string[]>} */
  const exports = {};
  /** @type {Record<string, Record<string, string>>} */
  const unsupported = {};
  for (const [name, module] of Object.entries(modules)) {
    exports[name] = name === "tapgate" ? Object.keys(module) : [...Object.keys(module), "default"];
    unsupported[name] = Object.fromEntries(listUnsupportedMembers(module));
  }
  unsupported.globalThis = Object.fromEntries(
    [globalThis, testGlobals].flatMap((root) => listUnsupportedMembers(root)),
  );
  return JSON.stringify({ exports, unsupported });
}

/**
 * Returns pairs of a member's path and its remedy. It invokes no getter.
 * @param {object} object
 * @param {string[]} path
 * @returns {[string, string][]}
 */
function listUnsupportedMembers(object, path = []) {
  if (path.length === MAX_MEMBER_DEPTH) return [];
  return Object.getOwnPropertyNames(object).filter((name) => !SKIPPED_MEMBERS.includes(name)).flatMap((name) => {
    const descriptor = Object.getOwnPropertyDescriptor(object, name);
    const member = descriptor?.get ?? descriptor?.value;
    if (Object(member) !== member) return [];
    const remedy = Object.getOwnPropertyDescriptor(member, UNSUPPORTED)?.value;
    if (remedy === undefined) return listUnsupportedMembers(member, [...path, name]);
    return [/** @type {[string, string]} */ ([[...path, name].join("."), String(remedy)])];
  });
}
