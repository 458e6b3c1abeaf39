// Vitest's type assertions. A type checker evaluates them, so at run time they only count as assertions.

import { countPassedAssertion } from "./state.js";

/** @type {any} */
const TYPE_EXPECTATION = new Proxy(() => {}, {
  get: (_target, name) => typeof name === "symbol" || name === "then" || name === "next" ? undefined : TYPE_EXPECTATION,
  apply: () => TYPE_EXPECTATION,
});

export function expectTypeOf() {
  countPassedAssertion("expectTypeOf");
  return TYPE_EXPECTATION;
}

export function assertType() {
  countPassedAssertion("assertType");
}
