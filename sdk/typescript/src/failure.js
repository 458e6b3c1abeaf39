// Reports failures to the host, with their position in the scenario's source.

import assert from "tapgate:scenario/assert@0.1.1";
import log from "tapgate:scenario/log@0.1.1";
import tests from "tapgate:scenario/tests@0.1.1";
import runtime from "tapgate:javascript/runtime";
import { copyStack, getFailureText } from "./expect/assertion-error.js";
import { formatValue } from "./expect/format.js";
import { inspectValue } from "./globals/inspect.js";
import { getCurrentCall, markCallFailed } from "./runtime/calls.js";
import { enterScope, getCurrentScope, ROOT } from "./runtime/scope.js";

export class TapgateError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}
TapgateError.prototype.name = "TapgateError";

/** The replacement for each global of other runtimes that the sandbox does not provide. */
const GLOBAL_REPLACEMENTS = new Map([
  ["Deno", 'the "tapgate" module'],
  ["require", "import"],
  ["__dirname", "context.fixture()"],
  ["window", '`browser` from "tapgate"'],
  ["document", '`browser` from "tapgate"'],
]);

/** The codes of errors whose failure and position were recorded before they were thrown. */
const RECORDED_ERROR_CODES = ["denied", "limit", "stopped"];

/**
 * The TypeErrors of invalid SDK calls, which were recorded before they were thrown.
 * @type {WeakSet<any>}
 */
const usageErrors = new WeakSet();

let failedCheckCount = 0;

/** @type {{ value: unknown, origin: Error } | undefined} */
let lastThrown;

/**
 * Returns the innermost stack frame in the scenario's own files. `engine.wit` documents the fields.
 * @param {Error | undefined} origin
 * @returns {{ file: string, line: number, column: number, isDirect: boolean, entryFrame: string | null } | null}
 */
export function findPosition(origin) {
  if (typeof origin?.stack !== "string") return null;
  // A subclass's stack starts in its constructors, base class first.
  /** @type {string[]} */
  const constructors = [];
  for (
    let errorClass = origin.constructor;
    errorClass?.prototype instanceof Error;
    errorClass = Object.getPrototypeOf(errorClass)
  ) {
    constructors.push(`at ${errorClass.name} (`);
  }
  const frames = origin.stack.split("\n").filter((frame) => !constructors.some((name) => frame.includes(name)));
  const position = runtime.place(frames.join("\n").toWellFormed());
  if (!position) return null;
  const [file, line, column, isDirect, entryFrame] = position;
  return { file, line, column, isDirect, entryFrame };
}

/**
 * Sets the position of the most recently recorded failure.
 * @param {Error} origin
 */
export function reportPosition(origin) {
  const position = findPosition(origin);
  if (position) assert.locate(position);
  logEntryFrame(position);
}

/** @param {ReturnType<typeof findPosition>} position */
function logEntryFrame(position) {
  if (position?.entryFrame) log.write("info", `reached from ${position.entryFrame}`);
}

/**
 * Calls a host function that returns a WIT `result`, and throws its error as a TapgateError.
 * @template T
 * @param {() => T} hostFunction
 */
export function callHost(hostFunction) {
  try {
    return hostFunction();
  } catch (/** @type {any} */ error) {
    throw error?.payload ? createHostError(error.payload) : error;
  }
}

/** @param {import("tapgate:scenario/types@0.1.1").Error} payload */
export function createHostError({ code, message }) {
  const error = new TapgateError(code, message);
  reportPositionIfRecorded(error);
  return error;
}

/** @param {Error} error */
export function reportPositionIfRecorded(error) {
  if (usageErrors.has(error) || (error instanceof TapgateError && RECORDED_ERROR_CODES.includes(error.code))) {
    reportPosition(error);
  }
}

/**
 * Records `error` as a failure if it is a TypeError that is not recorded yet, and returns it.
 * @param {unknown} error
 */
export function recordUsageError(error) {
  if (error instanceof TypeError && !usageErrors.has(error)) {
    recordError(error);
    usageErrors.add(error);
  }
  return error;
}

export function getFailedCheckCount() {
  return failedCheckCount;
}

/**
 * Handles the result of a `check` function, after whose failure the scenario continues.
 * @param {boolean} passed
 */
export function handleCheckResult(passed) {
  if (passed) return true;
  failedCheckCount++;
  const origin = new Error();
  reportPosition(origin);
  markCallFailed(getCurrentCall(), origin);
  return false;
}

/**
 * Handles the result of a `must` function, whose failure stops the scenario.
 * @param {boolean} passed
 */
export function handleMustResult(passed) {
  if (!handleCheckResult(passed)) throw createStoppedError();
  return passed;
}

export function createStoppedError() {
  return new TapgateError("stopped", "a `must` check failed");
}

/**
 * Only an Error has a stack, so the compiler wraps the operand of each `throw` in a call of this function.
 * @param {unknown} value
 */
export function trackThrownValue(value) {
  if (!(value instanceof Error)) lastThrown = { value, origin: new Error() };
  return value;
}

/**
 * Records an error that the scenario did not handle.
 * @param {unknown} error
 * @param {Error} [origin] Provides the position if `error` has none.
 */
export function recordError(error, origin, messagePrefix = "") {
  const errorOrigin = error instanceof Error ? error : lastThrown?.value === error ? lastThrown?.origin : undefined;
  const code = error instanceof TapgateError ? error.code : usageErrors.has(error) ? "stopped" : "failed";
  const message = error instanceof TapgateError ? error.message : describeError(error);
  const position = findPosition(errorOrigin) ?? findPosition(origin);
  if (error instanceof Error && getFailureText(error)) {
    const { name, message = null, expected = null, actual = null } = describeFailure(error);
    tests.failTest(messagePrefix + name, message, expected, actual, position);
  } else assert.raised({ code: String(code), message: (messagePrefix + message).toWellFormed() }, position);
  if (!RECORDED_ERROR_CODES.includes(code)) logEntryFrame(position);
}

/**
 * Records a failure that the SDK detected, at the position of `origin`.
 * @param {string} message
 * @param {Error | undefined} origin
 */
export function recordFailure(message, origin) {
  // The new error's own stack would give the position at which the failure was detected.
  recordError(copyStack(new TapgateError("failed", message), origin));
}

/**
 * Records the use of an unsupported API, which neither `catch` nor a retry discards. Returns the error to throw.
 * @param {string} message
 */
export function recordUnsupported(message) {
  const scope = getCurrentScope();
  enterScope(ROOT);
  recordFailure(message, new Error());
  enterScope(scope);
  return new TapgateError("stopped", message);
}

/**
 * Returns the arguments of `fail-test` for an error that a test did not handle.
 * @param {any} error
 * @returns {{ name: string, message?: string, expected?: string, actual?: string }}
 */
export function describeFailure(error) {
  const text = error instanceof Error ? getFailureText(error) : undefined;
  // An assertion library from a package reports its operands in these properties.
  const hasOperands = !text && error instanceof Error && "expected" in error && "actual" in error;
  const operands = hasOperands ? { expected: formatValue(error.expected), actual: formatValue(error.actual) } : text;
  const [name, ...lines] = (text?.summary ?? describeError(error)).toWellFormed().trim().split("\n");
  return {
    name: text ? name.replace(/:$/, "") : name,
    message: lines.join("\n").trim() || undefined,
    expected: operands?.expected?.toWellFormed(),
    actual: operands?.actual?.toWellFormed(),
  };
}

/** @param {unknown} error */
function describeError(error) {
  if (!(error instanceof Error)) return `thrown: ${inspectValue(error)}`;
  const replacement = error instanceof ReferenceError &&
    GLOBAL_REPLACEMENTS.get(error.message.replace(" is not defined", ""));
  return inspectValue(error) + (replacement ? `\nthe sandbox does not offer it; use ${replacement}` : "");
}
