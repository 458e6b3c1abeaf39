// `Intl`, and the locale methods of the language's classes, which in the engine itself ignore their arguments.

import { defineUnsupported, throwUnsupported } from "../../node/unsupported.js";
import { Collator } from "./collator.js";
import { DATE_LOCALES } from "./date-patterns.js";
import { DATE_METHOD_DEFAULTS, DateTimeFormat } from "./date-time-format.js";
import { ListFormat, PluralRules, RelativeTimeFormat } from "./english.js";
import { NUMBER_LOCALES, NumberFormat } from "./number-format.js";
import { AMERICAN_LOCALES, getCanonicalLocales, selectLocale } from "./options.js";

/** @typedef {(this: any, locales?: any, options?: any, extra?: any) => unknown} LocaleMethod */

/**
 * Returns the public form of a class, which can also be called without `new`.
 * @param {any} formatClass
 * @param {string[] | undefined} supportedLocales Undefined if every locale is supported.
 * @param {string} unsupportedMethods
 */
function exposeClass(formatClass, supportedLocales, unsupportedMethods = "") {
  const { name, prototype } = formatClass;
  Object.defineProperty(prototype, Symbol.toStringTag, { value: `Intl.${name}`, configurable: true });
  if (unsupportedMethods) defineUnsupported(prototype, `Intl.${name}`, unsupportedMethods);
  // Answering "not supported" for a locale that Node.js has would silently change a program's behaviour.
  formatClass.supportedLocalesOf = (/** @type {unknown} */ locales) =>
    getCanonicalLocales(locales).map((locale) => selectLocale(locale, name, supportedLocales));
  return new Proxy(formatClass, { apply: (target, _, [locales, options]) => new target(locales, options) });
}

export const Intl = defineUnsupported(
  {
    Collator: exposeClass(Collator, undefined),
    DateTimeFormat: exposeClass(DateTimeFormat, DATE_LOCALES, "formatRange formatRangeToParts"),
    ListFormat: exposeClass(ListFormat, AMERICAN_LOCALES, "formatToParts resolvedOptions"),
    NumberFormat: exposeClass(NumberFormat, NUMBER_LOCALES, "formatRange formatRangeToParts"),
    PluralRules: exposeClass(PluralRules, AMERICAN_LOCALES, "selectRange resolvedOptions"),
    RelativeTimeFormat: exposeClass(RelativeTimeFormat, AMERICAN_LOCALES, "formatToParts resolvedOptions"),
    getCanonicalLocales,
    [Symbol.toStringTag]: "Intl",
  },
  "Intl",
  "DisplayNames DurationFormat Locale Segmenter supportedValuesOf",
);

/**
 * Returns whether the language of `locales` distinguishes the dotted and the dotless i.
 * @type {(locales: unknown, methodName: string) => boolean}
 */
function hasDotlessI(locales, methodName) {
  const [language] = getCanonicalLocales(locales)[0]?.split("-") ?? [];
  if (language === "el" || language === "lt") throwUnsupported(`the locale ${language} in ${methodName}`);
  return language === "tr" || language === "az";
}

const compareByDefault = new Collator().compare;

/** @type {Record<string, LocaleMethod>} */
const STRING_METHODS = {
  localeCompare(other, locales, options) {
    const compare = locales === undefined && options === undefined
      ? compareByDefault
      : new Collator(locales, options).compare;
    return compare(String.prototype.concat.call(this), other);
  },
  toLocaleUpperCase(locales) {
    return (hasDotlessI(locales, "toLocaleUpperCase") ? `${this}`.replaceAll("i", "İ") : `${this}`).toUpperCase();
  },
  toLocaleLowerCase(locales) {
    if (!hasDotlessI(locales, "toLocaleLowerCase")) return `${this}`.toLowerCase();
    return `${this}`.replace(/İ|I\u0307/g, "i").replaceAll("I", "ı").toLowerCase();
  },
};

const NUMBER_METHODS = {
  /** @type {LocaleMethod} */
  toLocaleString(locales, options) {
    return new NumberFormat(locales, options).format(this.valueOf());
  },
};

const ARRAY_METHODS = {
  /** @type {LocaleMethod} */
  toLocaleString(locales, options) {
    return Array.from(this, (/** @type {any} */ item) => item?.toLocaleString(locales, options)).join(",");
  },
};

/** @type {Record<string, LocaleMethod>} */
const DATE_METHODS = {};
for (const [name, fieldDefaults] of Object.entries(DATE_METHOD_DEFAULTS)) {
  DATE_METHODS[name] = function (locales, options) {
    if (Number.isNaN(this.getTime())) return "Invalid Date";
    return new DateTimeFormat(locales, options, fieldDefaults).format(this.getTime());
  };
}

/** @type {[object, Record<string, LocaleMethod>][]} */
export const LOCALE_METHODS = [
  [String.prototype, STRING_METHODS],
  [Number.prototype, NUMBER_METHODS],
  [BigInt.prototype, NUMBER_METHODS],
  [Date.prototype, DATE_METHODS],
  [Array.prototype, ARRAY_METHODS],
  [Object.getPrototypeOf(Uint8Array.prototype), ARRAY_METHODS],
];
