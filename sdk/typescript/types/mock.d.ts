import type { PollOptions } from "./expect.d.ts";

type Procedure = (...args: any[]) => any;

export interface MockMethods<T extends Procedure> {
  readonly mock: {
    readonly calls: Parameters<T>[];
    readonly lastCall: Parameters<T> | undefined;
    readonly results: { type: "return" | "throw" | "incomplete"; value: any }[];
    readonly settledResults: { type: "fulfilled" | "rejected" | "incomplete"; value: any }[];
    readonly contexts: unknown[];
    readonly instances: unknown[];
    readonly invocationCallOrder: number[];
  };
  mockImplementation(implementation: T): this;
  mockImplementationOnce(implementation: T): this;
  mockReturnValue(value: ReturnType<T>): this;
  mockReturnValueOnce(value: ReturnType<T>): this;
  mockResolvedValue(value: Awaited<ReturnType<T>>): this;
  mockResolvedValueOnce(value: Awaited<ReturnType<T>>): this;
  mockRejectedValue(error: unknown): this;
  mockRejectedValueOnce(error: unknown): this;
  mockReturnThis(): this;
  mockName(name: string): this;
  getMockName(): string;
  /** Forgets the calls. */
  mockClear(): this;
  /** Forgets the calls, and restores the initial implementation. */
  mockReset(): this;
  /** As `mockReset`, and also reinstalls the property that a spy replaced. */
  mockRestore(): void;
  [Symbol.dispose](): void;
}

export type Mock<T extends Procedure = Procedure> = T & MockMethods<T>;

export interface FakeTimerOptions {
  now?: number | Date;
  /** The names to replace. By default, all but `nextTick` and `queueMicrotask`. */
  toFake?: string[];
  toNotFake?: string[];
  loopLimit?: number;
  shouldAdvanceTime?: boolean;
  advanceTimeDelta?: number;
}

export interface Vi {
  fn<T extends Procedure = Procedure>(implementation?: T): Mock<T>;
  spyOn<T extends object, Key extends keyof T>(object: T, key: Key): Mock<Extract<T[Key], Procedure>>;
  spyOn<T extends object>(object: T, key: keyof T, accessor: "get" | "set"): Mock;
  mocked<T extends Procedure>(mock: T): Mock<T>;
  isMockFunction(value: unknown): value is Mock;
  clearAllMocks(): Vi;
  resetAllMocks(): Vi;
  restoreAllMocks(): Vi;

  stubEnv(name: string, value: string | undefined): Vi;
  stubGlobal(name: PropertyKey, value: unknown): Vi;
  unstubAllEnvs(): Vi;
  unstubAllGlobals(): Vi;

  /** Calls `callback` again until it neither throws nor rejects. */
  waitFor<T>(callback: () => T, options?: number | PollOptions): Promise<Awaited<T>>;
  /** Calls `callback` again until its result is truthy. An error ends the wait. */
  waitUntil<T>(callback: () => T, options?: number | PollOptions): Promise<NonNullable<Awaited<T>>>;
  setConfig(config: { testTimeout?: number; hookTimeout?: number }): void;

  useFakeTimers(options?: FakeTimerOptions): Vi;
  useRealTimers(): Vi;
  isFakeTimers(): boolean;
  setSystemTime(date: number | string | Date): Vi;
  getMockedSystemTime(): Date | null;
  getRealSystemTime(): number;
  getTimerCount(): number;
  clearAllTimers(): Vi;
  advanceTimersByTime(duration: number): Vi;
  advanceTimersByTimeAsync(duration: number): Promise<Vi>;
  advanceTimersToNextTimer(): Vi;
  advanceTimersToNextTimerAsync(): Promise<Vi>;
  runAllTimers(): Vi;
  runAllTimersAsync(): Promise<Vi>;
  runOnlyPendingTimers(): Vi;
  runOnlyPendingTimersAsync(): Promise<Vi>;
}

export const vi: Vi;
