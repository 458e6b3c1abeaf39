/** What a call to the host throws. A `denied` or `limit` error fails the case even when it is caught. */
export class TapgateError extends Error {
  readonly code: "denied" | "limit" | "invalid" | "not-found" | "unreachable" | "timeout" | "failed" | "stopped";
}

/** The case's settings from the registry, and its `fixtures` and `out/` directories. */
export const context: {
  /** A value from the `params` of the row, or else of the variant; `undefined` when neither has it. */
  param<T = any>(name: string): T;
  /** A placeholder, which the host replaces with the secret's value where the registry allows it. */
  secret(name: string): string;
  /** A file under the row's `fixtures`, as text. */
  fixture(path: string): string;
  /** A file under the row's `fixtures`. */
  fixtureBytes(path: string): Uint8Array<ArrayBuffer>;
  /** A file under the case's `out/`. */
  readOut(path: string): Uint8Array<ArrayBuffer>;
  /** Writes a file under the case's `out/`, which is kept with the reports. */
  writeOut(path: string, contents: string | Uint8Array): void;
  /** Ends the case as skipped, unless it has already failed. */
  skip(reason: string): never;
  /** `prefix`, a hyphen and 10 random hexadecimal digits. */
  unique(prefix: string): string;
  /** The name of the case's variant. */
  readonly variant: string | undefined;
  /** A name for what this case creates. It is the same on every run, and no two running cases share one. */
  readonly reference: string;
  /** The id of this run. */
  readonly runId: string;
};

/** Log messages for the case's drill-down. They never affect the verdict. */
export const log: Record<"debug" | "info" | "warn" | "error", (...values: unknown[]) => void>;

/** The application's adapter. */
export const app: {
  /** Calls a capability that the lane's `app` lists. */
  call<T = any>(capability: string, input?: unknown): T;
};

/** A language model as the judge of text. The lane must say `judge = true`. */
export const judge: {
  /** A check that `subject`, given in answer to `prompt`, meets `criterion`. */
  assess(question: { prompt: string; subject: string; criterion: string }, name?: string): boolean;
};

/**
 * Groups the checks of `body` under a name in the drill-down, and returns its value. A returned `false`, Error or
 * generator fails the case.
 */
export function step<T>(name: string, body: () => T): T;

/** The nodes that a JSONPath (RFC 9535) selects. This is not a check. */
export function select<T = any>(document: unknown, path: string): T[];
