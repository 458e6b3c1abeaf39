// The groups, tests and hooks that a file declares.

import { describeType } from "../conversions.js";

/** @typedef {import("./flavors.js").Flavor} Flavor */
/** @typedef {"beforeAll" | "afterAll" | "beforeEach" | "afterEach"} HookKind */

/**
 * A function of the author's that the runner calls.
 * @typedef {object} Callback
 * @property {Function} body
 * @property {string} label Names it in a message, such as "the test".
 * @property {Flavor} flavor
 * @property {Error} origin Has the stack of its declaration.
 * @property {number} [timeout]
 * @property {unknown[]} [leadingArguments] The row of `each` or `for`.
 * @property {boolean} [omitsContext]
 */

/**
 * @typedef {object} NodeOptions
 * @property {string} [skipReason]
 * @property {string} [todoReason]
 * @property {boolean} [isFocused]
 * @property {boolean} [expectsFailure]
 * @property {number} [timeout]
 * @property {number} [retryCount]
 * @property {number} [repeatCount]
 * @property {number} [plan]
 * @property {AbortSignal} [signal]
 * @property {import("./fixtures.js").FixtureMap} [fixtures]
 */

/**
 * The options of a configuration file that apply while the tests run. A test file can change them.
 * @typedef {object} FileSettings
 * @property {number} [testTimeout]
 * @property {number} [hookTimeout]
 * @property {number} [retryCount]
 * @property {boolean} [reversesAfterHooks]
 * @property {(() => unknown)[]} resetActions They run before each test.
 */

/** @typedef {{ path: string, flavor: Flavor, settings: FileSettings, activate: () => void }} TestFile */

/** A group or a test. A test of node:test can have children and hooks too. */
export class TestNode {
  /** @type {TestNode[]} */
  children = [];
  /** @type {Record<HookKind, Callback[]>} */
  hooks = { beforeAll: [], afterAll: [], beforeEach: [], afterEach: [] };
  /**
   * The body of a test.
   * @type {Callback | undefined}
   */
  callback;
  /**
   * The body of a group, until it has run.
   * @type {(() => unknown) | undefined}
   */
  deferredBody;
  containsFocus = false;
  origin = new Error();

  /**
   * @param {object} description
   * @param {TestFile} description.file
   * @param {Flavor} description.flavor
   * @param {string} description.title
   * @param {boolean} description.isGroup
   * @param {TestNode} [description.parent] Undefined for the group that represents the file.
   * @param {NodeOptions} [description.options]
   */
  constructor({ file, flavor, title, isGroup, parent, options = {} }) {
    this.file = file;
    this.flavor = flavor;
    this.title = title.toWellFormed();
    this.isGroup = isGroup;
    this.parent = parent;
    this.options = options;
    /**
     * The outermost is first.
     * @type {TestNode[]}
     */
    this.ancestors = parent ? [...parent.ancestors, parent] : [];
    parent?.children.push(this);
    if (options.isFocused && flavor.appliesOnly && !this.findOption("skipReason")) {
      for (const ancestor of this.ancestors) ancestor.containsFocus = true;
    }
  }

  /** Returns the titles of the enclosing groups, and then its own. */
  listTitles() {
    return [...this.ancestors, this].slice(1).map((node) => node.title);
  }

  /**
   * Returns its own option, or else that of the nearest ancestor that has it.
   * @template {keyof NodeOptions} Key
   * @param {Key} key
   * @returns {NodeOptions[Key]}
   */
  findOption(key) {
    return this.options[key] ?? this.parent?.findOption(key);
  }

  /** @returns {TestNode[]} */
  listTests() {
    return this.isGroup ? this.children.flatMap((child) => child.listTests()) : [this];
  }

  /** Returns the reason for which the body of this test does not run, if there is one. */
  findSkipReason() {
    const reason = this.findOption("skipReason") ?? (this.flavor.runsTodo ? undefined : this.findOption("todoReason"));
    const isUnfocused = [...this.ancestors, this].some((node) =>
      node.parent?.containsFocus && !node.containsFocus && !node.options.isFocused
    );
    return reason ?? (isUnfocused ? "another test has `only`" : undefined);
  }
}

/**
 * @param {unknown} body
 * @param {Omit<Callback, "body" | "origin">} description
 * @returns {Callback}
 */
export function createCallback(body, description) {
  if (typeof body !== "function") {
    throw new TypeError(`the body of ${description.label} must be a function, not ${describeType(body)}`);
  }
  return { ...description, body, origin: new Error() };
}
