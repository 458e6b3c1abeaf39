// The object that `expect(received)` returns. Each member derives a new one, or runs a matcher.

import { recordUnsupported } from "../failure.js";
import { runAssertion } from "./assertion.js";
import { CHAI_CALLABLE_FLAGS, CHAI_FLAGS, CHAI_WORDS } from "./chai/language.js";
import { CHAI_METHODS } from "./chai/methods.js";
import { CHAI_PROPERTIES } from "./chai/properties.js";
import { customMatchers } from "./extensions.js";
import { matchThrow } from "./matchers/exceptions.js";
import { MOCK_MATCHER_ALIASES, MOCK_MATCHERS, VITEST_MOCK_MATCHERS } from "./matchers/mocks.js";
import { SNAPSHOT_MATCHERS } from "./matchers/snapshots.js";
import { VALUE_MATCHERS, VITEST_VALUE_MATCHERS } from "./matchers/values.js";
import { markExpectCallUsed } from "./state.js";

/** @typedef {import("./assertion.js").Chain} Chain */
/** @typedef {import("./matchers/support.js").Matcher} Matcher */

const CHAIN = Symbol("chain");

/** The names that `await`, printers and type tests read from any object. */
const PROBED_NAMES = ["then", "next", "toJSON", "asymmetricMatch", "$$typeof", "nodeType", "inspect"];

/** The end of the prototype chain, which provides the custom matchers and rejects every other name. */
const FALLBACK = new Proxy({}, {
  get(target, name, expectation) {
    if (typeof name === "symbol" || name in target || PROBED_NAMES.includes(name)) {
      return Reflect.get(target, name, expectation);
    }
    /** @type {Chain} */
    const chain = expectation[CHAIN];
    if (customMatchers.has(name)) return bindMatcher(chain, name, undefined);
    markExpectCallUsed(chain.call);
    throw recordUnsupported(
      `${chain.path}.${name} is not a supported matcher; correct the name, or add it with expect.extend`,
    );
  },
});

/**
 * The prototype of each flavor's expectations.
 * @type {Record<string, object>}
 */
const prototypes = {};

/**
 * @param {Chain} chain
 * @returns {any}
 */
export function createExpectation(chain) {
  return Object.create(prototypes[chain.flavor], { [CHAIN]: { value: chain } });
}

/** @type {(chain: Chain, name: string, changes?: Partial<Chain>) => any} */
const extendChain = (chain, name, changes) =>
  createExpectation({ ...chain, ...changes, path: `${chain.path}.${name}` });

/** @type {(chain: Chain, name: string, flags: Record<string, boolean>) => any} */
const addFlags = (chain, name, flags) => extendChain(chain, name, { flags: { ...chain.flags, ...flags } });

/** @type {(chain: Chain, name: string, matcher: Matcher | undefined, args?: unknown[]) => unknown} */
function applyMatcher(chain, name, matcher, args) {
  const { pending, result } = runAssertion(chain, name, matcher, args);
  if (pending || chain.flavor === "jest") return pending;
  return extendChain(chain, name, result && "subject" in result ? { received: result.subject } : undefined);
}

/** @type {(chain: Chain, name: string, matcher: Matcher | undefined) => (...args: unknown[]) => unknown} */
const bindMatcher = (chain, name, matcher) => (...args) => applyMatcher(chain, name, matcher, args);

/** @type {(chain: Chain, promise: "resolves" | "rejects") => unknown} */
function addPromiseModifier(chain, promise) {
  if (chain.poll) throw new TypeError(`expect.poll cannot be combined with \`${promise}\``);
  return extendChain(chain, promise, { promise });
}

/** @param {import("./equality.js").Flavor} flavor */
export function defineExpectationMembers(flavor) {
  const prototype = prototypes[flavor] = Object.create(FALLBACK);
  /** @type {(name: string, getMember: (chain: Chain) => unknown) => void} */
  const defineMember = (name, getMember) =>
    void Object.defineProperty(prototype, name, {
      configurable: true,
      get() {
        return getMember(this[CHAIN]);
      },
    });
  defineMember("not", (chain) => extendChain(chain, "not", { isNot: true }));
  defineMember("resolves", (chain) => addPromiseModifier(chain, "resolves"));
  defineMember("rejects", (chain) => addPromiseModifier(chain, "rejects"));
  const matchers = {
    ...VALUE_MATCHERS,
    ...MOCK_MATCHERS,
    ...SNAPSHOT_MATCHERS,
    ...Object.fromEntries(Object.entries(MOCK_MATCHER_ALIASES).map(([alias, name]) => [alias, MOCK_MATCHERS[name]])),
    toThrow: matchThrow,
    toThrowError: matchThrow,
    ...flavor === "vitest" && { ...VITEST_VALUE_MATCHERS, ...VITEST_MOCK_MATCHERS, ...CHAI_METHODS },
  };
  for (const [name, matcher] of Object.entries(matchers)) {
    defineMember(name, (chain) => bindMatcher(chain, name, matcher));
  }
  if (flavor === "jest") return;

  for (const name of CHAI_WORDS) defineMember(name, (chain) => extendChain(chain, name));
  for (const [name, flags] of Object.entries(CHAI_FLAGS)) defineMember(name, (chain) => addFlags(chain, name, flags));
  for (const [name, matcher] of Object.entries(CHAI_PROPERTIES)) {
    defineMember(name, (chain) => applyMatcher(chain, name, matcher));
  }
  for (const [name, flags] of Object.entries(CHAI_CALLABLE_FLAGS)) {
    defineMember(
      name,
      (chain) => Object.setPrototypeOf(bindMatcher(chain, name, CHAI_METHODS[name]), addFlags(chain, name, flags)),
    );
  }
}
