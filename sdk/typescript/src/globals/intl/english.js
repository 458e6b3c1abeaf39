// Plural categories, lists and relative times in American English.

import { NumberFormat } from "./number-format.js";
import { AMERICAN_LOCALES, OptionReader, selectLocale } from "./options.js";

const ORDINAL_CATEGORIES = ["other", "one", "two", "few"];

export class PluralRules {
  #isOrdinal;
  #numberFormat;

  /**
   * @param {unknown} [locales]
   * @param {any} [options]
   */
  constructor(locales, options) {
    const locale = selectLocale(locales, "PluralRules", AMERICAN_LOCALES);
    this.#isOrdinal =
      new OptionReader(options, "PluralRules").readChoice("type", ["cardinal", "ordinal"]) === "ordinal";
    this.#numberFormat = new NumberFormat(locale, { ...options, useGrouping: false, signDisplay: "never" });
  }

  /** @param {unknown} value */
  select(value) {
    const text = this.#numberFormat.format(Number(value));
    if (!this.#isOrdinal) return /^0*1$/.test(text) ? "one" : "other";
    const remainder = Number(text) % 100;
    return remainder > 10 && remainder < 20 ? "other" : ORDINAL_CATEGORIES[remainder % 10] ?? "other";
  }
}

export class ListFormat {
  #conjunction;

  /**
   * @param {unknown} [locales]
   * @param {unknown} [options]
   */
  constructor(locales, options) {
    selectLocale(locales, "ListFormat", AMERICAN_LOCALES);
    const reader = new OptionReader(options, "ListFormat");
    reader.rejectOtherValues({ type: ["conjunction", "disjunction"], style: ["long"] });
    this.#conjunction = reader.readChoice("type", ["conjunction", "disjunction"]) === "disjunction" ? "or" : "and";
  }

  /** @param {Iterable<string>} list */
  format(list = []) {
    const items = [...list];
    if (items.some((item) => typeof item !== "string")) throw new TypeError("each item of the list must be a string");
    if (items.length < 3) return items.join(` ${this.#conjunction} `);
    return `${items.slice(0, -1).join(", ")}, ${this.#conjunction} ${items.at(-1)}`;
  }
}

/**
 * For each unit, the words for the values -1, 0 and 1.
 * @type {Map<string, (string | undefined)[]>}
 */
const RELATIVE_WORDS = new Map([
  ["second", [undefined, "now"]],
  ["minute", [undefined, "this minute"]],
  ["hour", [undefined, "this hour"]],
  ["day", ["yesterday", "today", "tomorrow"]],
  ...["week", "month", "quarter", "year"].map((
    unit,
  ) => /** @type {[string, string[]]} */ ([unit, [`last ${unit}`, `this ${unit}`, `next ${unit}`]])),
]);

export class RelativeTimeFormat {
  #usesWords;

  /**
   * @param {unknown} [locales]
   * @param {unknown} [options]
   */
  constructor(locales, options) {
    selectLocale(locales, "RelativeTimeFormat", AMERICAN_LOCALES);
    const reader = new OptionReader(options, "RelativeTimeFormat");
    reader.rejectOtherValues({ style: ["long"], numberingSystem: ["latn"] });
    this.#usesWords = reader.readChoice("numeric", ["always", "auto"]) === "auto";
  }

  /** @type {(value: unknown, unit: string) => string} */
  format(value, unit) {
    const number = Number(value);
    const singular = `${unit}`.replace(/s$/, "");
    const words = RELATIVE_WORDS.get(singular);
    if (!Number.isFinite(number)) throw new RangeError(`the value must be finite, not ${number}`);
    if (!words) throw new RangeError(`Invalid unit argument for format() '${unit}'`);
    const count = new NumberFormat().format(Math.abs(number));
    const duration = `${count} ${singular}${count === "1" ? "" : "s"}`;
    const isPast = number < 0 || Object.is(number, -0);
    return (this.#usesWords && words[number + 1]) || (isPast ? `${duration} ago` : `in ${duration}`);
  }
}
