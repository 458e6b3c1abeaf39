// node:url.

import { createError, createTypeError, validateType } from "../errors.js";
import { resolvePath } from "../path.js";
import { exportGlobals, globals } from "../properties.js";
import { defineUnsupported, throwUnsupported } from "../unsupported.js";
import { convertDomainToAscii, formatUrl, parseUrl, resolveUrl, Url } from "./legacy.js";

/** @type {(input: any, options?: any) => string} */
export function convertFileUrlToPath(input, options) {
  if (options?.windows) throwUnsupported("the option `windows` of url.fileURLToPath");
  const url = typeof input === "string" ? new globals.URL(input) : input;
  if (!url?.href || !url.protocol) throw createTypeError("path", "string URL", input);
  if (url.protocol !== "file:") {
    throw createError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  }
  if (url.hostname) {
    throw createError(TypeError, "ERR_INVALID_FILE_URL_HOST", 'File URL host must be "localhost" or empty on linux');
  }
  if (/%2f/i.test(url.pathname)) {
    throw createError(TypeError, "ERR_INVALID_FILE_URL_PATH", "File URL path must not include encoded / characters");
  }
  return decodeURIComponent(url.pathname);
}

/** @type {import("../properties.js").Methods} */
const FUNCTIONS = {
  parse: parseUrl,
  resolve: resolveUrl,
  resolveObject: (from, to) => parseUrl(resolveUrl(from, to), false, true),
  format(input, { auth = true, fragment = true, search = true, unicode = false } = {}) {
    if (!(input instanceof globals.URL)) return formatUrl(input);
    if (unicode) throwUnsupported("the option `unicode` of url.format");
    const url = new globals.URL(input.href);
    if (!auth) Object.assign(url, { username: "", password: "" });
    if (!fragment) url.hash = "";
    if (!search) url.search = "";
    return url.href;
  },
  domainToASCII: convertDomainToAscii,
  fileURLToPath: convertFileUrlToPath,
  pathToFileURL(path, options) {
    if (options?.windows) throwUnsupported("the option `windows` of url.pathToFileURL");
    const resolved = resolvePath(validateType(path, "path", "string"));
    const suffix = path.endsWith("/") && resolved !== "/" ? "/" : "";
    const escaped = encodeURI(resolved.toWellFormed()).replace(/[#?]/g, encodeURIComponent).replaceAll("~", "%7E");
    return new globals.URL(`file://${escaped}${suffix}`);
  },
  urlToHttpOptions(url) {
    const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
    const options = { __proto__: null, ...url, protocol, hostname: hostname.replace(/^\[(.*)\]$/, "$1") };
    Object.assign(options, { hash, search, pathname, path: pathname + search, href });
    if (port !== "") options.port = Number(port);
    if (username || password) options.auth = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
    return options;
  },
};

export const urlModule = exportGlobals({ Url, ...FUNCTIONS }, "URL URLSearchParams");
defineUnsupported(urlModule, "url", "URLPattern domainToUnicode fileURLToPathBuffer");
