// The members of `jest`, `vi` and `mock` that fail the test, even if their error is caught.

import { recordUnsupported } from "../failure.js";

/** @param {string} name */
export function createUnsupportedFunction(name, remedy = "") {
  const fail = () => {
    throw recordUnsupported(`${name} is not supported${remedy && `; ${remedy}`}`);
  };
  // `tapgate check` lists the uses of each function that has this property.
  return Object.defineProperty(fail, Symbol.for("tapgate.unsupported"), { value: remedy });
}

/** @param {string} name */
export function createModuleMockFunction(name) {
  return createUnsupportedFunction(name, "module mocking is out of scope for tapgate");
}

const MEMBER_NAMES = {
  jest: {
    moduleMocking: "mock doMock unmock dontMock deepUnmock setMock requireMock createMockFromModule " +
      "genMockFromModule onGenerateMock enableAutomock disableAutomock autoMockOn autoMockOff " +
      "unstable_mockModule unstable_unmockModule",
    other: "getSeed runAllImmediates setTimerTickMode",
  },
  vi: {
    moduleMocking: "mock doMock unmock doUnmock hoisted importMock",
    other: "mockObject when isWhenChain setTimerTickMode",
  },
};

/** @param {"jest" | "vi"} namespace */
export function createUnsupportedMembers(namespace) {
  /** @type {(names: string, createFunction: (name: string) => unknown) => [string, unknown][]} */
  const createEntries = (names, createFunction) =>
    names.split(" ").map((name) => [name, createFunction(`${namespace}.${name}`)]);
  const { moduleMocking, other } = MEMBER_NAMES[namespace];
  return Object.fromEntries([
    ...createEntries(moduleMocking, createModuleMockFunction),
    ...createEntries(other, createUnsupportedFunction),
  ]);
}
