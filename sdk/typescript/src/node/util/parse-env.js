// `util.parseEnv`.

import { validateType } from "../errors.js";

/** A name, followed by a quoted value that may span lines, or else by the text up to a comment. */
const ASSIGNMENT = /^[ \t]*(?:export +)?([^#=\s][^=\n]*?)[ \t]*=[ \t]*(?:(["'`])([^]*?)\2|(["'`].*|[^#\n]*)).*/gm;

/** @param {string} content */
export function parseEnv(content) {
  const text = validateType(content, "content", "string").replace(/^\ufeff|\r/g, "");
  /** @type {Map<string, string>} */
  const variables = new Map();
  for (const [, name, quote, quotedValue, plainValue] of text.matchAll(ASSIGNMENT)) {
    variables.set(name, quote === '"' ? quotedValue.replaceAll("\\n", "\n") : quotedValue ?? plainValue.trim());
  }
  return Object.fromEntries([...variables].sort(([left], [right]) => left < right ? -1 : 1));
}
