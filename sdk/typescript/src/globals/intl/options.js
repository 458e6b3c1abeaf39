// Reads the locales and the options of a locale method. What is valid but not implemented fails by name.

import runtime from "tapgate:javascript/runtime";
import { throwUnsupported } from "../../node/unsupported.js";

export const DEFAULT_LOCALE = "en-US";
export const AMERICAN_LOCALES = ["en", "en-US"];

/** @typedef {{ type: string, value: string }} Part */

/**
 * @param {any} [locales]
 * @returns {string[]}
 */
export function getCanonicalLocales(locales) {
  if (locales === undefined) return [];
  const tags = Array.from(typeof locales === "string" ? [locales] : locales, (tag) => {
    const canonical = runtime.canonicalizeLocale(`${tag}`.toWellFormed());
    if (!canonical) throw new RangeError(`Invalid language tag: ${tag}`);
    return canonical;
  });
  return [...new Set(tags)];
}

/**
 * Returns the first of `locales`, which must be one of `supported` if that is given.
 * @type {(locales: unknown, className: string, supported?: string[]) => string}
 */
export function selectLocale(locales, className, supported) {
  const [locale = DEFAULT_LOCALE] = locales === "default" ? [] : getCanonicalLocales(locales);
  if (supported && !supported.includes(locale)) {
    throwUnsupported(`the locale ${locale} in Intl.${className}`, `use one of: ${supported.join(", ")}`);
  }
  return locale;
}

export class OptionReader {
  #options;
  #className;

  /**
   * @param {any} options
   * @param {string} className
   */
  constructor(options, className) {
    if (options === null) throw new TypeError(`the options of Intl.${className} must be an object, not null`);
    this.#options = options ?? {};
    this.#className = className;
  }

  /** @type {(name: string, values: string[]) => string | undefined} */
  readChoice(name, values) {
    const value = this.#options[name];
    if (value === undefined) return undefined;
    if (values.includes(`${value}`)) return `${value}`;
    throw new RangeError(`Value ${value} out of range for Intl.${this.#className} options property ${name}`);
  }

  /** @type {(name: string, min: number, max: number) => number | undefined} */
  readInteger(name, min, max) {
    if (this.#options[name] === undefined) return undefined;
    const value = Number(this.#options[name]);
    if (!(value >= min && value <= max)) throw new RangeError(`${name} value is out of range.`);
    return Math.floor(value);
  }

  /** @param {string} name */
  readBoolean(name) {
    return this.#options[name] === undefined ? undefined : Boolean(this.#options[name]);
  }

  /** @param {Record<string, unknown[]>} supportedValues The values, besides undefined, that each option may have. */
  rejectOtherValues(supportedValues) {
    for (const name in supportedValues) {
      const value = this.#options[name];
      if (value === undefined || supportedValues[name].includes(value)) continue;
      throwUnsupported(`\`${name}: ${JSON.stringify(value)}\` in Intl.${this.#className}`);
    }
  }
}

/** @param {Part[]} parts */
export const joinParts = (parts) => parts.map(({ value }) => value).join("");

/** @param {Record<string, unknown>} options */
export const omitUndefined = (options) =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
