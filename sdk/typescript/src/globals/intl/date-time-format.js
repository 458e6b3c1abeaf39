import { throwUnsupported } from "../../node/unsupported.js";
import { DATE_FIELDS, DATE_LOCALES, findDatePattern, isNumericWidth, TIME_FIELDS } from "./date-patterns.js";
import { AMERICAN_LOCALES, joinParts, omitUndefined, OptionReader, selectLocale } from "./options.js";

/** @typedef {import("./date-patterns.js").Fields} Fields */

/** Fake timers replace `Date`. */
const NativeDate = Date;

const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const MONTHS = "January February March April May June July August September October November December".split(" ");
export const UTC_NAMES = ["UTC", "utc", "Etc/UTC"];
const NUMERIC_WIDTHS = ["numeric", "2-digit"];
const TEXT_WIDTHS = ["long", "short", "narrow"];

/** @type {Record<string, Fields>} */
const DATE_STYLES = {
  full: { weekday: "long", year: "numeric", month: "long", day: "numeric" },
  long: { year: "numeric", month: "long", day: "numeric" },
  medium: { year: "numeric", month: "short", day: "numeric" },
  short: { year: "2-digit", month: "numeric", day: "numeric" },
};

/** @type {Record<string, Fields>} */
const TIME_STYLES = {
  full: { hour: "numeric", minute: "2-digit", second: "2-digit", timeZoneName: "long" },
  long: { hour: "numeric", minute: "2-digit", second: "2-digit", timeZoneName: "short" },
  medium: { hour: "numeric", minute: "2-digit", second: "2-digit" },
  short: { hour: "numeric", minute: "2-digit" },
};

/**
 * `defaults` are shown unless one of `required` is among the options.
 * @typedef {{ required: string[], defaults: string[] }} FieldDefaults
 */
const DEFAULT_DATE_FIELDS = ["year", "month", "day"];
const ALL_FIELDS = [...DATE_FIELDS, ...TIME_FIELDS, "fractionalSecond"];

/** @type {Record<string, FieldDefaults>} */
export const DATE_METHOD_DEFAULTS = {
  toLocaleString: { required: ALL_FIELDS, defaults: [...DEFAULT_DATE_FIELDS, ...TIME_FIELDS] },
  toLocaleDateString: { required: DATE_FIELDS, defaults: DEFAULT_DATE_FIELDS },
  toLocaleTimeString: { required: [...TIME_FIELDS, "fractionalSecond"], defaults: TIME_FIELDS },
};

/** @type {(reader: OptionReader, fieldDefaults: FieldDefaults) => Fields} */
function readFields(reader, { required, defaults }) {
  /** @type {Fields} */
  const fields = {
    weekday: reader.readChoice("weekday", TEXT_WIDTHS),
    year: reader.readChoice("year", NUMERIC_WIDTHS),
    month: reader.readChoice("month", [...NUMERIC_WIDTHS, ...TEXT_WIDTHS]),
    day: reader.readChoice("day", NUMERIC_WIDTHS),
    hour: reader.readChoice("hour", NUMERIC_WIDTHS),
    minute: reader.readChoice("minute", NUMERIC_WIDTHS),
    second: reader.readChoice("second", NUMERIC_WIDTHS),
    fractionalSecond: reader.readInteger("fractionalSecondDigits", 1, 3)?.toString(),
    timeZoneName: reader.readChoice("timeZoneName", ["long", "short"]),
  };
  const dateStyle = reader.readChoice("dateStyle", Object.keys(DATE_STYLES));
  const timeStyle = reader.readChoice("timeStyle", Object.keys(TIME_STYLES));
  if (dateStyle || timeStyle) {
    if (Object.values(fields).some(Boolean)) {
      throw new TypeError("dateStyle and timeStyle cannot be combined with fields");
    }
    if (dateStyle && !required.includes("day")) throw new TypeError("Invalid option : dateStyle");
    if (timeStyle && !required.includes("hour")) throw new TypeError("Invalid option : timeStyle");
    return { ...DATE_STYLES[dateStyle ?? ""], ...TIME_STYLES[timeStyle ?? ""] };
  }
  if (!required.some((name) => fields[name])) { for (const name of defaults) fields[name] = "numeric"; }
  return fields;
}

/** @type {(number: number, width?: string) => string} */
const formatNumber = (number, width) => width === "2-digit" ? `${number % 100}`.padStart(2, "0") : `${number}`;

/** @type {(name: string, width?: string) => string} */
const formatName = (name, width) => width === "long" ? name : name.slice(0, width === "short" ? 3 : 1);

/** @type {Record<string, (date: Date, width: string | undefined, hasDayPeriod: boolean) => string>} */
const FIELD_FORMATTERS = {
  weekday: (date, width) => formatName(WEEKDAYS[date.getUTCDay()], width),
  // The year before 1 AD is 1 BC.
  year: (date, width) => formatNumber(Math.max(date.getUTCFullYear(), 1 - date.getUTCFullYear()), width),
  month: (date, width) =>
    isNumericWidth(width) ? formatNumber(date.getUTCMonth() + 1, width) : formatName(MONTHS[date.getUTCMonth()], width),
  day: (date, width) => formatNumber(date.getUTCDate(), width),
  hour: (date, width, hasDayPeriod) =>
    formatNumber(hasDayPeriod ? date.getUTCHours() % 12 || 12 : date.getUTCHours(), width),
  minute: (date, width) => formatNumber(date.getUTCMinutes(), width),
  second: (date, width) => formatNumber(date.getUTCSeconds(), width),
  fractionalSecond: (date, width) => `${date.getUTCMilliseconds()}`.padStart(3, "0").slice(0, Number(width)),
  dayPeriod: (date) => date.getUTCHours() < 12 ? "AM" : "PM",
  timeZoneName: (_, width) => width === "long" ? "Coordinated Universal Time" : "UTC",
};

export class DateTimeFormat {
  #locale;
  #hasDayPeriod;
  #pattern;
  #widths;

  /**
   * @param {unknown} [locales]
   * @param {any} [options]
   * @param {FieldDefaults} fieldDefaults
   */
  constructor(locales, options, fieldDefaults = { required: ALL_FIELDS, defaults: DEFAULT_DATE_FIELDS }) {
    const locale = this.#locale = selectLocale(locales, "DateTimeFormat", DATE_LOCALES);
    const reader = new OptionReader(options, "DateTimeFormat");
    reader.rejectOtherValues({
      calendar: ["gregory"],
      dayPeriod: [],
      era: [],
      hourCycle: ["h12", "h23"],
      numberingSystem: ["latn"],
      timeZone: UTC_NAMES,
      timeZoneName: ["long", "short"],
    });
    const defaultZone = options?.timeZone ?? Reflect.get(globalThis, "process").env.TZ;
    if (defaultZone && !UTC_NAMES.includes(defaultZone)) throwUnsupported(`the time zone TZ=${defaultZone}`);
    const hourCycle = reader.readChoice("hourCycle", ["h12", "h23"]);
    this.#hasDayPeriod = reader.readBoolean("hour12") ??
      (hourCycle ? hourCycle === "h12" : AMERICAN_LOCALES.includes(locale));
    const { pattern, widths } = findDatePattern(locale, readFields(reader, fieldDefaults), this.#hasDayPeriod) ??
      throwUnsupported(`the options ${JSON.stringify(options ?? {})} with the locale ${locale} in Intl.DateTimeFormat`);
    this.#pattern = pattern;
    this.#widths = widths;
  }

  /** @returns {(time?: unknown) => string} */
  get format() {
    return (time) => joinParts(this.formatToParts(time));
  }

  /** @param {unknown} time */
  formatToParts(time = Date.now()) {
    const date = new NativeDate(Number(time));
    if (Number.isNaN(date.getTime())) throw new RangeError("Invalid time value");
    return Array.from(
      this.#pattern.matchAll(/\{(\w+)\}|[^{]+/g),
      ([literal, type]) =>
        type
          ? { type, value: FIELD_FORMATTERS[type](date, this.#widths[type], this.#hasDayPeriod) }
          : { type: "literal", value: literal },
    );
  }

  resolvedOptions() {
    const { fractionalSecond, ...widths } = this.#widths;
    return omitUndefined({
      locale: this.#locale,
      calendar: "gregory",
      numberingSystem: "latn",
      timeZone: "UTC",
      ...widths.hour && { hourCycle: this.#hasDayPeriod ? "h12" : "h23", hour12: this.#hasDayPeriod },
      ...widths,
      fractionalSecondDigits: fractionalSecond && Number(fractionalSecond),
    });
  }
}
