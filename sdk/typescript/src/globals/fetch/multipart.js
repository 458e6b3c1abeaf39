// Encodes and parses multipart/form-data.

import runtime from "tapgate:javascript/runtime";
import { File, getBlobBytes } from "../blob.js";
import { concatenateBytes, decodeLatin1, decodeUtf8, encodeUtf8 } from "../bytes.js";
import { FormData, listFormEntries } from "./form-data.js";

const BOUNDARY_BYTES = 12;

/** @param {string} text */
const normalizeLineBreaks = (text) => text.replace(/\r\n?|\n/g, "\r\n");

/** @param {string} name */
const escapeName = (name) => name.replace(/["\r\n]/g, encodeURIComponent);

/** @param {FormData} form */
export function encodeMultipart(form) {
  const boundary = `----formdata-${runtime.random(BOUNDARY_BYTES).toHex()}`;
  const chunks = listFormEntries(form).flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name="${escapeName(normalizeLineBreaks(name))}"`;
    if (typeof value === "string") return [encodeUtf8(`${head}\r\n\r\n${normalizeLineBreaks(value)}\r\n`)];
    const filename = value.name ? `; filename="${escapeName(value.name)}"` : "";
    const type = value.type || "application/octet-stream";
    return [encodeUtf8(`${head}${filename}\r\nContent-Type: ${type}\r\n\r\n`), getBlobBytes(value), encodeUtf8("\r\n")];
  });
  const bytes = concatenateBytes([...chunks, encodeUtf8(`--${boundary}--\r\n`)]);
  return { bytes, type: `multipart/form-data; boundary=${boundary}` };
}

/**
 * Returns the value of a parameter in a header such as Content-Type.
 * @type {(header: string, name: string) => string | undefined}
 */
function findParameter(header, name) {
  for (const [, key, quoted, unquoted] of header.matchAll(/;\s*([^\s=;]+)=(?:"([^"]*)"|([^\s;]*))/g)) {
    if (key.toLowerCase() === name) return quoted ?? unquoted;
  }
}

/** @type {(reason: string) => Error} */
const createParseError = (reason) =>
  new TypeError("Failed to parse body as FormData.", { cause: new TypeError(reason) });

/** @type {(bytes: Uint8Array, contentType: string) => FormData} */
export function parseMultipart(bytes, contentType) {
  const boundary = findParameter(contentType, "boundary");
  if (!boundary) throw createParseError("the Content-Type has no boundary");
  // Each character of this text is one byte, so an index is valid in both.
  const text = decodeLatin1(bytes);
  const delimiter = `\r\n--${boundary}`;
  const firstIndex = `\r\n${text}`.indexOf(delimiter);
  if (firstIndex < 0) throw createParseError("the body does not contain the boundary");
  const form = new FormData();
  for (let start = firstIndex + delimiter.length - 2; !text.startsWith("--", start);) {
    const headEnd = text.indexOf("\r\n\r\n", start);
    const end = text.indexOf(delimiter, headEnd);
    if (headEnd < 0 || end < 0) throw createParseError("the last part is incomplete");
    appendPart(form, decodeUtf8(bytes.subarray(start, headEnd)), bytes.subarray(headEnd + 4, end));
    start = end + delimiter.length;
  }
  return form;
}

/** @type {(form: FormData, head: string, contents: Uint8Array) => void} */
function appendPart(form, head, contents) {
  const disposition = /^content-disposition:(.*)/im.exec(head)?.[1] ?? "";
  const findName = (/** @type {string} */ key) =>
    findParameter(disposition, key)?.replace(/%(22|0D|0A)/gi, decodeURIComponent);
  const name = findName("name");
  if (name === undefined) throw createParseError("a part has no name");
  const extendedFilename = findParameter(disposition, "filename*")?.replace(/^utf-8''/i, "");
  const filename = extendedFilename === undefined ? findName("filename") : decodeURIComponent(extendedFilename);
  if (filename === undefined) return form.append(name, decodeUtf8(contents));
  form.append(
    name,
    new File([contents], filename, { type: /^content-type:(.*)/im.exec(head)?.[1].trim() ?? "text/plain" }),
  );
}
