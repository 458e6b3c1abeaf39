// Parses the arguments of the functions of node:test, and adds what they declare to the tree.

import { AbortController } from "../globals/abort.js";
import { addGroup, addTest } from "./collection.js";
import { FLAVORS } from "./flavors.js";
import { reportUnknownOptions, toOptionalNumber, toReason, toTimeout } from "./options.js";
import { createCallback } from "./tree.js";

/** @typedef {import("./tree.js").TestNode} TestNode */

const flavor = FLAVORS.node;
/** The tests of a file always run in order, so `concurrency` changes nothing. */
const OPTION_KEYS = ["concurrency", "expectFailure", "only", "plan", "signal", "skip", "timeout", "todo"];

/** The kind of hook that each function of node:test declares. */
export const HOOK_KINDS = /** @type {const} */ ({
  before: "beforeAll",
  after: "afterAll",
  beforeEach: "beforeEach",
  afterEach: "afterEach",
});

/**
 * @param {any[]} args A title, options and a body, each of which can be missing.
 * @param {object} overrides The options that a modifier such as `skip` sets.
 * @param {string} functionName
 */
function parseArguments(args, overrides, functionName) {
  const body = args.find((argument) => typeof argument === "function");
  const options = { ...args.find((argument) => typeof argument === "object" && argument !== null), ...overrides };
  reportUnknownOptions(options, OPTION_KEYS, functionName);
  // A matcher for the expected error would otherwise accept any error.
  if (Object(options.expectFailure) === options.expectFailure) {
    reportUnknownOptions({ "expectFailure.match": true }, OPTION_KEYS, functionName);
  }
  const description = {
    flavor,
    title: (typeof args[0] === "string" && args[0]) || body?.name || "<anonymous>",
    options: {
      skipReason: toReason(options.skip, "skipped"),
      todoReason: toReason(options.todo, "todo"),
      isFocused: options.only ? true : undefined,
      expectsFailure: options.expectFailure ? true : undefined,
      timeout: toTimeout(options.timeout),
      plan: toOptionalNumber(options.plan, "`plan`"),
      signal: options.signal,
    },
  };
  return { description, body };
}

/** @type {(parent: TestNode, args: unknown[], overrides: object) => TestNode} */
export function addNodeTest(parent, args, overrides) {
  const { description, body } = parseArguments(args, overrides, "test");
  return addTest(parent, description, body && createCallback(body, { label: "the test", flavor }));
}

/** @type {(parent: TestNode, args: unknown[], overrides: object) => TestNode} */
export function addNodeGroup(parent, args, overrides) {
  const { description, body } = parseArguments(args, overrides, "describe");
  const runBody = (/** @type {TestNode} */ group) => {
    const context = { ...describeNode(group), signal: new AbortController().signal };
    return body.call(context, context);
  };
  // The body of a skipped group does not run.
  return addGroup(parent, description, body && description.options.skipReason === undefined ? runBody : undefined);
}

/** @type {(name: keyof typeof HOOK_KINDS, body: unknown, options: any) => import("./tree.js").Callback} */
export function createNodeHook(name, body, options) {
  reportUnknownOptions(options, ["timeout"], name);
  return createCallback(body ?? (() => {}), {
    label: `a \`${name}\` hook`,
    flavor,
    timeout: toTimeout(options?.timeout),
  });
}

/** @param {TestNode} node */
export function describeNode(node) {
  const name = node.parent ? node.title : "<root>";
  return { name, fullName: node.listTitles().join(" > ") || name, filePath: node.file.path };
}
