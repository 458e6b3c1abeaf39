import { throwUnsupported } from "../../node/unsupported.js";
import { getMagnitude, parseDecimal, roundDecimal, splitDecimal } from "./decimal.js";
import { AMERICAN_LOCALES, joinParts, omitUndefined, OptionReader, selectLocale } from "./options.js";

/** @typedef {import("./decimal.js").Decimal} Decimal */
/** @typedef {import("./options.js").Part} Part */

/**
 * The group and decimal separators, and the text between a number and its percent or currency sign.
 * @type {Record<string, { group: string, decimal: string, percentGap?: string, currencyGap?: string }>}
 */
const LOCALE_SYMBOLS = {
  "en": { group: ",", decimal: "." },
  "en-US": { group: ",", decimal: "." },
  "en-GB": { group: ",", decimal: "." },
  "de": { group: ".", decimal: ",", percentGap: "\u00a0", currencyGap: "\u00a0" },
  "de-DE": { group: ".", decimal: ",", percentGap: "\u00a0", currencyGap: "\u00a0" },
  "fr": { group: "\u202f", decimal: ",", percentGap: "\u00a0", currencyGap: "\u00a0" },
  "fr-FR": { group: "\u202f", decimal: ",", percentGap: "\u00a0", currencyGap: "\u00a0" },
};
export const NUMBER_LOCALES = Object.keys(LOCALE_SYMBOLS);

/** @type {Record<string, string>} */
const AMERICAN_CURRENCY_SIGNS = {
  AUD: "A$",
  BRL: "R$",
  CAD: "CA$",
  CNY: "CN¥",
  EUR: "€",
  GBP: "£",
  INR: "₹",
  JPY: "¥",
  MXN: "MX$",
  USD: "$",
};
const COMPACT_SUFFIXES = ["", "K", "M", "B", "T"];
const DECIMAL_LITERAL = /^[+-]?(\d+\.?\d*|\.\d+)$/;

/** @type {(locale: string, currency: string) => string} */
function findCurrencySign(locale, currency) {
  const isKnown = AMERICAN_LOCALES.includes(locale) || currency === "EUR" || (currency === "GBP" && locale === "en-GB");
  const sign = isKnown ? AMERICAN_CURRENCY_SIGNS[currency] : undefined;
  return sign ?? throwUnsupported(`the currency ${currency} with the locale ${locale} in Intl.NumberFormat`);
}

/** @type {(reader: OptionReader, defaultMin: number, defaultMax: number) => Record<string, number | undefined>} */
function readDigitOptions(reader, defaultMin, defaultMax) {
  const minSignificant = reader.readInteger("minimumSignificantDigits", 1, 21);
  const maxSignificant = reader.readInteger("maximumSignificantDigits", minSignificant ?? 1, 21);
  if (minSignificant || maxSignificant) {
    return { minimumSignificantDigits: minSignificant ?? 1, maximumSignificantDigits: maxSignificant ?? 21 };
  }
  const min = reader.readInteger("minimumFractionDigits", 0, 100);
  const max = reader.readInteger("maximumFractionDigits", min ?? 0, 100) ?? Math.max(defaultMax, min ?? 0);
  return { minimumFractionDigits: min ?? Math.min(defaultMin, max), maximumFractionDigits: max };
}

export class NumberFormat {
  /** @type {Record<string, any>} */
  #options;
  #currencySign;
  /** Compact notation keeps at least two significant digits, unless the options set the precision. */
  #hasCompactRounding;

  /**
   * @param {unknown} [locales]
   * @param {any} [options]
   */
  constructor(locales, options) {
    const locale = selectLocale(locales, "NumberFormat", NUMBER_LOCALES);
    const reader = new OptionReader(options, "NumberFormat");
    const style = reader.readChoice("style", ["decimal", "percent", "currency", "unit"]) ?? "decimal";
    const notation = reader.readChoice("notation", ["standard", "compact", "scientific", "engineering"]) ?? "standard";
    reader.rejectOtherValues({
      style: ["decimal", "percent", "currency"],
      notation: style === "decimal" && AMERICAN_LOCALES.includes(locale) ? ["standard", "compact"] : ["standard"],
      compactDisplay: ["short"],
      currencyDisplay: ["symbol"],
      currencySign: ["standard"],
      numberingSystem: ["latn"],
      roundingIncrement: [1],
      roundingMode: ["halfExpand"],
      roundingPriority: ["auto"],
      trailingZeroDisplay: ["auto"],
      useGrouping: [true, false, "always", "auto", "min2"],
    });
    if (style === "currency" && options.currency === undefined) {
      throw new TypeError("Currency code is required with currency style.");
    }
    const currency = style === "currency" ? `${options.currency}`.toUpperCase() : undefined;
    if (currency !== undefined && !/^[A-Z]{3}$/.test(currency)) {
      throw new RangeError(`Invalid currency code : ${options.currency}`);
    }
    this.#currencySign = currency && findCurrencySign(locale, currency);
    const minDigits = currency && currency !== "JPY" ? 2 : 0;
    const isCompact = notation === "compact";
    const grouping = options?.useGrouping ?? (isCompact ? "min2" : "auto");
    this.#options = omitUndefined({
      locale,
      numberingSystem: "latn",
      style,
      currency,
      minimumIntegerDigits: reader.readInteger("minimumIntegerDigits", 1, 21) ?? 1,
      ...readDigitOptions(reader, minDigits, style === "decimal" && !isCompact ? 3 : minDigits),
      useGrouping: grouping === true ? "always" : grouping,
      notation,
      signDisplay: reader.readChoice("signDisplay", ["auto", "always", "exceptZero", "negative", "never"]) ?? "auto",
    });
    this.#hasCompactRounding = isCompact && !this.#options.maximumSignificantDigits &&
      (options.minimumFractionDigits ?? options.maximumFractionDigits) === undefined;
  }

  /** @returns {(value: unknown) => string} */
  get format() {
    return (value) => joinParts(this.formatToParts(value));
  }

  /** @param {unknown} value */
  formatToParts(value) {
    const isExact = typeof value === "bigint" || (typeof value === "string" && DECIMAL_LITERAL.test(value));
    const number = Number(value);
    const text = isExact ? `${value}`.replace(/^[+-]/, "") : `${Math.abs(number)}`;
    const digitParts = isExact || Number.isFinite(number)
      ? this.#formatDigits(parseDecimal(text))
      : [Number.isNaN(number) ? { type: "nan", value: "NaN" } : { type: "infinity", value: "∞" }];
    const isZero = !/[1-9∞]/.test(joinParts(digitParts));
    return [...this.#formatSign(number < 0 || Object.is(number, -0), isZero), ...this.#addUnit(digitParts)];
  }

  resolvedOptions() {
    return { ...this.#options };
  }

  /** @type {(isNegative: boolean, isZero: boolean) => Part[]} */
  #formatSign(isNegative, isZero) {
    const { signDisplay } = this.#options;
    if (signDisplay === "never" || (isZero && (signDisplay === "exceptZero" || signDisplay === "negative"))) return [];
    if (isNegative) return [{ type: "minusSign", value: "-" }];
    return signDisplay === "always" || signDisplay === "exceptZero" ? [{ type: "plusSign", value: "+" }] : [];
  }

  /** @param {Part[]} parts */
  #addUnit(parts) {
    const { percentGap, currencyGap } = LOCALE_SYMBOLS[this.#options.locale];
    const createGap = (/** @type {string | undefined} */ value) => value ? [{ type: "literal", value }] : [];
    if (this.#options.style === "percent") {
      return [...parts, ...createGap(percentGap), { type: "percentSign", value: "%" }];
    }
    if (!this.#currencySign) return parts;
    const sign = { type: "currency", value: this.#currencySign };
    return currencyGap ? [...parts, ...createGap(currencyGap), sign] : [sign, ...parts];
  }

  /** @type {(decimal: Decimal, shift: number) => Decimal} */
  #scaleAndRound({ digits, exponent }, shift) {
    const scaled = { digits, exponent: exponent + shift };
    const { maximumSignificantDigits, maximumFractionDigits } = this.#options;
    if (this.#hasCompactRounding) return roundDecimal(scaled, Math.min(getMagnitude(scaled) - 1, 0));
    if (!maximumSignificantDigits) return roundDecimal(scaled, -maximumFractionDigits);
    return roundDecimal(scaled, getMagnitude(scaled) + 1 - maximumSignificantDigits);
  }

  /** @param {Decimal} decimal */
  #formatDigits(decimal) {
    const options = this.#options;
    let rounded = this.#scaleAndRound(decimal, options.style === "percent" ? 2 : 0);
    let suffixIndex = 0;
    while (options.notation === "compact" && getMagnitude(rounded) >= 3 && suffixIndex < COMPACT_SUFFIXES.length - 1) {
      rounded = this.#scaleAndRound(decimal, -3 * ++suffixIndex);
    }
    const { integer, fraction } = splitDecimal(rounded);
    const minFractionLength = options.minimumFractionDigits ??
      options.minimumSignificantDigits - 1 - getMagnitude(rounded);
    const paddedFraction = fraction.padEnd(minFractionLength, "0");
    const paddedInteger = integer.padStart(options.minimumIntegerDigits, "0");
    const isGrouped = options.useGrouping === "min2" ? paddedInteger.length > 4 : options.useGrouping;
    const symbols = LOCALE_SYMBOLS[options.locale];
    const groups = isGrouped ? paddedInteger.split(/(?=(?:\d{3})+$)/) : [paddedInteger];
    const parts = groups.flatMap((value) => [{ type: "group", value: symbols.group }, { type: "integer", value }])
      .slice(1);
    if (paddedFraction) {
      parts.push({ type: "decimal", value: symbols.decimal }, { type: "fraction", value: paddedFraction });
    }
    if (suffixIndex > 0) parts.push({ type: "compact", value: COMPACT_SUFFIXES[suffixIndex] });
    return parts;
  }
}
