// node:path, for POSIX.

import { validateType } from "./errors.js";
import { defineUnsupported } from "./unsupported.js";

export const WORKING_DIRECTORY = "/project";

/** @type {(path: unknown, name?: string) => string} */
const validatePath = (path, name = "path") => validateType(path, name, "string");

/**
 * Returns the segments of `path`, with `.` and `..` resolved.
 * @param {string} path
 */
function listSegments(path) {
  const segments = [];
  for (const segment of path.split("/")) {
    if (segment === "" || segment === ".") continue;
    if (segment !== "..") segments.push(segment);
    else if (segments.length > 0 && segments.at(-1) !== "..") segments.pop();
    else if (!path.startsWith("/")) segments.push(segment);
  }
  return segments;
}

/** @param {string} path */
function normalizePath(path) {
  const relativePath = listSegments(validatePath(path)).join("/");
  const suffix = path.endsWith("/") ? "/" : "";
  if (!path.startsWith("/")) return (relativePath || ".") + suffix;
  return relativePath ? `/${relativePath}${suffix}` : "/";
}

/** @param {string[]} paths */
export function resolvePath(...paths) {
  let resolved = "";
  for (let index = paths.length - 1; index >= -1 && !resolved.startsWith("/"); index--) {
    const path = index < 0 ? WORKING_DIRECTORY : validatePath(paths[index], `paths[${index}]`);
    if (path) resolved = `${path}/${resolved}`;
  }
  return `/${listSegments(resolved).join("/")}`;
}

/** @param {string} path */
function parsePath(path) {
  const root = validatePath(path).startsWith("/") ? "/" : "";
  let end = path.length;
  while (path[end - 1] === "/") end--;
  const start = end === 0 ? 0 : path.lastIndexOf("/", end - 1) + 1;
  const base = path.slice(start, end);
  const dotIndex = base.lastIndexOf(".");
  const ext = dotIndex > 0 && base !== ".." ? base.slice(dotIndex) : "";
  const dir = start > 1 ? path.slice(0, start - 1) : root;
  return { root, dir, base, ext, name: base.slice(0, base.length - ext.length) };
}

/** @type {import("./properties.js").Methods} */
const FUNCTIONS = {
  resolve: resolvePath,
  normalize: normalizePath,
  parse: parsePath,
  isAbsolute: (path) => validatePath(path).startsWith("/"),
  join: (...paths) => normalizePath(paths.filter((path) => validatePath(path)).join("/")),
  relative(from, to) {
    const source = listSegments(resolvePath(validatePath(from, "from")));
    const target = listSegments(resolvePath(validatePath(to, "to")));
    let sharedCount = 0;
    while (sharedCount < source.length && source[sharedCount] === target[sharedCount]) sharedCount++;
    return [...source.slice(sharedCount).fill(".."), ...target.slice(sharedCount)].join("/");
  },
  dirname: (path) => /^\/\/[^/]+\/*$/.test(validatePath(path)) ? "//" : parsePath(path).dir || ".",
  basename(path, suffix = "") {
    const { base } = parsePath(path);
    if (validatePath(suffix, "suffix") === path) return "";
    return base !== suffix && base.endsWith(suffix) ? base.slice(0, base.length - suffix.length) : base;
  },
  extname: (path) => parsePath(path).ext,
  format(parts) {
    const { root, dir, base, name, ext } = validateType(parts, "pathObject", "object");
    const fileName = base || `${name || ""}${ext && !ext.startsWith(".") ? "." : ""}${ext || ""}`;
    return dir && dir !== root ? `${dir}/${fileName}` : `${root || ""}${fileName}`;
  },
  toNamespacedPath: (path) => path,
};

/** @type {any} */
export const pathModule = { ...FUNCTIONS, sep: "/", delimiter: ":" };
pathModule.posix = pathModule;
pathModule.win32 = defineUnsupported({ sep: "\\", delimiter: ";" }, "path.win32", Object.keys(FUNCTIONS).join(" "));
defineUnsupported(pathModule, "path", "matchesGlob");
