// Decides how `inspect` presents each type of object.

import { BOXED_TYPES, getTypedArrayName, types } from "../util/types.js";
import { formatOmission, formatPrimitive } from "./primitives.js";

/** @typedef {import("./primitives.js").Context} Context */

/**
 * @typedef {object} Shape
 * @property {string} label The text before the braces. It is the whole result if there are no entries.
 * @property {string} open
 * @property {string} close
 * @property {(string | symbol)[]} keys The properties to show after the items.
 * @property {(format: (value: unknown) => string) => string[]} [formatItems]
 * @property {unknown} [list] The value, if its items may be arranged in columns.
 */

/** @type {(key: string | symbol) => boolean} */
const isIndex = (key) => typeof key === "string" && /^(0|[1-9]\d*)$/.test(key);

/**
 * Returns null for an object without a prototype.
 * @param {any} value
 */
export function findConstructorName(value) {
  for (let owner = value; owner !== null; owner = Object.getPrototypeOf(owner)) {
    const constructor = Object.getOwnPropertyDescriptor(owner, "constructor")?.value;
    const isPrototype = typeof constructor === "function" && constructor.prototype === owner && owner !== value;
    if (isPrototype && constructor.name) return String(constructor.name);
  }
  return null;
}

/** @type {(value: any, typeName: string, size?: number) => string} */
export function formatTypeName(value, typeName, size) {
  const constructorName = findConstructorName(value);
  const sizeText = size === undefined ? "" : `(${size})`;
  const name = constructorName === null ? `[${typeName}${sizeText}: null prototype]` : constructorName + sizeText;
  const tag = value[Symbol.toStringTag];
  const isTagShown = typeof tag === "string" && tag !== "" && !(constructorName ?? typeName).includes(tag) &&
    !Object.prototype.propertyIsEnumerable.call(value, Symbol.toStringTag);
  return isTagShown ? `${name} [${tag}]` : name;
}

/** @type {(context: Context, items: Iterable<any>, count: number, format: (item: any) => string) => string[]} */
function formatLimitedItems(context, items, count, format) {
  const entries = [];
  for (const item of items) {
    if (entries.length >= (context.maxArrayLength ?? Infinity)) break;
    entries.push(format(item));
  }
  return entries.length < count ? [...entries, formatOmission(count - entries.length, "item")] : entries;
}

/** @type {(context: Context, array: unknown[], format: (value: unknown) => string) => string[]} */
function formatArrayItems(context, array, format) {
  const maxCount = context.maxArrayLength ?? Infinity;
  const entries = [];
  let nextIndex = 0;
  for (const index of [...Object.keys(array).filter(isIndex).map(Number), array.length]) {
    if (index > nextIndex && entries.length < maxCount) {
      const holeCount = index - nextIndex;
      entries.push(context.stylize(`<${holeCount} empty item${holeCount > 1 ? "s" : ""}>`, "undefined"));
      nextIndex = index;
    }
    if (index === array.length || entries.length >= maxCount) break;
    entries.push(format(array[nextIndex++]));
  }
  return nextIndex < array.length ? [...entries, formatOmission(array.length - nextIndex, "item")] : entries;
}

/** @param {any} value */
function formatFunction(value) {
  if (/^class\b[^(]*[({]/.test(Function.prototype.toString.call(value))) {
    const parentName = Object.getPrototypeOf(value)?.name;
    return `[class ${value.name || "(anonymous)"}${parentName ? ` extends ${parentName}` : ""}]`;
  }
  return `[${value[Symbol.toStringTag] ?? "Function"}${value.name ? `: ${value.name}` : " (anonymous)"}]`;
}

/** @type {(context: Context, error: any, keys: (string | symbol)[]) => Partial<Shape>} */
function describeError(context, error, keys) {
  const constructorName = findConstructorName(error);
  const name = error.name === "Error" && constructorName?.endsWith("Error") ? constructorName : String(error.name);
  const summary = error.message ? `${name}: ${error.message}` : name;
  const stack = typeof error.stack === "string" ? error.stack.trimEnd() : "";
  // The engine's stacks contain only frames.
  const text = /^\s+at /.test(stack) ? `${summary}\n${stack}` : stack || summary;
  const label = (/\n\s+at /.test(text) ? text : `[${text}]`).replaceAll("\n", `\n${" ".repeat(context.indentation)}`);
  const isRedundant = (/** @type {any} */ key) =>
    ["name", "message", "stack"].includes(key) && text.includes(error[key]);
  const hiddenKeys = ["cause", "errors"].filter((key) => Object.hasOwn(error, key) && !keys.includes(key));
  return { label, keys: [...keys.filter((key) => !isRedundant(key)), ...hiddenKeys] };
}

/** @type {(context: Context, value: any, keys: (string | symbol)[]) => Partial<Shape>} */
function describeSpecialObject(context, value, keys) {
  if (typeof value === "function") return { label: context.stylize(formatFunction(value), "special") };
  if (value instanceof Error || types.isNativeError(value)) return describeError(context, value, keys);
  if (types.isArgumentsObject(value)) return { open: "[Arguments] {" };
  if (Array.isArray(value) || types.isTypedArray(value)) {
    const typeName = formatTypeName(value, getTypedArrayName(value) ?? "Array", value.length);
    const prefix = typeName.startsWith("Array(") ? "" : `${typeName} `;
    /** @type {Shape["formatItems"]} */
    const formatItems = (format) =>
      Array.isArray(value)
        ? formatArrayItems(context, value, format)
        : formatLimitedItems(context, value, value.length, format);
    return { open: `${prefix}[`, close: "]", keys: keys.filter((key) => !isIndex(key)), formatItems, list: value };
  }
  if (Object.getPrototypeOf(value) === Object.prototype) return {};
  if (value instanceof Map && types.isMap(value)) {
    return {
      open: `${formatTypeName(value, "Map", value.size)} {`,
      formatItems: (format) =>
        formatLimitedItems(context, value, value.size, ([key, item]) => `${format(key)} => ${format(item)}`),
    };
  }
  if (value instanceof Set && types.isSet(value)) {
    const open = `${formatTypeName(value, "Set", value.size)} {`;
    return { open, formatItems: (format) => formatLimitedItems(context, value, value.size, format) };
  }
  if (value instanceof RegExp && types.isRegExp(value)) return { label: context.stylize(String(value), "regexp") };
  if (value instanceof Date && types.isDate(value)) {
    const typeName = formatTypeName(value, "Date");
    const text = Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString();
    return { label: context.stylize(typeName === "Date" ? text : `${typeName} ${text}`, "date") };
  }
  const boxedType = BOXED_TYPES.find((type) => value instanceof type && types[`is${type.name}Object`](value));
  if (boxedType) {
    const text = formatPrimitive({ ...context, stylize: String }, value.valueOf());
    const label = context.stylize(`[${boxedType.name}: ${text}]`, boxedType.name.toLowerCase());
    return { label, keys: boxedType === String ? keys.filter((key) => !isIndex(key)) : keys };
  }
  if (value instanceof ArrayBuffer) {
    const bytes = new Uint8Array(value).subarray(0, context.maxArrayLength ?? undefined);
    const suffix = bytes.length < value.byteLength ? ` ${formatOmission(value.byteLength - bytes.length, "byte")}` : "";
    const contents = `[Uint8Contents]: <${bytes.toHex().replace(/..(?=.)/g, "$& ")}${suffix}>`;
    return { formatItems: () => [contents], keys: ["byteLength", ...keys] };
  }
  if (types.isDataView(value)) return { keys: ["byteLength", "byteOffset", "buffer", ...keys] };
  if (value instanceof WeakMap || value instanceof WeakSet) return { formatItems: () => ["<items unknown>"] };
  return value instanceof Promise ? { formatItems: () => ["<unknown>"] } : {};
}

/** @type {(context: Context, value: any) => Shape} */
export function describeObject(context, value) {
  // Listing the indices of a typed array would take much longer than showing the first ones.
  const ownKeys = types.isTypedArray(value) && value.length > 1000 ? [] : Reflect.ownKeys(value);
  const keys = ownKeys.filter((key) => context.showHidden || Object.prototype.propertyIsEnumerable.call(value, key));
  const shape = describeSpecialObject(context, value, keys);
  const typeName = shape.label ? "Object" : formatTypeName(value, "Object");
  return { label: "", open: typeName === "Object" ? "{" : `${typeName} {`, close: "}", keys, ...shape };
}
