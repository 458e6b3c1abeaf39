import bindings from "tapgate:scenario/browser@0.1.1";
import { guardMethods, rejectSurplusArguments } from "./arguments.js";
import { NOT_A_CONDITION, requireInteger, toOptionalText, toText } from "./conversions.js";
import { callHost } from "./failure.js";
import { disposeWithOwner } from "./handles.js";
import { parseJson, stringifyJson } from "./json.js";

/** @typedef {import("tapgate:scenario/browser@0.1.1").Locator} LocatorHandle */

// An async function is compiled to calls of the engine's helpers, which no page has.
const CLOSURE_REMEDY =
  "\nthe function sees only its arguments, and cannot be async; for `await`, pass the script as text";

class Scope {
  #root;

  /** @param {LocatorHandle} root */
  constructor(root) {
    this.#root = root;
    disposeWithOwner(this, root);
  }

  /** @param {string} selector */
  byCss(selector) {
    return new Locator(this.#root.byCss(toText(selector, "a selector")));
  }

  /** @param {string} text */
  byText(text) {
    return new Locator(this.#root.byText(toText(text, "a text")));
  }

  /**
   * @param {string} role
   * @param {string} [name]
   */
  byRole(role, name) {
    return new Locator(this.#root.byRole(toText(role, "a role"), toOptionalText(name, "a name")));
  }

  /** @param {string} label */
  byLabel(label) {
    return new Locator(this.#root.byLabel(toText(label, "a label")));
  }
}

class Page extends Scope {
  #handle;

  /** @param {import("tapgate:scenario/browser@0.1.1").Page} handle */
  constructor(handle) {
    super(handle.document());
    this.#handle = handle;
  }

  get url() {
    return callHost(() => this.#handle.url());
  }

  get title() {
    return callHost(() => this.#handle.title());
  }

  get status() {
    return callHost(() => this.#handle.status());
  }

  /** @param {string} target */
  goto(target) {
    callHost(() => this.#handle.goto(toText(target, "a path or a URL")));
  }

  /** @param {number} milliseconds */
  setTimeout(milliseconds) {
    this.#handle.setTimeout(BigInt(requireInteger(milliseconds, "a timeout")));
  }

  /**
   * @param {unknown} script
   * @param {unknown[]} args
   */
  evaluate(script, ...args) {
    const isFunction = typeof script === "function";
    if (!isFunction) rejectSurplusArguments("evaluate", [script, ...args], 1);
    const expression = isFunction ? `(${script})(...${stringifyJson(args)})` : toText(script, "a script");
    try {
      return parseJson(callHost(() => this.#handle.evaluate(expression)));
    } catch (error) {
      if (isFunction && error instanceof Error && error.message.includes("ReferenceError")) {
        error.message += CLOSURE_REMEDY;
      }
      throw error;
    }
  }

  /** @param {string} path */
  screenshot(path) {
    callHost(() => this.#handle.screenshot(toText(path, "a path")));
  }
}

class Locator extends Scope {
  #handle;

  /** @param {LocatorHandle} handle */
  constructor(handle) {
    super(handle);
    this.#handle = handle;
  }

  get [NOT_A_CONDITION]() {
    return "a locator is neither true nor false; use isVisible() or count()";
  }

  /** @param {number} index */
  nth(index) {
    if (index !== (index | 0)) throw new TypeError(`an index must be a whole number, not ${index}`);
    return new Locator(this.#handle.nth(index | 0));
  }

  click() {
    callHost(() => this.#handle.click());
  }

  hover() {
    callHost(() => this.#handle.hover());
  }

  /** @param {string} contents */
  fill(contents) {
    callHost(() => this.#handle.fill(toText(contents, "the text to fill in")));
  }

  /** @param {string} key */
  press(key) {
    callHost(() => this.#handle.press(toText(key, "a key")));
  }

  /** @param {string} choice */
  select(choice) {
    callHost(() => this.#handle.select(toText(choice, "an option")));
  }

  check() {
    callHost(() => this.#handle.setChecked(true));
  }

  uncheck() {
    callHost(() => this.#handle.setChecked(false));
  }

  text() {
    return callHost(() => this.#handle.text());
  }

  value() {
    return callHost(() => this.#handle.value());
  }

  /** @param {string} name */
  attribute(name) {
    return callHost(() => this.#handle.attribute(toText(name, "an attribute"))) ?? null;
  }

  isChecked() {
    return callHost(() => this.#handle.isChecked());
  }

  texts() {
    return callHost(() => this.#handle.texts());
  }

  count() {
    return callHost(() => this.#handle.count());
  }

  isVisible() {
    return callHost(() => this.#handle.isVisible());
  }

  wait() {
    callHost(() => this.#handle.wait(true));
  }

  waitHidden() {
    callHost(() => this.#handle.wait(false));
  }
}

// Ignoring Playwright's options would change the meaning of a call: `wait({ state: "hidden" })` would do the opposite.
for (const { prototype } of [Scope, Page, Locator]) guardMethods(prototype, { evaluate: Infinity });

/** @type {typeof import("../types/browser.d.ts").browser} */
export const browser = {
  open: (surface, path = "/") =>
    new Page(callHost(() => bindings.Page.open(toText(surface, "a surface"), toText(path, "a path")))),
  openUrl: (url) => new Page(callHost(() => bindings.Page.open(null, toText(url, "a URL")))),
};

guardMethods(browser, { open: 2 });
