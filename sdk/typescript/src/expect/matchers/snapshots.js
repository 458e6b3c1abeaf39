// The snapshot matchers. They compare with an inline snapshot, and never write one.

import { recordUnsupported } from "../../failure.js";
import { snapshotSerializers } from "../extensions.js";
import { formatSnapshot } from "../format.js";
import { isAsymmetricMatcher, isError, isObject } from "../values.js";
import { getThrown } from "./exceptions.js";
import { compareRecursively, requireExpected, requireReceived } from "./support.js";

/** @typedef {import("./support.js").Matcher} Matcher */

/**
 * Removes the indentation that a snapshot has in its source file.
 * @param {string} snapshot
 */
function removeIndentation(snapshot) {
  const indentation = /^[^\S\n]*\n\s*?([^\S\n]*)\S/.exec(snapshot)?.[1] ?? "";
  const lines = snapshot.split("\n");
  return lines.map((line) => line.startsWith(indentation) ? line.slice(indentation.length) : line).join("\n").trim();
}

/**
 * Replaces the values that a property matcher has matched with that matcher.
 * @type {(received: any, properties: any) => unknown}
 */
function mergeProperties(received, properties) {
  if (!isObject(received) || !isObject(properties) || isAsymmetricMatcher(properties)) return properties;
  const merged = Array.isArray(received) ? [...received] : { ...received };
  for (const key of Object.keys(properties)) merged[key] = mergeProperties(received[key], properties[key]);
  return merged;
}

/** @type {Matcher} */
function compareSnapshot({ isNot }, value, snapshot) {
  if (isNot) throw new TypeError("a snapshot matcher cannot be used with `not`");
  const actual = formatSnapshot(value, snapshotSerializers);
  if (snapshot === undefined) {
    throw recordUnsupported(`writing an inline snapshot is not supported; pass this text as the argument:\n${actual}`);
  }
  requireExpected(typeof snapshot === "string", "a string", snapshot);
  const expected = removeIndentation(snapshot);
  return { pass: actual.trim() === expected, expected, actual, isPreformatted: true };
}

/** @param {any} error */
function describeCauses(error) {
  const messages = [error?.message];
  for (
    let cause = error?.cause;
    (isError(cause) || typeof cause === "string") && messages.length < 100;
    cause = cause.cause
  ) {
    messages.push(`Cause: ${cause.message ?? cause}`);
  }
  return messages.length === 1 ? messages[0] : messages.join("\n");
}

/** @type {(name: string) => [string, Matcher]} */
const createFileSnapshotMatcher = (name) => [name, () => {
  throw recordUnsupported(`${name} is not supported, because it needs a snapshot file; use toMatchInlineSnapshot`);
}];

/** @type {Record<string, Matcher>} */
export const SNAPSHOT_MATCHERS = {
  toMatchInlineSnapshot(context, received, properties, snapshot) {
    if (!isObject(properties)) return compareSnapshot(context, received, properties);
    requireReceived(isObject(received), "an object", received);
    const result = compareRecursively(context, received, properties, { subset: true });
    return result.pass || context.isNot
      ? compareSnapshot(context, mergeProperties(received, properties), snapshot)
      : result;
  },
  toThrowErrorMatchingInlineSnapshot(context, received, snapshot) {
    const thrown = context.promise ? { value: received } : getThrown(context, received);
    if (!thrown) return { pass: context.isNot, relation: "an exception", detail: "nothing was thrown" };
    return compareSnapshot(context, context.flavor === "jest" ? describeCauses(thrown.value) : thrown.value, snapshot);
  },
  ...Object.fromEntries(
    ["toMatchSnapshot", "matchSnapshot", "toMatchFileSnapshot", "toThrowErrorMatchingSnapshot"].map(
      createFileSnapshotMatcher,
    ),
  ),
};
