// node:querystring.

import { decodeText, encodeText } from "./buffer/encodings.js";
import { toBuffer } from "./buffer/index.js";
import { createError } from "./errors.js";

const DEFAULT_MAX_KEYS = 1000;

/** @param {unknown} value */
function formatPrimitive(value) {
  const isPrintable = ["string", "bigint", "boolean"].includes(typeof value) || Number.isFinite(value);
  return isPrintable ? String(value) : "";
}

/** @type {import("./properties.js").Methods} */
export const querystringModule = {
  escape(value) {
    const text = `${value}`;
    if (!text.isWellFormed()) throw createError(URIError, "ERR_INVALID_URI", "URI malformed");
    return encodeURIComponent(text);
  },
  unescapeBuffer(text, decodesSpaces) {
    const escaped = decodeText(encodeText(decodesSpaces ? text.replaceAll("+", " ") : text), "latin1");
    const unescaped = escaped.replace(/%([0-9a-f]{2})/gi, (_, digits) => String.fromCharCode(parseInt(digits, 16)));
    return toBuffer(encodeText(unescaped, "latin1"));
  },
  unescape(text, decodesSpaces) {
    try {
      return decodeURIComponent(text);
    } catch {
      return querystringModule.unescapeBuffer(text, decodesSpaces).toString();
    }
  },
  stringify(parameters, separator, assignment, options) {
    if (typeof parameters !== "object" || parameters === null) return "";
    const encode = options?.encodeURIComponent ?? querystringModule.escape;
    const formatPairs = (/** @type {[string, unknown]} */ [name, values]) =>
      (Array.isArray(values) ? values : [values]).map((value) =>
        `${encode(name)}${assignment || "="}${encode(formatPrimitive(value))}`
      );
    return Object.entries(parameters).flatMap(formatPairs).join(separator || "&");
  },
  parse(query, separator, assignment, options) {
    const parameters = Object.create(null);
    if (typeof query !== "string") return parameters;
    const customDecode = options?.decodeURIComponent;
    const decode = (/** @type {string} */ text) => {
      try {
        if (customDecode) return customDecode(text.replaceAll("+", "%20"));
      } catch {
        // Node.js falls back to the default decoder.
      }
      return querystringModule.unescape(text.replaceAll("+", " "));
    };
    const maxKeys = options?.maxKeys ?? DEFAULT_MAX_KEYS;
    for (const pair of query.split(separator || "&").slice(0, maxKeys > 0 ? maxKeys : undefined)) {
      if (pair === "") continue;
      const [encodedName, ...valueParts] = pair.split(assignment || "=");
      const name = decode(encodedName);
      const value = decode(valueParts.join(assignment || "="));
      if (Array.isArray(parameters[name])) parameters[name].push(value);
      else parameters[name] = name in parameters ? [parameters[name], value] : value;
    }
    return parameters;
  },
};
querystringModule.encode = querystringModule.stringify;
querystringModule.decode = querystringModule.parse;
