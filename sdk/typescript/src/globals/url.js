// URLs are parsed by the host, with the parser that also authorises them.

import runtime from "tapgate:javascript/runtime";
import { getEntries } from "../conversions.js";
import { isTestFile } from "../runtime/mode.js";
import { createCodedError, defineInterface, definePairIterators, toWellFormedString } from "./webidl.js";

/** The parts of a URL, in the order in which the host returns them. */
const PARTS = "href origin protocol username password host hostname port pathname search hash".split(" ");
const SEARCH_INDEX = PARTS.indexOf("search");

/** @param {unknown} input */
function createInvalidUrlError(input) {
  const message = isTestFile() ? "Invalid URL" : `Invalid URL: ${input}`;
  return Object.assign(createCodedError(TypeError, "ERR_INVALID_URL", message), { input: `${input}` });
}

/** @type {(input: unknown, base?: unknown) => string[] | null} */
const parseUrl = (input, base) =>
  runtime.parseUrl(toWellFormedString(input), base === undefined ? null : toWellFormedString(base));

/** @type {(params: URLSearchParams, query: string, onChange: (query: string) => void) => void} */
let attachParams;

export class URL {
  #parts;
  /** @type {URLSearchParams | undefined} */
  #params;

  static {
    PARTS.forEach((part, index) =>
      Object.defineProperty(this.prototype, part, {
        configurable: true,
        /** @this {URL} */
        get() {
          return this.#parts[index];
        },
        /** @this {URL} */
        set(value) {
          this.#setPart(part, value);
          this.#syncParams();
        },
      })
    );
  }

  /**
   * @param {unknown} input
   * @param {unknown} [base]
   */
  constructor(input, base) {
    const parts = parseUrl(input, base);
    if (!parts) throw createInvalidUrlError(input);
    this.#parts = parts;
  }

  /** @type {(input: unknown, base?: unknown) => boolean} */
  static canParse(input, base) {
    return Boolean(parseUrl(input, base));
  }

  /** @type {(input: unknown, base?: unknown) => URL | null} */
  static parse(input, base) {
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }

  get searchParams() {
    if (!this.#params) {
      this.#params = new URLSearchParams();
      this.#syncParams();
    }
    return this.#params;
  }

  toString() {
    return this.#parts[0];
  }

  toJSON() {
    return this.toString();
  }

  /** @type {(part: string, value: unknown) => void} */
  #setPart(part, value) {
    const parts = runtime.editUrl(this.toString(), part, toWellFormedString(value));
    if (!parts) throw createInvalidUrlError(value);
    this.#parts = parts;
  }

  #syncParams() {
    if (this.#params) attachParams(this.#params, this.#parts[SEARCH_INDEX], (query) => this.#setPart("search", query));
  }
}

export class URLSearchParams {
  /** @type {[string, string][]} */
  #pairs;
  /** @type {((query: string) => void) | undefined} */
  #onChange;

  static {
    attachParams = (params, query, onChange) => {
      params.#pairs = parseQuery(query);
      params.#onChange = onChange;
    };
    definePairIterators(this, (params) => params.#pairs);
  }

  /** @param {unknown} [init] */
  constructor(init = "") {
    this.#pairs = typeof init === "object"
      ? getEntries(init, "the parameters").map(([name, value]) => [toWellFormedString(name), toWellFormedString(value)])
      : parseQuery(toWellFormedString(init));
  }

  get size() {
    return this.#pairs.length;
  }

  /** @param {unknown} name */
  get(name) {
    return this.getAll(name)[0] ?? null;
  }

  /** @param {unknown} name */
  getAll(name) {
    return this.#pairs.filter(createPairMatcher(name)).map(([, value]) => value);
  }

  /** @type {(name: unknown, value?: unknown) => boolean} */
  has(name, value) {
    return this.#pairs.some(createPairMatcher(name, value));
  }

  /** @type {(name: unknown, value: unknown) => void} */
  append(name, value) {
    this.#pairs.push([toWellFormedString(name), toWellFormedString(value)]);
    this.#onChange?.(this.toString());
  }

  /** @type {(name: unknown, value: unknown) => void} */
  set(name, value) {
    const firstIndex = this.#pairs.findIndex(createPairMatcher(name));
    const otherPairs = this.#pairs.filter((pair) => !createPairMatcher(name)(pair));
    this.#replacePairs(
      otherPairs.toSpliced(firstIndex < 0 ? otherPairs.length : firstIndex, 0, [
        toWellFormedString(name),
        toWellFormedString(value),
      ]),
    );
  }

  /** @type {(name: unknown, value?: unknown) => void} */
  delete(name, value) {
    this.#replacePairs(this.#pairs.filter((pair) => !createPairMatcher(name, value)(pair)));
  }

  sort() {
    this.#replacePairs(this.#pairs.toSorted(compareByName));
  }

  /** @returns {string} */
  toString() {
    return runtime.writeQuery(this.#pairs);
  }

  /** @param {[string, string][]} pairs */
  #replacePairs(pairs) {
    this.#pairs = pairs;
    this.#onChange?.(this.toString());
  }
}

/** @type {(left: string[], right: string[]) => number} */
export const compareByName = ([left], [right]) => Number(left > right) - Number(left < right);

/** @type {(query: string) => [string, string][]} */
const parseQuery = (query) => runtime.parseQuery(query.replace(/^\?/, ""));

/** @type {(name: unknown, value?: unknown) => (pair: string[]) => boolean} */
const createPairMatcher = (name, value) => (pair) =>
  pair[0] === toWellFormedString(name) && (value === undefined || pair[1] === toWellFormedString(value));

defineInterface(URL, [...PARTS, "searchParams"]);
defineInterface(URLSearchParams, (params) => Object.fromEntries(/** @type {any} */ (params)));
