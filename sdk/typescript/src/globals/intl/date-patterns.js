// Selects the pattern for a set of date and time fields. In a pattern, `{name}` stands for the field of that name.

import { AMERICAN_LOCALES } from "./options.js";

/** @typedef {Record<string, string | undefined>} Fields The width of each field that is shown. */

/**
 * The locales for which only the default formats are known. `padded` lists the date fields with two digits.
 * @type {Record<string, { date: string, padded: string[], separator: string } | undefined>}
 */
const NUMERIC_FORMATS = {
  "en-GB": { date: "{day}/{month}/{year}", padded: ["day", "month"], separator: ", " },
  "en-CA": { date: "{year}-{month}-{day}", padded: ["day", "month"], separator: "" },
  "de-DE": { date: "{day}.{month}.{year}", padded: [], separator: ", " },
  "fr-FR": { date: "{day}/{month}/{year}", padded: ["day", "month"], separator: " " },
  "sv-SE": { date: "{year}-{month}-{day}", padded: ["day", "month"], separator: " " },
};
export const DATE_LOCALES = [...AMERICAN_LOCALES, ...Object.keys(NUMERIC_FORMATS)];

export const DATE_FIELDS = ["weekday", "year", "month", "day"];
export const TIME_FIELDS = ["hour", "minute", "second"];

/** @type {Record<string, string | undefined>} */
const NUMERIC_MONTH_PATTERNS = {
  "": "",
  "weekday": "{weekday}",
  "year": "{year}",
  "month": "{month}",
  "day": "{day}",
  "month day": "{month}/{day}",
  "year month": "{month}/{year}",
  "year month day": "{month}/{day}/{year}",
  "weekday month day": "{weekday}, {month}/{day}",
  "weekday year month day": "{weekday}, {month}/{day}/{year}",
};

/** @type {Record<string, string | undefined>} */
const NAMED_MONTH_PATTERNS = {
  "month": "{month}",
  "month day": "{month} {day}",
  "year month": "{month} {year}",
  "year month day": "{month} {day}, {year}",
  "weekday month day": "{weekday}, {month} {day}",
  "weekday year month day": "{weekday}, {month} {day}, {year}",
};

/** @type {Record<string, string | undefined>} */
const TIME_PATTERNS = {
  "": "",
  "hour": "{hour}",
  "hour minute": "{hour}:{minute}",
  "hour minute second": "{hour}:{minute}:{second}",
};

/** @param {string | undefined} width */
export const isNumericWidth = (width) => width === undefined || width === "numeric" || width === "2-digit";

/** @type {(fields: Fields, names: string[]) => string} */
const joinFieldNames = (fields, names) => names.filter((name) => fields[name]).join(" ");

/** @type {(fields: Fields, hasDayPeriod: boolean) => string | undefined} */
function findAmericanPattern(fields, hasDayPeriod) {
  const dateNames = joinFieldNames(fields, DATE_FIELDS);
  const date = (isNumericWidth(fields.month) ? NUMERIC_MONTH_PATTERNS : NAMED_MONTH_PATTERNS)[dateNames];
  let time = TIME_PATTERNS[joinFieldNames(fields, TIME_FIELDS)];
  if (date === undefined || time === undefined || (fields.fractionalSecond && !fields.second)) return undefined;
  if (fields.timeZoneName && !fields.minute) return undefined;
  if (!time) return date;
  if (fields.fractionalSecond) time += ".{fractionalSecond}";
  if (hasDayPeriod) time += " {dayPeriod}";
  if (fields.timeZoneName) time += " {timeZoneName}";
  if (!date) return time;
  if (!fields.month || !fields.day) return undefined;
  return `${date}${fields.month === "long" ? " at " : ", "}${time}`;
}

/**
 * Returns the pattern and the effective widths, or undefined if they are not known for this combination.
 * @param {string} locale
 * @param {Fields} fields
 * @param {boolean} hasDayPeriod
 * @returns {{ pattern: string, widths: Fields } | undefined}
 */
export function findDatePattern(locale, fields, hasDayPeriod) {
  const widths = { ...fields };
  for (const name of hasDayPeriod ? ["minute", "second"] : TIME_FIELDS) widths[name] &&= "2-digit";
  const format = NUMERIC_FORMATS[locale];
  if (!format) {
    const pattern = findAmericanPattern(fields, hasDayPeriod);
    return pattern === undefined ? undefined : { pattern, widths };
  }
  const hasDate = joinFieldNames(fields, DATE_FIELDS) === "year month day";
  const hasTime = joinFieldNames(fields, TIME_FIELDS) === "hour minute second" && !hasDayPeriod &&
    format.separator !== "";
  const fieldWidths = Object.values(fields).filter(Boolean);
  const isDefault = fieldWidths.every((width) => width === "numeric") &&
    fieldWidths.length === 3 * (Number(hasDate) + Number(hasTime));
  if (!isDefault) return undefined;
  for (const name of format.padded) widths[name] &&= "2-digit";
  const patterns = [hasDate && format.date, hasTime && TIME_PATTERNS["hour minute second"]];
  return { pattern: patterns.filter(Boolean).join(format.separator), widths };
}
