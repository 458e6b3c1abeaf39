// Arranges the formatted entries of an object on lines, with the same line breaks as Node.js.

import { stripEscapeSequences } from "./colors.js";

/** @typedef {import("./primitives.js").Context} Context */

const SEPARATOR_WIDTH = ", ".length;
const MAX_COLUMNS = 15;
/** An array with at most this many entries is not arranged in columns. */
const MAX_UNGROUPED_ENTRIES = 6;
/** The height of a character divided by its width. */
const CHARACTER_ASPECT_RATIO = 2.5;

/** @type {(context: Context, text: string) => number} */
const measureText = (context, text) => (context.colors ? stripEscapeSequences(text) : text).length;

/** @param {number[]} numbers */
const sumNumbers = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

/**
 * Arranges the short entries of a long array in a table that is roughly square, and returns its rows.
 * @type {(context: Context, entries: string[], list: any) => string[]}
 */
function groupIntoRows(context, entries, list) {
  const hasOmission = entries.length > (context.maxArrayLength ?? Infinity);
  const cells = hasOmission ? entries.slice(0, -1) : entries;
  const widths = cells.map((cell) => measureText(context, cell) + SEPARATOR_WIDTH);
  const maxWidth = widths.reduce((max, width) => Math.max(max, width), 0);
  const totalWidth = sumNumbers(widths);
  const hasSimilarWidths = totalWidth / maxWidth > 5 || maxWidth <= 6 + SEPARATOR_WIDTH;
  if (3 * maxWidth + context.indentation >= context.breakLength || !hasSimilarWidths) return entries;

  const effectiveWidth = Math.max(maxWidth - 3 - Math.sqrt(maxWidth - totalWidth / entries.length), 1);
  const columnCount = Math.min(
    Math.round(Math.sqrt(CHARACTER_ASPECT_RATIO * effectiveWidth * cells.length) / effectiveWidth),
    Math.floor((context.breakLength - context.indentation) / maxWidth),
    4 * context.compact,
    MAX_COLUMNS,
  );
  if (columnCount <= 1) return entries;

  const columnWidths = new Array(columnCount).fill(0);
  widths.forEach((width, index) => {
    columnWidths[index % columnCount] = Math.max(columnWidths[index % columnCount], width);
  });
  const isNumeric = entries.every((_, index) => ["number", "bigint"].includes(typeof list[index]));
  const paddedCells = cells.map((cell, index) => {
    const padding = " ".repeat(columnWidths[index % columnCount] - widths[index]);
    return isNumeric ? `${padding}${cell}, ` : `${cell}, ${padding}`;
  });
  const rows = [];
  for (let start = 0; start < cells.length; start += columnCount) {
    rows.push(paddedCells.slice(start, start + columnCount).join("").trimEnd().slice(0, -1));
  }
  return [...rows, ...entries.slice(cells.length)];
}

/** @type {(context: Context, entries: string[], reservedWidth: number, label: string) => boolean} */
function fitsOnLine(context, entries, reservedWidth, label) {
  const width = sumNumbers(entries.map((entry) => measureText(context, entry) + 1)) + reservedWidth;
  return width <= context.breakLength && !label.includes("\n");
}

/**
 * @param {Context} context
 * @param {string[]} entries
 * @param {{ label: string, open: string, close: string, list?: unknown }} shape
 * @param {number} level
 */
export function joinEntries(context, entries, { label, open, close, list }, level) {
  const lineBreak = `\n${" ".repeat(context.indentation)}`;
  if (context.compact === true) {
    const head = label ? `${open} ${label}` : open;
    if (fitsOnLine(context, entries, 0, label)) return `${head} ${entries.join(", ")} ${close}`;
    return `${head}${head.length === 1 ? " " : `${lineBreak}  `}${entries.join(`,${lineBreak}  `)} ${close}`;
  }
  const head = label ? `${label} ${open}` : open;
  const isGrouped = context.compact >= 1 && list && entries.length > MAX_UNGROUPED_ENTRIES;
  const rows = isGrouped ? groupIntoRows(context, entries, list) : entries;
  const isShallow = context.deepestLevel - level < context.compact && rows.length === entries.length;
  const reservedWidth = entries.length + context.indentation + open.length + label.length + 10;
  if (isShallow && fitsOnLine(context, entries, reservedWidth, label) && !entries.some((text) => text.includes("\n"))) {
    return `${head} ${entries.join(", ")} ${close}`;
  }
  return `${head}${lineBreak}  ${rows.join(`,${lineBreak}  `)}${lineBreak}${close}`;
}
