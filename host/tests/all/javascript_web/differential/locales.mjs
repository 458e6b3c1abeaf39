import { captureResults } from "./harness.mjs";

const NUMBERS = [0, -0, 1, -1.5, 0.0004, -0.0004, 1.005, 2.5, 999.9996, 1234.5678, 99_950, 999_999, -1_234_567.891, 1.5e15, 1e21, 1e-7, NaN, -Infinity, 2n ** 64n];
const NUMBER_OPTIONS = [
  undefined,
  { maximumFractionDigits: 0 },
  { minimumFractionDigits: 2, maximumFractionDigits: 2 },
  { minimumFractionDigits: 5 },
  { maximumSignificantDigits: 3 },
  { minimumSignificantDigits: 3 },
  { minimumIntegerDigits: 5, useGrouping: false },
  { useGrouping: "min2" },
  { style: "percent", minimumFractionDigits: 1 },
  { style: "currency", currency: "EUR" },
  ...["always", "exceptZero", "negative", "never"].map((signDisplay) => ({ signDisplay })),
];
const AMERICAN_NUMBER_OPTIONS = [
  ..."AUD BRL CAD CNY GBP INR JPY MXN usd".split(" ").map((currency) => ({ style: "currency", currency })),
  { style: "currency", currency: "USD", maximumFractionDigits: 0 },
  { notation: "compact" },
  { notation: "compact", maximumFractionDigits: 1 },
  { notation: "compact", maximumSignificantDigits: 3 },
];

const DATES = ["2024-03-05T00:04:09.087Z", "1999-12-31T12:00:00Z", "2001-05-20T23:59:59.999Z"].map((text) => new Date(text));
const STYLES = ["full", "long", "medium", "short"];

/** Returns every combination of one object from each list. */
const combine = (...lists) => lists.reduce((all, list) => all.flatMap((left) => list.map((right) => ({ ...left, ...right }))), [{}]);
const vary = (name, ...values) => values.map((value) => ({ [name]: value }));

const MONTH_WIDTHS = vary("month", "numeric", "2-digit", "short", "long", "narrow");
const FULL_DATES = combine(vary("weekday", undefined, "short", "long"), vary("year", undefined, "numeric", "2-digit"), MONTH_WIDTHS, vary("day", "numeric", "2-digit"));
const TIMES = combine(
  vary("hour", "numeric", "2-digit"),
  [{}, { minute: "numeric" }, { minute: "2-digit", timeZoneName: "short" }, { minute: "2-digit", second: "numeric" }, { minute: "numeric", second: "2-digit", fractionalSecondDigits: 2, timeZoneName: "long" }],
  [{}, { hour12: false }, { hour12: true }, { hourCycle: "h23" }],
);
const DATE_OPTIONS = [
  ...FULL_DATES,
  ...TIMES,
  ...combine(vary("year", undefined, "numeric", "2-digit"), MONTH_WIDTHS),
  ...vary("weekday", "long", "short", "narrow"),
  ...vary("year", "numeric", "2-digit"),
  ...vary("day", "numeric", "2-digit"),
  ...combine(FULL_DATES.filter((_, index) => index % 3 === 0), TIMES.filter((_, index) => index % 7 === 0)),
  ...combine(vary("dateStyle", undefined, ...STYLES), vary("timeStyle", undefined, ...STYLES), vary("hour12", undefined, false)),
];

const WORDS = ["b", "A", "a", "B", "ä", "z", "Å", "é", "e", "E", "ß", "ss", "item10", "item2", "Item1", "_x", "-x", "a b", "ab", "a-c", "", "1", "ñ", "ch", "я", "中", "あ", "😀"];
const COLLATIONS = [[], ["sv"], ["de"], ["cs"], ["es"], ["de-u-co-phonebk"], ["en-u-kn"], ["en", { numeric: true }], ["en", { caseFirst: "upper" }], ["en", { ignorePunctuation: true }], ...["base", "accent", "case"].map((sensitivity) => [undefined, { sensitivity }])];

const createCases = (inputs, evaluate) => Object.fromEntries(inputs.map((input) => [JSON.stringify(input), () => evaluate(input)]));

const formatNumbers = ([locale, options]) => NUMBERS.map((number) => number.toLocaleString(locale, options));
const formatDates = ([locale, options]) =>
  DATES.flatMap((date) => [date.toLocaleString(locale, options), date.toLocaleDateString(locale, options)]);

export const cases = {
  ...createCases([undefined, "en-GB", "de-DE", "fr"].flatMap((locale) => NUMBER_OPTIONS.map((options) => [locale, options, "number"])), formatNumbers),
  ...createCases(AMERICAN_NUMBER_OPTIONS.map((options) => ["en-us", options]), formatNumbers),
  ...createCases(DATE_OPTIONS, (options) => DATES.map(new Intl.DateTimeFormat("en-US", options).format)),
  ...createCases([[], [["en"], { timeZone: "UTC", hour12: false }], ["en-GB"], ["de-DE"], ["fr-FR"], ["sv-SE"]].map((it) => [it[0], it[1], "date"]), formatDates),
  ...createCases(COLLATIONS.map((args) => ({ args })), ({ args }) => WORDS.toSorted((left, right) => left.localeCompare(right, ...args))),
  "default formats": () => [DATES[0].toLocaleTimeString(), DATES[0].toLocaleTimeString("de-DE"), DATES[0].toLocaleDateString("en-CA"), DATES[0].toLocaleTimeString([], { hour: "2-digit", minute: "2-digit" }), new Date(NaN).toLocaleString(), [1234, null, DATES[0]].toLocaleString("de-DE")],
  "parts": () => [Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" }).formatToParts(DATES[0]), new Intl.NumberFormat("en", { style: "currency", currency: "USD" }).formatToParts(-1234.5)],
  "resolved options": () => [Intl.DateTimeFormat().resolvedOptions(), new Intl.Collator().resolvedOptions(), Intl.getCanonicalLocales(["EN-us", "en-US"])],
  "letter case": () => [undefined, "tr", "de"].flatMap((locale) => ["Iıİiß".toLocaleUpperCase(locale), "IıİiΣ".toLocaleLowerCase(locale)]),
  "plural categories": () => ["cardinal", "ordinal"].map((type) => [0, 1, 1.5, 2, 3, 11, 12, 21, 113, -1].map((number) => new Intl.PluralRules("en", { type }).select(number))),
  "lists": () => ["conjunction", "disjunction"].map((type) => [[], ["a"], ["a", "b"], ["a", "b", "c"]].map((list) => new Intl.ListFormat("en", { type }).format(list))),
  "relative times": () => ["always", "auto"].map((numeric) => ["second", "hours", "day", "quarter"].map((unit) => [-1, 0, 1, 1.5, -2000].map((value) => new Intl.RelativeTimeFormat("en", { numeric }).format(value, unit)))),
  "invalid arguments": () =>
    captureResults(
      () => "a".localeCompare("b", "en_US"),
      () => (1).toLocaleString("en", { style: "currency" }),
      () => (1).toLocaleString("en", { minimumFractionDigits: 3, maximumFractionDigits: 2 }),
      () => DATES[0].toLocaleString("en", { month: "wide" }),
      () => DATES[0].toLocaleDateString("en", { timeStyle: "short" }),
      () => new Intl.DateTimeFormat().format(NaN),
    ),
};
