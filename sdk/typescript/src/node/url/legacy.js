// The legacy API of node:url: `parse`, `format` and `resolve`.

import { createError, createTypeError, createValueError, validateType } from "../errors.js";
import { globals } from "../properties.js";
import { querystringModule } from "../querystring.js";

const FIELDS = "protocol slashes auth host port hostname hash search query pathname path href".split(" ");
/** The protocols whose URLs always have `//` and a path. */
const SLASHED_PROTOCOL = /^(https?|ftp|gopher|file|wss?):$/;

/** @param {string} character */
const escapeCharacter = (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;

/** @param {unknown} domain */
export function convertDomainToAscii(domain) {
  return globals.URL.parse(`ws://${domain}`)?.hostname ?? "";
}

export class Url {
  constructor() {
    for (const field of FIELDS) Reflect.set(this, field, null);
  }

  format() {
    return formatUrl(this);
  }

  /** @param {string} reference */
  resolve(reference) {
    return resolveUrl(this, reference);
  }
}

/**
 * Stores the authority at the start of `text` in `url`, and returns the remaining text.
 * @type {(url: any, text: string, input: string) => string}
 */
function parseAuthority(url, text, input) {
  const authorityEnd = text.search(/[/?#]|$/);
  const authority = text.slice(0, authorityEnd).replace(/[\t\n\r]/g, "");
  const atIndex = authority.lastIndexOf("@");
  if (atIndex >= 0) url.auth = decodeURIComponent(authority.slice(0, atIndex));
  const afterCredentials = authority.slice(atIndex + 1);
  const hostEnd = afterCredentials.search(/[ "%';<>\\^`{|}]|$/);
  const [, hostname, port] = afterCredentials.slice(0, hostEnd).match(/^(.*?)(?::(\d*))?$/s) ?? [];
  const isIpv6 = /^\[.*\]$/.test(hostname);
  if (!isIpv6 && hostname.includes(":")) throw createValueError("url", input, "Invalid port in url");
  const asciiHostname = /[^ -~]/.test(hostname) ? convertDomainToAscii(hostname) : hostname.toLowerCase();
  if (hostname && !isIpv6 && /^$|[[\]]/.test(asciiHostname)) {
    throw createError(TypeError, "ERR_INVALID_URL", "Invalid URL", { input });
  }
  url.port = port || null;
  url.host = port ? `${asciiHostname}:${port}` : asciiHostname;
  url.hostname = isIpv6 ? asciiHostname.slice(1, -1) : asciiHostname;
  const rest = afterCredentials.slice(hostEnd) + text.slice(authorityEnd);
  return isIpv6 && !rest.startsWith("/") ? `/${rest}` : rest;
}

/** @type {(input: any, parsesQuery?: boolean, slashesDenoteHost?: boolean) => any} */
export function parseUrl(input, parsesQuery, slashesDenoteHost) {
  if (input instanceof Url) return input;
  /** @type {any} */
  const url = new Url();
  /** @type {string} */
  let rest = validateType(input, "url", "string").trim();
  rest = rest.replace(/^[^?#]*/, (beforeQuery) => beforeQuery.replaceAll("\\", "/"));
  const isPlainPath = !slashesDenoteHost && /^\/\/?(?!\/)[^\s#@]*$/.test(rest);
  url.protocol = rest.match(/^[a-z0-9.+-]+:/i)?.[0].toLowerCase() ?? null;
  rest = rest.slice(url.protocol?.length);
  const isScript = url.protocol === "javascript:";
  if (!isScript && rest.startsWith("//") && (url.protocol || slashesDenoteHost || /^\/\/[^@/]+@[^@/]/.test(rest))) {
    url.slashes = true;
    rest = parseAuthority(url, rest.slice(2), input);
  } else if (!isScript && url.protocol && !SLASHED_PROTOCOL.test(url.protocol)) rest = parseAuthority(url, rest, input);
  if (!isScript && !isPlainPath) rest = rest.replace(/[\t\n\r "'<>\\^`{|}]/g, escapeCharacter);

  const [, pathname, search, hash] = rest.match(/^([^?#]*)(\?[^#]*)?(#.*)?$/s) ?? [];
  url.hash = hash ?? null;
  url.search = search ?? null;
  url.query = parsesQuery ? querystringModule.parse(search?.slice(1)) : search?.slice(1) ?? null;
  url.pathname = pathname || (url.hostname && SLASHED_PROTOCOL.test(url.protocol) ? "/" : null);
  url.path = (url.pathname ?? "") + (url.search ?? "") || null;
  url.href = formatUrl(url);
  return url;
}

/** @type {(prefix: string, text: string | undefined) => string} */
const ensurePrefix = (prefix, text) => !text || text.startsWith(prefix) ? text || "" : prefix + text;

/** @type {(url: any) => string} */
export function formatUrl(url) {
  if (typeof url === "string") return parseUrl(url).href;
  if (typeof url !== "object" || url === null) throw createTypeError("urlObject", "object string", url);
  const protocol = url.protocol ? url.protocol.replace(/:?$/, ":") : "";
  const credentials = url.auth ? `${encodeURIComponent(url.auth).replaceAll("%3A", ":")}@` : "";
  const hostname = /^[^[].*:|^:/.test(url.hostname ?? "") ? `[${url.hostname}]` : url.hostname;
  const host = url.host || (hostname && url.port ? `${hostname}:${url.port}` : hostname);
  let authority = host ? credentials + host : "";
  let pathname = (url.pathname || "").replace(/[#?]/g, escapeCharacter);
  if (url.slashes || (host && SLASHED_PROTOCOL.test(protocol))) {
    authority = `//${authority}`;
    pathname = ensurePrefix("/", pathname);
  } else if (protocol === "file:") authority = "//";
  const search = ensurePrefix("?", url.search || querystringModule.stringify(url.query)).replaceAll("#", "%23");
  return protocol + authority + pathname + search + ensurePrefix("#", url.hash);
}

/** @type {(path: string) => string} */
function removeDotSegments(path) {
  const isAbsolute = path.startsWith("/");
  const input = path.split("/").slice(Number(isAbsolute));
  const output = [];
  for (const segment of input) {
    if (segment === ".." && output.length > 0 && output.at(-1) !== "..") output.pop();
    else if (segment !== "." && !(segment === ".." && isAbsolute)) output.push(segment);
  }
  if (/^\.\.?$/.test(input.at(-1) ?? "")) output.push("");
  return (isAbsolute ? "/" : "") + output.join("/");
}

/** @type {(from: unknown, to: unknown) => string} */
export function resolveUrl(from, to) {
  const base = parseUrl(from, false, true);
  const reference = parseUrl(to, false, true);
  if (reference.protocol && reference.protocol !== base.protocol) return reference.href;
  const resolved = { ...base, search: reference.search, hash: reference.hash };
  if (reference.host) {
    const auth = reference.auth ?? (reference.host === base.host ? base.auth : null);
    Object.assign(resolved, { slashes: base.slashes || reference.slashes, host: reference.host, auth });
    resolved.pathname = reference.pathname ?? (SLASHED_PROTOCOL.test(base.protocol) ? "/" : "");
  } else if (!reference.pathname) resolved.search ??= base.search;
  else if (reference.pathname.startsWith("/")) resolved.pathname = reference.pathname;
  else resolved.pathname = (base.pathname ?? (base.host ? "/" : "")).replace(/[^/]*$/, "") + reference.pathname;
  resolved.pathname &&= removeDotSegments(resolved.pathname);
  return formatUrl(resolved);
}
