// `test`, `describe` and the hooks in the style that Jest and Vitest share, with modifiers such as `test.skip.each`.

import { createUnsupportedFunction } from "../mock/unsupported.js";
import { addGroup, addTest, getCurrentGroup } from "./collection.js";
import { formatTitle, parseTable } from "./each.js";
import { extendFixtures } from "./fixtures.js";
import { reportUnknownOptions, toOptionalNumber, toReason, toTimeout } from "./options.js";
import { createCallback } from "./tree.js";

/** @typedef {import("./flavors.js").Flavor} Flavor */
/** @typedef {import("./tree.js").NodeOptions} NodeOptions */
/** @typedef {Pick<import("./tree.js").Callback, "leadingArguments" | "omitsContext">} RowArguments */
/** @typedef {(title: string, options: NodeOptions, body: unknown, row: RowArguments) => void} Declare */

/**
 * The tests of a file always run in order, so `concurrent` and `sequential` change nothing.
 * @type {Record<string, NodeOptions>}
 */
const MODIFIERS = {
  skip: { skipReason: "skipped" },
  todo: { todoReason: "todo" },
  only: { isFocused: true },
  fails: { expectsFailure: true },
  failing: { expectsFailure: true },
  concurrent: {},
  sequential: {},
};
const OPTION_KEYS = [
  "timeout",
  "retry",
  "repeats",
  "skip",
  "todo",
  "only",
  "fails",
  "concurrent",
  "sequential",
  "meta",
];
const UNSUPPORTED_MEMBERS = ["shuffle", "scoped", "override"];

/** @param {Flavor} flavor */
export function createDeclarations(flavor) {
  /** @type {(kind: import("./tree.js").HookKind) => (body: unknown, timeout?: unknown) => void} */
  const createHookFunction = (kind) => (body, timeout) => {
    const callback = createCallback(body, { label: `a \`${kind}\` hook`, flavor, timeout: toTimeout(timeout) });
    getCurrentGroup(kind).hooks[kind].push(callback);
  };
  const hooks = {
    beforeAll: createHookFunction("beforeAll"),
    afterAll: createHookFunction("afterAll"),
    beforeEach: createHookFunction("beforeEach"),
    afterEach: createHookFunction("afterEach"),
  };

  /** @type {Declare} */
  const declareGroup = (title, options, body, { leadingArguments = [] }) => {
    const callback = body === undefined ? undefined : createCallback(body, { label: "a group", flavor });
    const runBody = callback && (() => callback.body(...leadingArguments));
    addGroup(getCurrentGroup("describe"), { flavor, title, options }, runBody);
  };
  const describe = createChain("describe", flavor, declareGroup, {}, () => ({}));

  /** @type {Declare} */
  const declareTest = (title, options, body, row) => {
    const isTodo = body === undefined && (flavor.name !== "jest" || options.todoReason !== undefined);
    const callback = isTodo ? undefined : createCallback(body, { label: "the test", flavor, ...row });
    if (isTodo) options.todoReason = "todo";
    addTest(getCurrentGroup("test"), { flavor, title, options }, callback);
  };
  /** @type {(options: NodeOptions) => object} */
  const createTestMembers = (options) => ({
    ...hooks,
    describe,
    extend(/** @type {any[]} */ ...args) {
      const fixtures = extendFixtures(options.fixtures, args);
      return createChain("test", flavor, declareTest, { ...options, fixtures }, createTestMembers);
    },
  });
  const test = createChain("test", flavor, declareTest, {}, createTestMembers);

  return { ...hooks, describe, test, it: test };
}

/**
 * Returns a declaring function whose modifiers return further such functions.
 * @param {string} name
 * @param {Flavor} flavor
 * @param {Declare} declare
 * @param {NodeOptions} chainOptions
 * @param {(options: NodeOptions) => object} createMembers
 * @returns {any}
 */
function createChain(name, flavor, declare, chainOptions, createMembers) {
  /** @type {(title: string, args: unknown[], row: RowArguments) => void} */
  const declareWithArguments = (title, args, row) => {
    // The options precede the body, or follow it as an object or a timeout.
    const [body, options] = typeof args[0] === "object" && args[0] !== null ? [args[1], args[0]] : args;
    declare(title, { ...chainOptions, ...parseOptions(options, name) }, body, row);
  };
  const extendChain = (/** @type {NodeOptions} */ options) =>
    createChain(name, flavor, declare, { ...chainOptions, ...options }, createMembers);
  /** @type {(spreadsRow: boolean) => (table: unknown, ...values: unknown[]) => Function} */
  const createTableFunction = (spreadsRow) => (table, ...templateValues) => {
    const rows = parseTable(table, templateValues, flavor);
    const hasOnlyArrays = rows.every(Array.isArray);
    return (/** @type {unknown} */ title, /** @type {unknown[]} */ ...args) =>
      rows.forEach((row, rowIndex) => {
        const values = Array.isArray(row) && (hasOnlyArrays || flavor.name !== "jest") ? row : [row];
        const leadingArguments = spreadsRow && hasOnlyArrays ? values : [row];
        const rowTitle = formatTitle(toTitle(title), values, rowIndex, flavor);
        declareWithArguments(rowTitle, args, { leadingArguments, omitsContext: spreadsRow });
      });
  };

  const chain = (/** @type {unknown} */ title, /** @type {unknown[]} */ ...args) =>
    declareWithArguments(toTitle(title), args, {});
  for (const [modifier, options] of Object.entries(MODIFIERS)) {
    Object.defineProperty(chain, modifier, { get: () => extendChain(options), configurable: true });
  }
  return Object.assign(chain, createMembers(chainOptions), {
    ...Object.fromEntries(
      UNSUPPORTED_MEMBERS.map((member) => [member, createUnsupportedFunction(`${name}.${member}`)]),
    ),
    each: createTableFunction(true),
    for: createTableFunction(false),
    skipIf: (/** @type {unknown} */ condition) => extendChain(condition ? MODIFIERS.skip : {}),
    runIf: (/** @type {unknown} */ condition) => extendChain(condition ? {} : MODIFIERS.skip),
  });
}

/** @param {unknown} title */
function toTitle(title) {
  return typeof title === "function" ? title.name : String(title);
}

/**
 * @param {any} options An object, or a timeout.
 * @param {string} functionName
 * @returns {NodeOptions}
 */
function parseOptions(options, functionName) {
  if (options === undefined || options === null) return {};
  if (typeof options !== "object") return { timeout: toTimeout(options) };
  reportUnknownOptions(options, OPTION_KEYS, functionName);
  const parsedOptions = {
    timeout: toTimeout(options.timeout),
    retryCount: toOptionalNumber(options.retry, "`retry`"),
    repeatCount: toOptionalNumber(options.repeats, "`repeats`"),
    skipReason: toReason(options.skip, "skipped"),
    todoReason: toReason(options.todo, "todo"),
    isFocused: options.only ? true : undefined,
    expectsFailure: options.fails ? true : undefined,
  };
  return Object.fromEntries(Object.entries(parsedOptions).filter(([, value]) => value !== undefined));
}
