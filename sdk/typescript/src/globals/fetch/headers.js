import { compareByName } from "../url.js";
import { defineInterface, definePairIterators, requireArguments } from "../webidl.js";

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const SURROUNDING_WHITESPACE = /^[\t\n\r ]+|[\t\n\r ]+$/g;
// deno-lint-ignore no-control-regex
const INVALID_VALUE_CHARACTER = /[\x00\n\r\u0100-\uffff]/;

/** @param {string} text */
export const isToken = (text) => TOKEN.test(text);

/** @type {(method: string, name: unknown) => string} */
function normalizeName(method, name) {
  const text = `${name}`;
  if (!isToken(text)) throw new TypeError(`Headers.${method}: "${text}" is an invalid header name.`);
  return text.toLowerCase();
}

/** @type {(method: string, value: unknown) => string} */
function normalizeValue(method, value) {
  const text = `${value}`.replace(SURROUNDING_WHITESPACE, "");
  if (INVALID_VALUE_CHARACTER.test(text)) {
    throw new TypeError(`Headers.${method}: "${text}" is an invalid header value.`);
  }
  return text;
}

/**
 * Creates the immutable headers of a response from pairs whose names are in lower case.
 * @type {(pairs: [string, string][]) => Headers}
 */
export let createImmutableHeaders;

/**
 * Copies `headers`, including whether they are immutable.
 * @type {(headers: Headers) => Headers}
 */
export let cloneHeaders;

/**
 * Returns the sorted pairs, which the caller must not change.
 * @type {(headers: Headers) => [string, string][]}
 */
export let listHeaderPairs;

export class Headers {
  /** @type {Map<string, string[]>} */
  #values = new Map();
  /** @type {[string, string][] | undefined} */
  #sortedPairs;
  #isImmutable = false;

  static {
    createImmutableHeaders = (pairs) => {
      const headers = new Headers();
      for (const [name, value] of pairs) headers.#appendValue(name, value);
      headers.#isImmutable = true;
      return headers;
    };
    cloneHeaders = (headers) =>
      headers.#isImmutable ? createImmutableHeaders(headers.#listPairs()) : new Headers(headers);
    listHeaderPairs = (headers) => headers.#listPairs();
    definePairIterators(this, listHeaderPairs);
  }

  /** @param {any} [init] */
  constructor(init = undefined) {
    if (init === undefined) return;
    if (Object(init) !== init) {
      throw new TypeError(`Headers constructor: ${init} is neither an object nor a list of pairs.`);
    }
    for (const entry of Symbol.iterator in init ? init : Object.entries(init)) {
      const pair = typeof entry === "object" ? [...entry] : [];
      if (pair.length !== 2) {
        throw new TypeError(`Headers constructor: expected name/value pair to be length 2, found ${pair.length}.`);
      }
      this.#appendValue(normalizeName("append", pair[0]), normalizeValue("append", pair[1]));
    }
  }

  #beginChange() {
    if (this.#isImmutable) throw new TypeError("immutable");
    this.#sortedPairs = undefined;
  }

  /** @type {(name: string, value: string) => void} */
  #appendValue(name, value) {
    this.#beginChange();
    const values = this.#values.get(name);
    if (values) values.push(value);
    else this.#values.set(name, [value]);
  }

  /** @returns {[string, string][]} */
  #listPairs() {
    return this.#sortedPairs ??= [...this.#values].flatMap(([name, values]) =>
      (name === "set-cookie" ? values : [joinValues(name, values)]).map((
        value,
      ) => /** @type {[string, string]} */ ([name, value]))
    ).sort(compareByName);
  }

  /** @type {(name: unknown, value: unknown) => void} */
  append(name, value) {
    requireArguments("Headers.append", arguments.length, 2);
    this.#appendValue(normalizeName("append", name), normalizeValue("append", value));
  }

  /** @type {(name: unknown, value: unknown) => void} */
  set(name, value) {
    requireArguments("Headers.set", arguments.length, 2);
    this.#beginChange();
    this.#values.set(normalizeName("set", name), [normalizeValue("set", value)]);
  }

  /** @param {unknown} name */
  delete(name) {
    requireArguments("Headers.delete", arguments.length, 1);
    this.#beginChange();
    this.#values.delete(normalizeName("delete", name));
  }

  /** @param {unknown} name */
  get(name) {
    requireArguments("Headers.get", arguments.length, 1);
    const key = normalizeName("get", name);
    const values = this.#values.get(key);
    return values ? joinValues(key, values) : null;
  }

  /** @param {unknown} name */
  has(name) {
    requireArguments("Headers.has", arguments.length, 1);
    return this.#values.has(normalizeName("has", name));
  }

  getSetCookie() {
    return [...this.#values.get("set-cookie") ?? []];
  }
}

/** @type {(name: string, values: string[]) => string} */
export const joinValues = (name, values) => values.join(name === "cookie" ? "; " : ", ");

defineInterface(
  Headers,
  (headers) => Object.fromEntries(listHeaderPairs(headers).map(([name]) => [name, headers.get(name)])),
);
