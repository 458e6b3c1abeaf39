import type { Expect } from "./expect.d.ts";

export interface TestContext {
  /** The running test. */
  readonly task: { readonly name: string };
  readonly expect: Expect;
  /** Aborted when the test times out. */
  readonly signal: AbortSignal;
  /** Ends the test as skipped, unless it has failed. */
  skip(reason?: string): never;
  skip(condition: boolean, reason?: string): void;
  /** Writes a note in the drill-down. */
  annotate(message: string): Promise<unknown>;
  readonly onTestFinished: typeof onTestFinished;
  readonly onTestFailed: typeof onTestFailed;
}

/** The options of a group apply to each of its tests. */
export interface TestOptions {
  /** In milliseconds. The row's `timeout` caps it. */
  timeout?: number;
  /** How many more times a failing test runs. A denial or a failed `check` is never retried. */
  retry?: number;
  /** How many more times a passing test runs. */
  repeats?: number;
  skip?: boolean;
  todo?: boolean;
  only?: boolean;
  fails?: boolean;
}

export interface Declaration<Parameters extends readonly unknown[]> {
  (title: string, body?: (...parameters: Parameters) => unknown, timeout?: number): void;
  (title: string, options: TestOptions, body?: (...parameters: Parameters) => unknown): void;
}

export interface Modifiers<Parameters extends readonly unknown[]> extends Declaration<Parameters> {
  readonly skip: this;
  readonly todo: this;
  /** Skips the other tests of the file. It is an error when `CI` is set. */
  readonly only: this;
  /** The test passes only if its body fails. */
  readonly fails: this;
  /** The tests of a file run in order in any case. */
  readonly concurrent: this;
  readonly sequential: this;
  skipIf(condition: unknown): this;
  runIf(condition: unknown): this;
  /** Declares one for each row. A row that is an array is spread over the parameters. */
  each(template: TemplateStringsArray, ...values: unknown[]): Declaration<[row: any]>;
  each<Row extends unknown[] | [unknown]>(rows: readonly Row[]): Declaration<Row>;
  each<Row>(rows: readonly Row[]): Declaration<[row: Row]>;
  /** As `each`, but the body receives the whole row, and then a test's context. */
  for<Row>(rows: readonly Row[]): Declaration<[row: Row, ...Parameters]>;
}

export interface FixtureOptions {
  /** Every test creates it, whether or not it names it. */
  auto?: boolean;
  /** How long the value lives. `worker` spans the files of a `serial` row. */
  scope?: "test" | "file" | "worker";
}

/** A value, or a function that passes the value to `use` and then tears it down. */
export type Fixture<Value, Context> = Value | ((context: Context, use: (value: Value) => Promise<void>) => unknown);

export interface TestFunction<Context = TestContext> extends Modifiers<[context: Context]> {
  /** Returns a `test` whose bodies receive the fixtures that they destructure. */
  extend<Added extends object>(
    fixtures: {
      [Name in keyof Added]:
        | Fixture<Added[Name], Context & Added>
        | [Fixture<Added[Name], Context & Added>, FixtureOptions];
    },
  ): TestFunction<Context & Added>;
}

export const test: TestFunction;
export const it: TestFunction;
export const describe: Modifiers<[]>;
export const suite: Modifiers<[]>;

/** Runs before the first test of its group. A function that it returns runs after the last. */
export function beforeAll(body: () => unknown, timeout?: number): void;
export function afterAll(body: () => unknown, timeout?: number): void;
/** Runs before each test of its group. A function that it returns runs after that test. */
export function beforeEach(body: (context: TestContext) => unknown, timeout?: number): void;
export function afterEach(body: (context: TestContext) => unknown, timeout?: number): void;
/** Runs `body` after the running test, whatever its result. */
export function onTestFinished(body: (context: TestContext) => unknown, timeout?: number): void;
export function onTestFailed(body: (context: TestContext) => unknown, timeout?: number): void;
