import type { ChaiAssertion } from "./chai.d.ts";
import type { Mock } from "./mock.d.ts";

/** A value that stands for every value that it matches, inside an expected value. */
export interface AsymmetricMatcher {
  asymmetricMatch(received: unknown): boolean;
}

/** The matchers. Extend this interface to declare those of `expect.extend`. */
export interface Matchers<Result = void> {
  /** Compares with `Object.is`. */
  toBe(expected: unknown): Result;
  /** Compares recursively. It ignores prototypes and properties whose value is `undefined`. */
  toEqual(expected: unknown): Result;
  /** As `toEqual`, and also compares constructors, `undefined` properties and the holes of arrays. */
  toStrictEqual(expected: unknown): Result;
  /** As `toEqual`, but the received objects may have additional properties. */
  toMatchObject(expected: object): Result;
  toHaveProperty(path: string | readonly (string | number)[], expected?: unknown): Result;
  toBeDefined(): Result;
  toBeUndefined(): Result;
  toBeNull(): Result;
  toBeNullable(): Result;
  toBeNaN(): Result;
  toBeTruthy(): Result;
  toBeFalsy(): Result;
  toBeGreaterThan(bound: number | bigint): Result;
  toBeGreaterThanOrEqual(bound: number | bigint): Result;
  toBeLessThan(bound: number | bigint): Result;
  toBeLessThanOrEqual(bound: number | bigint): Result;
  /** The difference is less than half of 10 to the power of `-precision`. The default precision is 2. */
  toBeCloseTo(expected: number, precision?: number): Result;
  toBeInstanceOf(type: abstract new (...args: any[]) => unknown): Result;
  toBeTypeOf(type: "bigint" | "boolean" | "function" | "number" | "object" | "string" | "symbol" | "undefined"): Result;
  toBeOneOf(values: readonly unknown[] | ReadonlySet<unknown>): Result;
  toSatisfy(predicate: (received: any) => unknown, message?: string): Result;
  toHaveLength(length: number): Result;
  toMatch(pattern: string | RegExp): Result;
  /** A string contains the substring, or an iterable contains the identical item. */
  toContain(item: unknown): Result;
  toContainEqual(item: unknown): Result;
  /** Calls the received function. After `rejects`, it examines the rejection instead. */
  toThrow(expected?: string | object): Result;
  toThrowError(expected?: string | object): Result;
  toMatchInlineSnapshot(snapshot: string): Result;
  toMatchInlineSnapshot(properties: object, snapshot: string): Result;
  toThrowErrorMatchingInlineSnapshot(snapshot: string): Result;

  toHaveBeenCalled(): Result;
  toHaveBeenCalledOnce(): Result;
  toHaveBeenCalledTimes(count: number): Result;
  toHaveBeenCalledWith(...args: unknown[]): Result;
  toHaveBeenCalledExactlyOnceWith(...args: unknown[]): Result;
  toHaveBeenLastCalledWith(...args: unknown[]): Result;
  /** The first call has the ordinal 1. */
  toHaveBeenNthCalledWith(ordinal: number, ...args: unknown[]): Result;
  toHaveBeenCalledBefore(other: Mock, requiresFirstCall?: boolean): Result;
  toHaveBeenCalledAfter(other: Mock, requiresFirstCall?: boolean): Result;
  toHaveReturned(): Result;
  toHaveReturnedTimes(count: number): Result;
  toHaveReturnedWith(value: unknown): Result;
  toHaveLastReturnedWith(value: unknown): Result;
  toHaveNthReturnedWith(ordinal: number, value: unknown): Result;
  toHaveResolved(): Result;
  toHaveResolvedTimes(count: number): Result;
  toHaveResolvedWith(value: unknown): Result;
  toHaveLastResolvedWith(value: unknown): Result;
  toHaveNthResolvedWith(ordinal: number, value: unknown): Result;
}

/** The test fails unless the result of the matcher is awaited. */
export interface AsyncExpectation extends Matchers<Promise<void>> {
  readonly not: Matchers<Promise<void>>;
}

export interface Expectation extends Matchers {
  readonly not: Expectation;
  readonly resolves: AsyncExpectation;
  readonly rejects: AsyncExpectation;
  readonly to: ChaiAssertion;
}

export interface InvertibleMatchers {
  arrayContaining(items: readonly unknown[]): any;
  /** An array whose every item equals `item`. */
  arrayOf(item: unknown): any;
  closeTo(expected: number, precision?: number): any;
  objectContaining(properties: object): any;
  /** A value that a synchronous Standard Schema, such as one of zod, accepts. */
  schemaMatching(schema: { readonly "~standard": object }): any;
  stringContaining(substring: string): any;
  stringMatching(pattern: string | RegExp): any;
  toBeOneOf(values: readonly unknown[] | ReadonlySet<unknown>): any;
  toSatisfy(predicate: (received: any) => unknown): any;
}

/** Returns `undefined` for values that it does not compare. */
export type EqualityTester = (
  this: Pick<MatcherState, "equals">,
  first: any,
  second: any,
  testers: EqualityTester[],
) => boolean | undefined;

/** The `this` of a custom matcher. */
export interface MatcherState {
  readonly isNot: boolean;
  readonly promise: "" | "resolves" | "rejects";
  readonly currentTestName?: string;
  readonly testPath?: string;
  readonly customTesters: EqualityTester[];
  equals(first: unknown, second: unknown, testers?: EqualityTester[], isStrict?: boolean): boolean;
  readonly utils: {
    matcherHint(name: string, received?: string, expected?: string, options?: object): string;
    printExpected(value: unknown): string;
    printReceived(value: unknown): string;
    stringify(value: unknown): string;
    diff(expected: unknown, received: unknown): string;
    iterableEquality: EqualityTester;
    subsetEquality: EqualityTester;
  };
}

export interface MatcherResult {
  pass: boolean;
  message(): string;
  expected?: unknown;
  actual?: unknown;
}

export type CustomMatcher = (
  this: MatcherState,
  received: any,
  ...args: any[]
) => MatcherResult | Promise<MatcherResult>;

export interface PollOptions {
  /** By default, 1,000. */
  timeout?: number;
  /** By default, 50. */
  interval?: number;
}

export interface Expect extends InvertibleMatchers {
  /** A matcher throws if it fails. */
  (received: unknown, message?: string): Expectation;
  /** A matcher that fails does not throw, and fails the test when it ends. */
  soft(received: unknown, message?: string): Expectation;
  /** Calls `getValue` again until the matcher passes or the timeout expires. */
  poll(getValue: () => unknown, options?: PollOptions & { message?: string }): AsyncExpectation;
  any(type: unknown): any;
  /** Anything but `null` and `undefined`. */
  anything(): any;
  readonly not: InvertibleMatchers;
  /** Fails the test unless it calls `expect` exactly this many times. */
  assertions(count: number): void;
  hasAssertions(): void;
  unreachable(message?: string): never;
  extend(matchers: Record<string, CustomMatcher>): void;
  addEqualityTesters(testers: EqualityTester[]): void;
  addSnapshotSerializer(serializer: { test(value: any): boolean; serialize(value: any, ...rest: any[]): string }): void;
}

/** Vitest's `expect`. */
export const expect: Expect;
