// Formats primitive values for `inspect`.

/**
 * The options of `inspect`, and the state of one call.
 * @typedef {object} State
 * @property {number} indentation
 * @property {number} deepestLevel The nesting level of the object that was entered last.
 * @property {object[]} ancestors
 * @property {Map<object, number>} referenceIds The targets of circular references.
 * @property {(text: string, style: string) => string} stylize
 * @typedef {State & Record<string, any>} Context
 */

/** A shorter string is never split into lines. */
const MIN_SPLIT_LENGTH = 16;

/** @type {Record<string, string>} */
const ESCAPES = { "\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r", "\\": "\\\\", "'": "\\'" };

/** @type {(count: number, noun: string) => string} */
export const formatOmission = (count, noun) => `... ${count} more ${noun}${count > 1 ? "s" : ""}`;

/** @param {string} text */
export function quoteString(text) {
  const quote = ["'", '"', "`"].find((mark) => !text.includes(mark) && !(mark === "`" && text.includes("${"))) ?? "'";
  const escaped = text.replace(/[\p{Cc}\p{Cs}\\']/gu, (character) => {
    if (character === "'" && quote !== "'") return character;
    const code = character.charCodeAt(0).toString(16);
    return ESCAPES[character] ?? (code.length > 2 ? `\\u${code}` : `\\x${code.toUpperCase().padStart(2, "0")}`);
  });
  return quote + escaped + quote;
}

/** @type {(value: number | bigint, hasSeparators: boolean) => string} */
export function formatNumber(value, hasSeparators) {
  const text = Object.is(value, -0) ? "-0" : typeof value === "bigint" ? `${value}n` : String(value);
  if (!hasSeparators || text.includes("e")) return text;
  const [whole, ...fraction] = text.split(".");
  const groupedFraction = fraction.map((digits) => digits.replace(/\d{3}(?=\d)/g, "$&_"));
  return [whole.replace(/\B(?=(\d{3})+n?$)/g, "_"), ...groupedFraction].join(".");
}

/** @type {(context: Context, value: unknown) => string} */
export function formatPrimitive(context, value) {
  if (typeof value === "number" || typeof value === "bigint") {
    return context.stylize(formatNumber(value, context.numericSeparator), typeof value);
  }
  if (typeof value !== "string") return context.stylize(String(value), value === null ? "null" : typeof value);
  const text = value.slice(0, context.maxStringLength ?? undefined);
  const suffix = text.length < value.length ? formatOmission(value.length - text.length, "character") : "";
  const maxLength = Math.max(MIN_SPLIT_LENGTH, context.breakLength - context.indentation - 4);
  const lines = context.compact !== true && text.length > maxLength ? text.split(/(?<=\n)/) : [text];
  const separator = ` +\n${" ".repeat(context.indentation + 2)}`;
  return lines.map((line) => context.stylize(quoteString(line), "string")).join(separator) + suffix;
}
