// Formats values for logs and failure messages.

import { inspect, INSPECT_CUSTOM } from "../node/inspect/index.js";

export { inspect };

const MAX_DEPTH = 6;
const MAX_ITEMS = 100;

/**
 * Formats the arguments of `console.log` as one line.
 * @param {unknown[]} values
 */
export function formatLogArguments(values) {
  const formatArgument = (/** @type {unknown} */ value) => typeof value === "string" ? value : inspectValue(value);
  const [first, ...rest] = values;
  if (typeof first !== "string" || rest.length === 0) return values.map(formatArgument).join(" ");
  const formatted = first.replace(
    /%[sdifjoO%]/g,
    (specifier) => specifier === "%%" ? "%" : rest.length ? formatArgument(rest.shift()) : specifier,
  );
  return [formatted, ...rest.map(formatArgument)].join(" ");
}

/**
 * @param {any} value
 * @param {object[]} ancestors
 * @returns {string}
 */
export function inspectValue(value, ancestors = []) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return `[function ${value.name}]`;
  if (typeof value !== "object" || value === null || value instanceof RegExp) return String(value);
  if (ancestors.includes(value)) return "[circular]";
  if (ancestors.length > MAX_DEPTH) return "…";

  const inspectItem = (/** @type {unknown} */ item) => inspectValue(item, [...ancestors, value]);
  if (value instanceof Error) {
    return `${value}${value.cause === undefined ? "" : `\ncaused by ${inspectItem(value.cause)}`}`;
  }
  if (Array.isArray(value)) return `[${formatItems(value, inspectItem)}]`;
  const name = value.constructor?.name;
  const prefix = typeof name === "string" && name !== "Object" ? `${name} ` : "";
  if (typeof value.toJSON === "function") return prefix + inspectItem(value.toJSON());
  if (value instanceof Map || value instanceof Set || value instanceof Uint8Array || value instanceof Headers) {
    return `${prefix}[${formatItems([...value], inspectItem)}]`;
  }
  if (typeof value[INSPECT_CUSTOM] === "function") return inspect(value);
  return `${prefix}{${formatItems(Object.keys(value), (key) => `${key}: ${inspectItem(value[key])}`)}}`;
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} formatItem
 */
function formatItems(items, formatItem) {
  const ellipsis = items.length > MAX_ITEMS ? [`… ${items.length - MAX_ITEMS} more`] : [];
  return [...items.slice(0, MAX_ITEMS).map((item) => formatItem(item)), ...ellipsis].join(", ");
}
