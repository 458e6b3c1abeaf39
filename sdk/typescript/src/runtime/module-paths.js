// Conversions of the absolute guest paths that identify modules.

/** @param {string} path */
export function getDirectory(path) {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

/** @param {string} path */
export function toFileUrl(path) {
  return `file://${encodeURI(path).replace(/[?#]/g, encodeURIComponent)}`;
}

/**
 * Converts a `file:` URL to a path, and returns any other text unchanged.
 * @param {string} text
 */
export function toFilePath(text) {
  return text.startsWith("file:") ? decodeURIComponent(new URL(text).pathname) : text;
}
