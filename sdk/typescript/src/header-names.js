// Header names reach a scenario in lower case, so `Set-Cookie` would never be found in a list of them.

/** @type {Set<unknown>} */
const receivedNames = new Set();

/**
 * Remembers the names of a response's headers, and returns the headers.
 * @param {[string, string][]} headers
 */
export function registerHeaderNames(headers) {
  for (const [name] of headers) receivedNames.add(name);
  return headers;
}

/**
 * Returns `item` with its name in lower case if `collection` is an array of header names or of
 * `[name, value]` entries, and otherwise unchanged.
 * @param {unknown} collection
 * @param {unknown} item
 */
export function normalizeHeaderName(collection, item) {
  if (!Array.isArray(collection)) return item;
  if (Array.isArray(item) && typeof item[0] === "string") {
    const isEntryList = collection.every((entry) => Array.isArray(entry) && receivedNames.has(entry[0]));
    return isEntryList ? item.with(0, item[0].toLowerCase()) : item;
  }
  if (typeof item !== "string") return item;
  return collection.every((name) => receivedNames.has(name)) ? item.toLowerCase() : item;
}
