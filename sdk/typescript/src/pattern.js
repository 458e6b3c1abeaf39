// Translates a RegExp to the syntax of Rust's `regex`, which the host matches with. The two dialects
// disagree on `\w`, `\d`, `\s`, `\b`, `.`, line anchors, case folding and escapes. The translation never
// matches where the RegExp does not, and a construct without an equivalent is a TypeError.

import { requireString } from "./conversions.js";

const DIGIT = "0-9";
const WORD = "0-9A-Za-z_";
const WHITESPACE = String.raw`\s\u{feff}--\u{85}`;
const LINE_TERMINATORS = String.raw`\n\r\u{2028}\u{2029}`;
const ANY_CHARACTER = String.raw`\s\S`;
const BASIC_MULTILINGUAL_PLANE = String.raw`\x00-\u{ffff}`;

/** @type {Record<string, string>} */
const CLASS_ESCAPES = {
  d: DIGIT,
  D: `[^${DIGIT}]`,
  w: WORD,
  W: `[^${WORD}]`,
  s: `[${WHITESPACE}]`,
  S: `[^${WHITESPACE}]`,
};

/**
 * `\b` reaches this table only inside a class, where it is a backspace.
 * @type {Record<string, number>}
 */
const CONTROL_ESCAPES = { b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };

const ASCII_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/** The ranges of the Basic Multilingual Plane that have case mappings. */
const CASED_RANGES = [[0x41, 0x58f], [0x10a0, 0x13ff], [0x1c80, 0x2dff], [0xa640, 0xabbf], [0xff21, 0xff5a]];

const MAX_CACHED_TRANSLATIONS = 256;

/** @type {Map<string, string>} */
const translations = new Map();

/** @type {string | undefined} */
let casedCharacters;

/**
 * A RegExp or a pattern string, in the host's syntax. A string is in that syntax already.
 * @param {unknown} regex
 */
export function translatePattern(regex) {
  if (!(regex instanceof RegExp)) return requireString(regex, "a pattern");
  if (regex.sticky && regex.lastIndex !== 0) {
    throw new TypeError(`${regex} has the flag y and lastIndex ${regex.lastIndex}; only lastIndex 0 is supported`);
  }
  const key = String(regex);
  let translation = translations.get(key);
  if (translation === undefined) {
    translation = new PatternTranslator(regex).translate();
    if (translations.size < MAX_CACHED_TRANSLATIONS) translations.set(key, translation);
  }
  return translation;
}

/**
 * Whether `regex` matches `text` where its translation may not: on half of a surrogate pair, or with a
 * line anchor inside CRLF or beside U+2028 or U+2029.
 * @param {RegExp} regex
 * @param {string} translation
 * @param {string} text
 */
export function matchesOnlyInJavaScript(regex, translation, text) {
  if (!regex.multiline && !translation.includes(BASIC_MULTILINGUAL_PLANE)) return false;
  const mayDiffer = regex.multiline ? /[\r\u2028\u2029\ud800-\udbff]/ : /[\ud800-\udbff]/;
  // A pattern that may match every text is left to the host, which rejects it.
  return mayDiffer.test(text) && text.search(regex) >= 0 && ["", "x"].some((sample) => sample.search(regex) < 0);
}

class PatternTranslator {
  #regex;
  #source;
  #isUnicode;
  #index = 0;

  /** @param {RegExp} regex */
  constructor(regex) {
    this.#regex = regex;
    this.#source = regex.source;
    this.#isUnicode = /[uv]/.test(regex.flags);
  }

  translate() {
    let body = "";
    while (this.#index < this.#source.length) body += this.#translateTerm();
    // With `u`, both dialects use simple case folding. Without it, each atom lists its case variants.
    const flags = (this.#regex.ignoreCase && this.#isUnicode ? "i" : "") + (this.#regex.multiline ? "mR" : "");
    return (flags && `(?${flags})`) + (this.#regex.sticky ? `\\A(?:${body})` : body);
  }

  /**
   * Advances past `token`, a sticky RegExp, if it matches at the current index.
   * @param {RegExp} token
   */
  #consume(token) {
    token.lastIndex = this.#index;
    const match = token.exec(this.#source);
    if (match) this.#index = token.lastIndex;
    return match;
  }

  /**
   * @param {string} construct
   * @param {string} remedy
   */
  #createError(construct, remedy = "use ok(regex.test(text))") {
    return new TypeError(`${this.#regex} uses ${construct}, which patterns do not support\n${remedy}`);
  }

  #translateTerm() {
    const operator = this.#consume(/[$^|)*+?]|\{\d+(?:,\d*)?\}/y);
    if (operator) return operator[0];
    if (this.#consume(/\((?:\?:|\?<[^=!][^>]*>|(?!\?))/y)) return "(?:";
    if (this.#consume(/\(\?<?[=!]/y)) throw this.#createError("look-around");
    if (this.#consume(/\(/y)) throw this.#createError("a modifier group");
    const boundary = this.#consume(/\\[bB]/y);
    if (!boundary) return this.#translateAtom();
    if (this.#regex.ignoreCase && this.#isUnicode) {
      throw this.#createError(`${boundary[0]} with the flags i and u`, "remove one of the flags");
    }
    return `(?-u:${boundary[0]})`;
  }

  /** Translates a construct that matches one character. */
  #translateAtom() {
    const start = this.#index;
    let isNegated = false;
    let members;
    if (this.#consume(/\./y)) {
      isNegated = true;
      members = this.#regex.dotAll ? "" : LINE_TERMINATORS;
    } else if (this.#consume(/\[/y)) {
      isNegated = this.#consume(/\^/y) !== null;
      members = this.#translateClassMembers();
    } else {
      const member = this.#parseMember(false);
      if (typeof member === "string") members = member;
      else {
        const variants = member > 0xffff ? "" : this.#findCaseVariants(this.#source.slice(start, this.#index), false);
        return variants ? `[${escapeCodePoint(member)}${variants}]` : escapeCodePoint(member);
      }
    }
    const atom = this.#source.slice(start, this.#index);
    members += this.#findCaseVariants(atom, isNegated);
    const set = members ? `[${isNegated ? "^" : ""}${members}]` : `[${isNegated ? "" : "^"}${ANY_CHARACTER}]`;
    const includesAstral = isNegated || members.includes("[^");
    return includesAstral && !this.#consumesSurrogatePairs(atom) ? `[${set}&&${BASIC_MULTILINGUAL_PLANE}]` : set;
  }

  /**
   * Without `u`, an atom matches one UTF-16 code unit, so it needs a repetition to match a whole pair.
   * @param {string} atom
   */
  #consumesSurrogatePairs(atom) {
    if (this.#isUnicode) return true;
    const isUnbounded = /^(?:[*+]|\{\d+,\})/.test(this.#source.slice(this.#index));
    return isUnbounded && new RegExp(atom).test("\ud800");
  }

  #translateClassMembers() {
    let members = "";
    while (!this.#consume(/\]/y)) {
      if (this.#regex.unicodeSets && this.#consume(/\[|[^\\]?(?:--|&&)|\\q/y)) {
        throw this.#createError("a set operation, nested class or string of the flag v");
      }
      const first = this.#parseMember(true);
      members += formatMember(first);
      if (!this.#consume(/-(?!\])/y)) continue;
      if (this.#regex.unicodeSets && this.#consume(/-/y)) throw this.#createError("a set operation of the flag v");
      const last = this.#parseMember(true);
      const isRange = typeof first === "number" && typeof last === "number";
      members += (isRange ? "-" : "\\-") + formatMember(last);
    }
    return members;
  }

  /**
   * @param {boolean} isInClass
   * @returns {number | string} A code point, or the members of a class escape.
   */
  #parseMember(isInClass) {
    const member = this.#parseCodeUnitOrEscape();
    if (typeof member === "string" || member < 0xd800 || member > 0xdfff) return member;
    const lowSurrogate = member < 0xdc00 && this.#consume(/[\udc00-\udfff]|\\u([dD][c-fC-F][\da-fA-F]{2})/y);
    if (!lowSurrogate) throw this.#createError("a lone surrogate");
    if (!this.#isUnicode && (isInClass || this.#consume(/[*+?]|\{\d+(?:,\d*)?\}/y))) {
      throw this.#createError("a surrogate pair in a class or before a quantifier", "add the flag u");
    }
    const low = lowSurrogate[1] ? parseInt(lowSurrogate[1], 16) : lowSurrogate[0].charCodeAt(0);
    return 0x10000 + ((member - 0xd800) << 10) + (low - 0xdc00);
  }

  /** @returns {number | string} */
  #parseCodeUnitOrEscape() {
    if (!this.#consume(/\\/y)) return this.#source.charCodeAt(this.#index++);
    const hexadecimal = this.#consume(/x([\da-fA-F]{2})|u([\da-fA-F]{4})/y) ??
      (this.#isUnicode ? this.#consume(/u\{([\da-fA-F]+)\}/y) : null);
    if (hexadecimal) return parseInt(hexadecimal[1] ?? hexadecimal[2], 16);
    const property = this.#isUnicode && this.#consume(/[pP]\{[^}]+\}/y);
    if (property) {
      if (property[0][0] === "P" && this.#regex.ignoreCase) throw this.#createError("\\P with the flag i");
      return `\\${property[0]}`;
    }
    const control = this.#consume(/c([A-Za-z])/y);
    if (control) return control[1].charCodeAt(0) % 32;
    if (this.#consume(/0(?!\d)/y)) return 0;
    if (this.#consume(/[\dk]/y)) throw this.#createError("a back-reference or an octal escape");
    if (this.#consume(/c/y)) throw this.#createError("\\c without a letter");
    const escaped = this.#source[this.#index++];
    return CLASS_ESCAPES[escaped] ?? CONTROL_ESCAPES[escaped] ?? escaped.charCodeAt(0);
  }

  /**
   * The characters that the flag `i`, without `u`, adds to the members of an atom.
   * @param {string} atom
   * @param {boolean} isNegated
   */
  #findCaseVariants(atom, isNegated) {
    if (!this.#regex.ignoreCase || this.#isUnicode || atom === ".") return "";
    const candidates = /[^ -~]|\\[ux]/.test(atom) ? getCasedCharacters() : ASCII_LETTERS;
    const remaining = candidates.replace(new RegExp(atom, isNegated ? "gi" : "g"), "");
    return remaining.match(new RegExp(atom, isNegated ? "g" : "gi"))?.join("") ?? "";
  }
}

function getCasedCharacters() {
  casedCharacters ??= CASED_RANGES
    .flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, index) => first + index))
    .map((codeUnit) => String.fromCharCode(codeUnit))
    .filter((character) => character.toLowerCase() !== character.toUpperCase())
    .join("");
  return casedCharacters;
}

/** @param {number | string} member */
function formatMember(member) {
  return typeof member === "string" ? member : escapeCodePoint(member);
}

/** @param {number} codePoint */
function escapeCodePoint(codePoint) {
  if (codePoint < 0x20 || (codePoint >= 0x7f && codePoint <= 0xa0)) return `\\u{${codePoint.toString(16)}}`;
  const character = String.fromCodePoint(codePoint);
  return "\\.+*?()|[]{}^$&-~".includes(character) ? `\\${character}` : character;
}
