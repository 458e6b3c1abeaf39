// `util.format`.

import { inspect } from "../inspect/index.js";
import { formatNumber } from "../inspect/primitives.js";

/**
 * Whether the value's text comes from a method that is written in JavaScript.
 * @param {any} value
 */
function hasCustomToString(value) {
  const isCustom = (/** @type {unknown} */ method) =>
    typeof method === "function" && !Function.prototype.toString.call(method).includes("[native code]");
  return isCustom(value.toString) || isCustom(value[Symbol.toPrimitive]);
}

/** @type {(parse: (value: any) => number) => (value: unknown, options: any) => string} */
const createNumberFormatter = (parse) => (value, options) =>
  formatNumber(
    typeof value === "bigint" ? value : typeof value === "symbol" ? NaN : parse(value),
    options.numericSeparator,
  );

/** @type {Record<string, (value: any, options: any) => string>} */
const FORMATTERS = {
  s(value, options) {
    if (typeof value === "number" || typeof value === "bigint") return formatNumber(value, options.numericSeparator);
    if (typeof value !== "object" || value === null || hasCustomToString(value)) return String(value);
    return inspect(value, { ...options, depth: 0, colors: false, compact: 3 });
  },
  d: createNumberFormatter(Number),
  i: createNumberFormatter(parseInt),
  f: (value, options) => formatNumber(typeof value === "symbol" ? NaN : parseFloat(value), options.numericSeparator),
  j(value) {
    try {
      return String(JSON.stringify(value));
    } catch (error) {
      if (error instanceof TypeError && inspect(value, { depth: null }).includes("[Circular")) return "[Circular]";
      throw error;
    }
  },
  o: (value, options) => inspect(value, { ...options, showHidden: true, depth: 4 }),
  O: (value, options) => inspect(value, options),
  c: () => "",
};

/** @type {(options: object, ...values: unknown[]) => string} */
export function formatWithOptions(options, ...values) {
  const parts = [];
  const [template] = values;
  if (typeof template === "string" && values.length > 1) {
    values.shift();
    parts.push(template.replace(/%([sdifjoOc%])/g, (specifier, letter) => {
      if (letter === "%") return letter;
      return values.length > 0 ? FORMATTERS[letter](values.shift(), options) : specifier;
    }));
  }
  return [...parts, ...values.map((value) => typeof value === "string" ? value : inspect(value, options))].join(" ");
}
