// The errors of `node:assert`.

import { joinFailureText, setFailureText } from "../expect/assertion-error.js";
import { formatValue } from "../expect/format.js";
import { isError, isObject } from "../expect/values.js";
import { formatLogArguments } from "../globals/inspect.js";

/**
 * For each operator, the summary of a failure and the text that precedes the expected value.
 * @type {Record<string, [string, string]>}
 */
const DESCRIPTIONS = {
  "==": ["Expected values to be loosely equal:", ""],
  "!=": ["Expected values not to be loosely equal:", "not "],
  strictEqual: ["Expected values to be strictly equal:", ""],
  notStrictEqual: ['Expected "actual" to be strictly unequal to:', "not "],
  deepEqual: ["Expected values to be loosely deep-equal:", ""],
  notDeepEqual: ['Expected "actual" not to be loosely deep-equal to:', "not "],
  deepStrictEqual: ["Expected values to be strictly deep-equal:", ""],
  notDeepStrictEqual: ['Expected "actual" not to be strictly deep-equal to:', "not "],
  partialDeepStrictEqual: ["Expected values to be partially and strictly deep-equal:", ""],
  match: ["The input did not match the regular expression:", "matching "],
  doesNotMatch: ["The input was expected to not match the regular expression:", "not matching "],
};

/** @typedef {{ actual?: unknown, expected?: unknown, operator?: string, message?: unknown, diff?: string }} Options */

export class AssertionError extends Error {
  /** @param {Options} options */
  constructor(options) {
    if (!isObject(options)) throw createArgumentError("options", "an object", options);
    const { actual, expected, operator = "", message, diff = "simple" } = options;
    const [description, relation] = DESCRIPTIONS[operator] ?? [`The assertion ${operator} failed:`, ""];
    const isGenerated = message === undefined || message === null;
    const hasValues = operator in DESCRIPTIONS || actual !== undefined || expected !== undefined;
    const values = hasValues && { expected: relation + formatValue(expected), actual: formatValue(actual) };
    const text = { summary: isGenerated ? description : String(message), ...values };
    super(isGenerated ? joinFailureText(text) : text.summary);
    this.generatedMessage = !message;
    this.code = "ERR_ASSERTION";
    this.actual = actual;
    this.expected = expected;
    this.operator = options.operator;
    this.diff = diff;
    setFailureText(this, text);
  }

  /** @override */
  toString() {
    return `${this.name} [${this.code}]: ${this.message}`;
  }
}
AssertionError.prototype.name = "AssertionError";

/** @type {(code: string, message: string) => TypeError} */
export const createTypeError = (code, message) => Object.assign(new TypeError(message), { code });

/** @type {(name: string, requirement: string, value: unknown) => TypeError} */
export function createArgumentError(name, requirement, value) {
  return createTypeError(
    "ERR_INVALID_ARG_TYPE",
    `The "${name}" argument must be ${requirement}. Received ${formatValue(value)}`,
  );
}

/**
 * Returns the error to throw for a failed assertion.
 * @param {Options} options Its `message` is the default.
 * @param {any[]} messageArguments A format string with its values, a function or an error, if the caller gave any.
 */
export function createFailure(options, messageArguments) {
  const [message, ...rest] = messageArguments;
  if (message === undefined || message === null) {
    return Object.assign(new AssertionError(options), { generatedMessage: true });
  }
  if (typeof message === "string") {
    return new AssertionError({ ...options, message: formatLogArguments(messageArguments) });
  }
  if (!isError(message) && typeof message !== "function") {
    return createArgumentError("message", "a string or a function", message);
  }
  if (rest.length > 0) {
    return createTypeError("ERR_AMBIGUOUS_ARGUMENT", 'The "message" argument has trailing arguments');
  }
  if (isError(message)) return message;
  const text = message(options.actual, options.expected);
  return createFailure(options, typeof text === "string" ? [text] : []);
}
