// The error of a failed `expect`, and the text that a report shows for any assertion error.

/** @typedef {{ summary: string, expected?: string, actual?: string }} FailureText */

/**
 * The values are formatted when the assertion fails, because a test may modify them before it is reported.
 * @type {WeakMap<object, FailureText & { message: string }>}
 */
const failureTexts = new WeakMap();

/** @type {(error: Error, text: FailureText) => void} */
export function setFailureText(error, text) {
  failureTexts.set(error, { ...text, message: error.message });
}

/**
 * @param {Error} error
 * @returns {FailureText | undefined}
 */
export function getFailureText(error) {
  const text = failureTexts.get(error);
  // A test may have added context to the message.
  return text && text.message !== error.message ? { ...text, summary: error.message } : text;
}

/** @param {FailureText} text */
export function joinFailureText({ summary, expected, actual }) {
  const lines = [expected && `Expected: ${expected}`, actual && `Received: ${actual}`].filter(Boolean);
  return lines.length === 0 ? summary : `${summary}\n\n${lines.join("\n")}`;
}

export class AssertionError extends Error {}
AssertionError.prototype.name = "AssertionError";

/**
 * @param {FailureText} text
 * @param {{ expected?: unknown, actual?: unknown }} [values]
 */
export function createAssertionError(text, { expected, actual } = {}) {
  const error = Object.assign(new AssertionError(joinFailureText(text)), { expected, actual });
  setFailureText(error, text);
  return error;
}

/**
 * Gives an error that is raised asynchronously the position of the call that it belongs to.
 * @template {Error} T
 * @param {T} error
 * @param {Error | undefined} origin
 */
export function copyStack(error, origin) {
  return Object.defineProperty(error, "stack", { value: origin?.stack, writable: true, configurable: true });
}
