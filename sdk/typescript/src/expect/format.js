// Prints values in the snapshot format of Jest and Vitest. Failure messages use it too.

import { getTypeTag, isAsymmetricMatcher, isError, isMockFunction, listKeys } from "./values.js";

const INDENT = "  ";
const MAX_DEPTH = 10;
const MAX_ITEMS = 200;
const MAX_VALUES = 5000;
const MAX_INLINE_LENGTH = 80;

/** Web classes whose contents are not properties. A snapshot omits the contents, and a message shows them. */
const ENTRY_LIST_TAGS = ["Headers", "URLSearchParams", "FormData"];

/** @typedef {{ test(value: unknown): boolean, serialize?: Function, print?: Function }} Serializer */

class Printer {
  /** @type {unknown[]} */
  #ancestors = [];
  #valueCount = 0;
  #isSnapshot;
  #serializers;

  /**
   * @param {boolean} isSnapshot A snapshot is never abbreviated.
   * @param {Serializer[]} serializers
   */
  constructor(isSnapshot, serializers) {
    this.#isSnapshot = isSnapshot;
    this.#serializers = serializers;
  }

  /**
   * @param {any} value
   * @param {string} indentation
   * @returns {string}
   */
  printValue(value, indentation, isJsonResult = false) {
    const serializer = this.#serializers.findLast((serializer) => serializer.test(value));
    if (serializer) return this.#runSerializer(serializer, value, indentation);
    if (isMockFunction(value)) return this.#printMock(value, indentation);
    const leaf = this.#printLeaf(value);
    if (leaf !== undefined) return leaf;
    if (this.#ancestors.includes(value)) return "[Circular]";
    if (!this.#isSnapshot && (this.#ancestors.length >= MAX_DEPTH || ++this.#valueCount > MAX_VALUES)) {
      return `[${getClassName(value)}]`;
    }
    this.#ancestors.push(value);
    const text = typeof value.toJSON === "function" && !isJsonResult
      ? this.printValue(value.toJSON(), indentation, true)
      : this.#printContainer(value, indentation);
    this.#ancestors.pop();
    return text;
  }

  /** @param {any} value */
  #printLeaf(value) {
    if (typeof value === "string") return this.#isSnapshot ? `"${value}"` : JSON.stringify(value);
    if (typeof value === "bigint") return `${value}n`;
    if (typeof value === "function") return this.#isSnapshot ? "[Function]" : `[Function ${value.name || "anonymous"}]`;
    if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
    if (isError(value)) return `[${Error.prototype.toString.call(value)}]`;
    if (value instanceof Date) return Number.isNaN(value.getTime()) ? "Date { NaN }" : value.toISOString();
    if (value instanceof RegExp) {
      return this.#isSnapshot ? String(value).replace(/[$()*+.?[\\\]^{|}]/g, "\\$&") : String(value);
    }
  }

  /**
   * @param {any} value
   * @param {string} indentation
   */
  #printContainer(value, indentation) {
    const printItem = (/** @type {unknown} */ item) => this.printValue(item, indentation + INDENT);
    if (isAsymmetricMatcher(value)) {
      return value.toAsymmetricMatcher?.() ?? `${value} ${this.printValue(value.sample, indentation)}`;
    }
    const tag = getTypeTag(value);
    const className = getClassName(value);
    const prefix = className === "Object" || className === "Array" ? "" : `${className} `;
    const isBytes = tag === "ArrayBuffer" || tag === "DataView";
    if (Array.isArray(value) || ArrayBuffer.isView(value) || isBytes || tag === "Arguments") {
      const items = isBytes ? new Int8Array(value.buffer ?? value, value.byteOffset, value.byteLength) : value;
      const printIndex = (/** @type {number} */ index) => index in items ? printItem(items[index]) : "";
      const opening = tag === "Arguments" ? "Arguments [" : `${prefix}[`;
      return this.#printList(opening, Array.prototype.keys.call(items), printIndex, "]", indentation);
    }
    if (tag === "Set") return this.#printList("Set {", value, printItem, "}", indentation);
    if (tag === "Map" || (!this.#isSnapshot && ENTRY_LIST_TAGS.includes(tag))) {
      const printEntry = (/** @type {unknown[]} */ [key, item]) => `${printItem(key)} => ${printItem(item)}`;
      return this.#printList(`${tag} {`, value, printEntry, "}", indentation);
    }
    const keys = [...Object.keys(value).sort(), ...listKeys(value).filter((key) => typeof key === "symbol")];
    const printProperty = (/** @type {PropertyKey} */ key) => `${this.#printLeaf(key)}: ${printItem(value[key])}`;
    return this.#printList(`${prefix}{`, keys, printProperty, "}", indentation);
  }

  /**
   * @param {string} opening
   * @param {Iterable<any>} items
   * @param {(item: any) => string} printItem
   * @param {string} closing
   * @param {string} indentation
   */
  #printList(opening, items, printItem, closing, indentation) {
    /** @type {string[]} */
    const lines = [];
    for (const item of items) {
      const isOverLimit = !this.#isSnapshot && lines.length === MAX_ITEMS;
      lines.push(isOverLimit ? "…" : printItem(item));
      if (isOverLimit) break;
    }
    const inline = opening + lines.join(", ") + closing;
    if (lines.length === 0 || (!this.#isSnapshot && inline.length <= MAX_INLINE_LENGTH)) return inline;
    return `${opening}\n${lines.map((line) => `${indentation}${INDENT}${line},\n`).join("")}${indentation}${closing}`;
  }

  /**
   * @param {any} mock
   * @param {string} indentation
   */
  #printMock(mock, indentation) {
    const name = mock.getMockName();
    const label = name === "jest.fn()" || name === "vi.fn()" ? "[MockFunction]" : `[MockFunction ${name}]`;
    const { calls, results } = mock.mock;
    if (calls.length === 0 || !this.#isSnapshot) return label;
    return `${label} ${this.printValue({ calls, results }, indentation)}`;
  }

  /**
   * @param {Serializer} serializer
   * @param {unknown} value
   * @param {string} indentation
   */
  #runSerializer(serializer, value, indentation) {
    const config = { indent: INDENT, min: false, maxDepth: Infinity, spacingInner: "\n", spacingOuter: "\n" };
    /** @type {(child: unknown, config?: unknown, childIndentation?: string) => string} */
    const printChild = (child, _config, childIndentation = indentation) => this.printValue(child, childIndentation);
    if (serializer.serialize) return serializer.serialize(value, config, indentation, 0, [], printChild);
    const indentText = (/** @type {string} */ text) => text.replace(/^/gm, indentation + INDENT);
    return serializer.print?.(value, printChild, indentText, { min: false, spacing: "\n", edgeSpacing: "\n" });
  }
}

/** @param {any} value */
function getClassName(value) {
  return (typeof value.constructor === "function" && value.constructor.name) || "Object";
}

/**
 * Formats a value for a failure message. Strings are never shortened, since a part of a secret cannot be redacted.
 * @param {unknown} value
 */
export function formatValue(value) {
  try {
    return new Printer(false, []).printValue(value, "").toWellFormed();
  } catch {
    // A getter or `toJSON` threw, which must not replace the failure that is being reported.
    return `[${getTypeTag(value)}]`;
  }
}

/**
 * @param {unknown} value
 * @param {Serializer[]} serializers
 */
export function formatSnapshot(value, serializers) {
  return new Printer(true, serializers).printValue(value, "").replace(/\r\n?/g, "\n");
}
