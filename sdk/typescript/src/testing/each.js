// The tables of `each` and `for`, and the titles of their rows.

import { describeType } from "../conversions.js";
import { inspect } from "../globals/inspect.js";
import { loadBuiltin } from "../runtime/module-exports.js";

/** @typedef {import("./flavors.js").Flavor} Flavor */

const PRINTF_PLACEHOLDER = /%[sdifjoOp]/;
const TITLE_TOKEN = /%[sdifjoOp#$%]|\$#|\$[\p{ID_Continue}$]+(?:\.[\p{ID_Continue}$]+)*/gu;

/**
 * Returns the rows of an array, or of a tagged template as objects.
 * @type {(table: any, templateValues: unknown[], flavor: Flavor) => unknown[]}
 */
export function parseTable(table, templateValues, flavor) {
  if (!Array.isArray(table)) throw new TypeError(`the table of \`each\` must be an array, not ${describeType(table)}`);
  const rows = "raw" in table ? parseTemplate(table[0], templateValues) : Array.from(table);
  if (rows.length === 0 && flavor.name === "jest") throw new TypeError("the table of `each` has no rows");
  return rows;
}

/** @type {(heading: string, values: unknown[]) => object[]} */
function parseTemplate(heading, values) {
  const names = heading.replace(/\s/g, "").split("|");
  if (values.length % names.length !== 0) {
    throw new TypeError(`the table of \`each\` has ${values.length} values, which do not fill ${names.length} columns`);
  }
  return Array.from(
    { length: values.length / names.length },
    (_, rowIndex) => Object.fromEntries(names.map((name, index) => [name, values[rowIndex * names.length + index]])),
  );
}

/**
 * Substitutes the values of a row for the placeholders of `template`.
 * @type {(template: string, values: any[], rowIndex: number, flavor: Flavor) => string}
 */
export function formatTitle(template, values, rowIndex, flavor) {
  const isJest = flavor.name === "jest";
  const [first] = values;
  const isObjectRow = typeof first === "object" && first !== null;
  const hasVariables = !isJest || (isObjectRow && values.length === 1 && !PRINTF_PLACEHOLDER.test(template));
  let valueIndex = 0;
  return template.replace(TITLE_TOKEN, (token) => {
    if (token === "%%") return "%";
    if (token === "%#") return String(rowIndex);
    if (token === "%$") return String(rowIndex + 1);
    if (token.startsWith("%")) {
      if (token === "%p" && !isJest) return token;
      if (valueIndex >= values.length && isJest) return token;
      const value = values[valueIndex++];
      return token === "%p" ? formatCompactValue(value) : loadBuiltin("node:util").format(token, value);
    }
    if (!hasVariables) return token;
    if (token === "$#") return isJest ? String(rowIndex) : token;
    const keys = token.slice(1).split(".");
    const source = !isJest && /^\d+$/.test(keys[0]) ? values : isObjectRow ? first : undefined;
    if (!source || (isJest && !(keys[0] in source))) return token;
    const value = keys.reduce((object, key) => object?.[key], source);
    if (!isJest) return inspect(value, { breakLength: Infinity });
    return Object(value) === value ? formatCompactValue(value) : String(value);
  });
}

/**
 * Formats a value on one line and to a depth of one, as Jest does in a title.
 * @param {any} value
 * @returns {string}
 */
function formatCompactValue(value, isNested = false) {
  if (typeof value === "string") return `"${value.replace(/["\\]/g, "\\$&")}"`;
  if (typeof value === "function") return `[Function ${value.name || "anonymous"}]`;
  if (Object(value) !== value || value instanceof RegExp) return inspect(value);
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "Date { NaN }" : value.toISOString();
  if (value instanceof Error) return `[${String(value)}]`;
  if (isNested) return `[${value.constructor?.name ?? "Object"}]`;
  if (typeof value.toJSON === "function") return formatCompactValue(value.toJSON());
  const formatItem = (/** @type {unknown} */ item) => formatCompactValue(item, true);
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    return `[${Array.from(/** @type {any} */ (value), formatItem).join(", ")}]`;
  }
  if (value instanceof Set) return `Set {${Array.from(value, formatItem).join(", ")}}`;
  if (value instanceof Map) {
    return `Map {${Array.from(value, (entry) => entry.map(formatItem).join(" => ")).join(", ")}}`;
  }
  return `{${Object.keys(value).sort().map((key) => `${formatItem(key)}: ${formatItem(value[key])}`).join(", ")}}`;
}
