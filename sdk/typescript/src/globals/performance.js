// `performance`, with marks and measures, on the case's clock.

import runtime from "tapgate:javascript/runtime";
import { DOMException } from "./dom-exception.js";

/** @typedef {{ name: string, entryType: string, startTime: number, duration: number, detail: unknown }} Entry */

/** Fake timers replace `Date`. */
const getWallClockTime = Date.now;

/** @type {Entry[]} */
let entries = [];
/** @type {number | undefined} */
let timeOrigin;

/** @param {Entry} entry */
function addEntry(entry) {
  entries.push(entry);
  return entry;
}

/** @type {(type?: string, name?: string) => (entry: Entry) => boolean} */
const createEntryMatcher = (type, name) => (entry) =>
  (type === undefined || entry.entryType === type) && (name === undefined || entry.name === name);

/** @type {(type?: string, name?: string) => Entry[]} */
const findEntries = (type, name) =>
  entries.filter(createEntryMatcher(type, name)).sort((left, right) => left.startTime - right.startTime);

/** @type {(type: string, name?: string) => void} */
function clearEntries(type, name) {
  entries = entries.filter((entry) => !createEntryMatcher(type, name)(entry));
}

/** @param {string | number | undefined} mark */
function resolveTime(mark) {
  if (typeof mark !== "string") return mark;
  const entry = entries.findLast(createEntryMatcher("mark", mark));
  if (!entry) throw new DOMException(`The "${mark}" performance mark has not been set`, "SyntaxError");
  return entry.startTime;
}

export const performance = {
  now: () => runtime.now(),

  get timeOrigin() {
    return timeOrigin ??= getWallClockTime() - runtime.now();
  },

  /** @type {(name: string, options?: { startTime?: number, detail?: unknown }) => Entry} */
  mark: (name, { startTime = runtime.now(), detail = null } = {}) =>
    addEntry({ name: `${name}`, entryType: "mark", startTime, duration: 0, detail }),

  /** @type {(name: string, startOrOptions?: any, endMark?: string) => Entry} */
  measure(name, startOrOptions, endMark) {
    const options = typeof startOrOptions === "object" ? startOrOptions : { start: startOrOptions };
    const { duration, detail = null } = options ?? {};
    const start = resolveTime(options?.start);
    const end = resolveTime(endMark ?? options?.end) ??
      (start !== undefined && duration !== undefined ? start + duration : runtime.now());
    const startTime = start ?? (duration === undefined ? 0 : end - duration);
    return addEntry({ name: `${name}`, entryType: "measure", startTime, duration: end - startTime, detail });
  },

  getEntries: () => findEntries(),
  getEntriesByType: (/** @type {string} */ type) => findEntries(type),
  /** @type {(name: string, type?: string) => Entry[]} */
  getEntriesByName: (name, type) => findEntries(type, name),
  clearMarks: (/** @type {string | undefined} */ name) => clearEntries("mark", name),
  clearMeasures: (/** @type {string | undefined} */ name) => clearEntries("measure", name),
};
