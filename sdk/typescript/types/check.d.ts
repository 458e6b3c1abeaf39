import type { HttpResponse } from "./http.d.ts";

export interface PollOptions {
  /** How long to keep trying. The default is 10,000. */
  timeout?: number;
  /** The wait between attempts. By default it grows from 5 to 250. */
  interval?: number;
  /** The name of the check that a returned `true` or `false` makes. */
  name?: string;
}

type Ordered = number | bigint | string;

/** Each check records its result under `name`, and returns whether it passed. */
export interface Checks<TimeoutResult = undefined> {
  /** The condition is truthy. A function, a promise, an iterator, an empty collection or `[false]` fails. */
  ok(condition: unknown, name?: string): boolean;
  /** Two values are the same, at any depth and whatever the order of their keys. Only a literal expects `undefined`. */
  equal(actual: unknown, expected: unknown, name?: string): boolean;
  /** Two values differ, and neither is `undefined`. */
  notEqual(actual: unknown, unexpected: unknown, name?: string): boolean;
  /** As `equal`, but objects in `actual` may have further keys. */
  subset(actual: unknown, expected: unknown, name?: string): boolean;
  /** Two arrays hold equal items, in any order. */
  sameItems(actual: readonly unknown[], expected: readonly unknown[], name?: string): boolean;
  /** A string holds this substring, or an array an item of which `expected` is a subset. */
  contains(actual: string | readonly unknown[], expected: unknown, name?: string): boolean;
  /** The opposite of `contains`. */
  lacks(actual: string | readonly unknown[], unexpected: unknown, name?: string): boolean;
  /** `actual < bound`, for two numbers or two strings. */
  less(actual: Ordered, bound: Ordered, name?: string): boolean;
  /** `actual <= bound`. */
  atMost(actual: Ordered, bound: Ordered, name?: string): boolean;
  /** `actual >= bound`. */
  atLeast(actual: Ordered, bound: Ordered, name?: string): boolean;
  /** `actual > bound`. */
  greater(actual: Ordered, bound: Ordered, name?: string): boolean;
  /** Numbers, or strings, are in order. Equal neighbours are allowed. */
  sorted(values: readonly Ordered[], name?: string, options?: { descending?: boolean }): boolean;
  /** A regular expression matches somewhere in the text. Look-around and back-references are not supported. */
  matches(text: string | null, regex: string | RegExp, name?: string): boolean;
  /** Two JSON texts hold the same value, with numbers compared digit for digit. */
  jsonEqual(actualText: string, expectedText: string, name?: string): boolean;
  /** A JSONPath selects `expected`: its one node, or the array of its nodes when it can select several. */
  jsonPath(document: unknown, path: string, expected: unknown, name?: string): boolean;
  /** A value is valid under a JSON Schema without remote references. */
  schema(actual: unknown, schema: object | boolean, name?: string): boolean;
  /** A response has this status. A failure shows the whole exchange. */
  status(response: HttpResponse | Response, code: number, name?: string): boolean;
  /** A response's header has this value, or is absent when `expected` is null. */
  header(response: HttpResponse | Response, header: string, expected: string | null, name?: string): boolean;
  /** A file exists under the case's `out/`. */
  fileExists(path: string, name?: string): boolean;
  /** Nothing exists at this path under `out/`. */
  fileAbsent(path: string, name?: string): boolean;
  /** Some line of a file under `out/` matches. */
  fileMatches(path: string, regex: string | RegExp, name?: string): boolean;
  /**
   * Calls `attempt` until it passes, and returns its value. A failed check, an error, or a falsy or empty result
   * ends only that attempt; a denial ends them all. A function that returns no value passes when its checks do.
   * Only the last attempt is reported.
   */
  eventually<T>(attempt: () => Promise<T>, options?: PollOptions): Promise<T | TimeoutResult>;
  eventually<T>(attempt: () => T, options?: PollOptions): T | TimeoutResult;
}

/** Checks after whose failure the scenario continues. */
export const check: Checks;

/** Checks whose failure stops the scenario. */
export const must: Checks<never>;
