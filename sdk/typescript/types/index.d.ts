/**
 * What a scenario can do. Each call is checked against the scenario's lane and returns its value
 * directly; `await` on one is harmless. Durations are in milliseconds.
 * @module
 */

import "./globals.d.ts";

export * from "./browser.d.ts";
export * from "./case.d.ts";
export * from "./check.d.ts";
export * from "./docker.d.ts";
export { type AsymmetricMatcher, type CustomMatcher, type Expect, expect, type Matchers } from "./expect.d.ts";
export * from "./http.d.ts";
export * from "./mock.d.ts";
export * from "./sign.d.ts";
export * from "./testing.d.ts";
