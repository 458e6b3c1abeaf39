// The `context`, `log`, `app` and `judge` namespaces, and `select`.

import appBindings from "tapgate:scenario/app@0.1.1";
import assert from "tapgate:scenario/assert@0.1.1";
import contextBindings from "tapgate:scenario/context@0.1.1";
import judgeBindings from "tapgate:scenario/judge@0.1.1";
import logBindings from "tapgate:scenario/log@0.1.1";
import { guardFunction, guardMethods } from "./arguments.js";
import { toBytes, toCheckName, toText, validateOptions } from "./conversions.js";
import { callHost, handleCheckResult } from "./failure.js";
import { formatLogArguments } from "./globals/inspect.js";
import { encodeDocument, parseJson, stringifyJson } from "./json.js";
import { recordUnhandledRejections } from "./runtime/completion.js";

/** @typedef {typeof import("../types/case.d.ts")} Declarations */

/** @type {Declarations["context"]} */
export const context = {
  param(name) {
    const json = contextBindings.param(toText(name, "a parameter's name"));
    return typeof json === "string" ? parseJson(json) : undefined;
  },
  secret: (name) => callHost(() => contextBindings.secret(toText(name, "a secret's name"))),
  fixture: (path) => callHost(() => contextBindings.fixtureText(toText(path, "a path"))),
  fixtureBytes: (path) => callHost(() => contextBindings.fixture(toText(path, "a path"))),
  readOut: (path) => callHost(() => contextBindings.readOut(toText(path, "a path"))),
  writeOut: (path, contents) =>
    callHost(() => contextBindings.writeOut(toText(path, "a path"), toBytes(contents, "a file"))),
  skip(reason) {
    recordUnhandledRejections();
    return /** @type {never} */ (contextBindings.skip(toText(reason, "the reason to skip")));
  },
  unique: (prefix) => contextBindings.unique(toText(prefix, "a prefix")),
  get variant() {
    return contextBindings.variantName() ?? undefined;
  },
  get reference() {
    return contextBindings.reference();
  },
  get runId() {
    return contextBindings.runId();
  },
};

/** @type {(level: import("tapgate:scenario/log@0.1.1").Level) => (...values: unknown[]) => void} */
const createLogFunction = (level) => (...values) => logBindings.write(level, formatLogArguments(values).toWellFormed());

/** @type {Declarations["log"]} */
export const log = {
  debug: createLogFunction("debug"),
  info: createLogFunction("info"),
  warn: createLogFunction("warn"),
  error: createLogFunction("error"),
};

/** @type {Declarations["app"]} */
export const app = {
  call: (capability, input) =>
    parseJson(callHost(() => appBindings.call(toText(capability, "a capability"), stringifyJson(input)))),
};

/** @type {Declarations["judge"]} */
export const judge = {
  assess(question, name) {
    validateOptions(question, ["prompt", "subject", "criterion"], "judge.assess");
    const prompt = toText(question.prompt, "the prompt");
    const subject = toText(question.subject, "the subject");
    return handleCheckResult(
      callHost(() =>
        judgeBindings.assess(prompt, subject, toText(question.criterion, "the criterion"), toCheckName(name))
      ),
    );
  },
};

/** @type {Declarations["select"]} */
export const select = guardFunction(
  "select",
  (/** @type {unknown} */ value, /** @type {unknown} */ path) =>
    parseJson(callHost(() => assert.select(encodeDocument(value), toText(path, "a JSONPath")))),
);

for (const namespace of [context, app, judge]) guardMethods(namespace);
