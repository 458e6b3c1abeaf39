// `util.inspect`.

import { applyColor, COLORS, STYLES } from "./colors.js";
import { joinEntries } from "./layout.js";
import { formatPrimitive, quoteString } from "./primitives.js";
import { describeObject, findConstructorName, formatTypeName } from "./shapes.js";

/** @typedef {import("./primitives.js").Context} Context */

export const INSPECT_CUSTOM = Symbol.for("nodejs.util.inspect.custom");

const DEFAULT_OPTIONS = {
  showHidden: false,
  depth: 2,
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100,
  maxStringLength: 10_000,
  breakLength: 80,
  compact: 3,
  sorted: false,
  getters: false,
  numericSeparator: false,
};

/** @type {(value: unknown, options?: any, depth?: number | null, colors?: boolean) => string} */
export function inspect(value, options, depth, colors) {
  /** @type {Context} */
  const context = {
    ...DEFAULT_OPTIONS,
    stylize: (text, style) => context.colors ? applyColor(text, STYLES[style]) : text,
    ...(depth === undefined ? {} : { depth }),
    ...(colors === undefined ? {} : { colors }),
    ...(typeof options === "boolean" ? { showHidden: options } : options),
    indentation: 0,
    deepestLevel: 0,
    ancestors: [],
    referenceIds: new Map(),
  };
  return formatValue(context, value, 0);
}

Object.assign(inspect, { custom: INSPECT_CUSTOM, colors: COLORS, styles: STYLES });
Object.defineProperty(inspect, "defaultOptions", {
  get: () => DEFAULT_OPTIONS,
  set: (options) => void Object.assign(DEFAULT_OPTIONS, options),
});

/** @type {(context: Context, value: any, level: number) => string} */
function formatValue(context, value, level) {
  if (Object(value) !== value) return formatPrimitive(context, value);
  const customInspect = context.customInspect ? value[INSPECT_CUSTOM] : undefined;
  if (typeof customInspect === "function" && customInspect !== inspect && value.constructor?.prototype !== value) {
    const depth = context.depth === null ? null : context.depth - level;
    const result = customInspect.call(value, depth, { ...context, depth }, inspect);
    if (Object(result) !== result) return String(result).replaceAll("\n", `\n${" ".repeat(context.indentation)}`);
    if (result !== value) return formatValue(context, result, level);
  }
  if (!context.ancestors.includes(value)) return formatObject(context, value, level);
  if (!context.referenceIds.has(value)) context.referenceIds.set(value, context.referenceIds.size + 1);
  return context.stylize(`[Circular *${context.referenceIds.get(value)}]`, "special");
}

/** @type {(context: Context, value: any, level: number) => string} */
function formatObject(context, value, level) {
  const shape = describeObject(context, value);
  const isEmpty = shape.keys.length === 0 && (!shape.formatItems || (value.length ?? value.size) === 0);
  if (isEmpty) return shape.label || shape.open + shape.close;
  if (context.depth !== null && level > context.depth) {
    const typeName = formatTypeName(value, Array.isArray(value) ? "Array" : "Object");
    return context.stylize(findConstructorName(value) === null ? typeName : `[${typeName}]`, "special");
  }

  context.ancestors.push(value);
  context.deepestLevel = level;
  const items = shape.formatItems?.((item) => formatNested(context, item, level, 2)) ?? [];
  const properties = shape.keys.map((key) => formatProperty(context, value, key, level));
  context.ancestors.pop();

  const compareEntries = context.sorted === true ? undefined : context.sorted;
  const entries = [...items, ...(context.sorted && shape.list ? properties.sort(compareEntries) : properties)];
  if (context.sorted && !shape.list) entries.sort(compareEntries);
  if (context.referenceIds.has(value)) {
    const reference = context.stylize(`<ref *${context.referenceIds.get(value)}>`, "special");
    if (context.compact === true) shape.open = `${reference} ${shape.open}`;
    else shape.label = shape.label ? `${reference} ${shape.label}` : reference;
  }
  return joinEntries(context, entries, shape, level);
}

/** @type {(context: Context, value: unknown, level: number, indentation: number) => string} */
function formatNested(context, value, level, indentation) {
  context.indentation += indentation;
  const text = formatValue(context, value, level + 1);
  context.indentation -= indentation;
  return text;
}

/** @type {(context: Context, owner: any, key: string | symbol, level: number) => string} */
function formatProperty(context, owner, key, level) {
  const { value, get, set, enumerable } = Object.getOwnPropertyDescriptor(owner, key) ?? { value: owner[key] };
  const plainName = typeof key === "symbol" ? context.stylize(String(key), "symbol") : key;
  const needsQuotes = typeof key === "string" && !/^[a-z_]\w*$/i.test(key);
  let name = needsQuotes ? context.stylize(quoteString(key), "string") : plainName;
  if (key === "__proto__") name = "['__proto__']";
  if (!enumerable) name = `[${name}]`;

  if (get || set) {
    const kind = [get && "Getter", set && "Setter"].filter(Boolean).join("/");
    if (!get || ![true, set ? "set" : "get"].includes(context.getters)) {
      return `${name}: ${context.stylize(`[${kind}]`, "special")}`;
    }
    const result = get.call(owner);
    const text = formatNested(context, result, level, 2);
    return Object(result) === result ? `${name}: [${kind}] ${text}` : `${name}: [${kind}: ${text}]`;
  }
  const text = formatNested(context, value, level, context.compact === true ? 3 : 2);
  const isOnNextLine = context.compact === true && text.length > context.breakLength;
  return `${name}:${isOnNextLine ? `\n${" ".repeat(context.indentation + 3)}` : " "}${text}`;
}
