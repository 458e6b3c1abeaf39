// ANSI styles.

/**
 * The parameters that start and end each style.
 * @type {Record<string, [number, number]>}
 */
export const COLORS = {
  reset: [0, 0],
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  blink: [5, 25],
  inverse: [7, 27],
  hidden: [8, 28],
  strikethrough: [9, 29],
  doubleunderline: [21, 24],
  framed: [51, 54],
  overlined: [53, 55],
  gray: [90, 39],
  grey: [90, 39],
  bgGray: [100, 49],
};
"Black Red Green Yellow Blue Magenta Cyan White".split(" ").forEach((name, index) => {
  COLORS[name.toLowerCase()] = [30 + index, 39];
  COLORS[`bg${name}`] = [40 + index, 49];
  COLORS[`${name.toLowerCase()}Bright`] = [90 + index, 39];
  COLORS[`bg${name}Bright`] = [100 + index, 49];
});

/** @type {Record<string, string>} */
export const STYLES = {
  special: "cyan",
  number: "yellow",
  bigint: "yellow",
  boolean: "yellow",
  undefined: "grey",
  null: "bold",
  string: "green",
  symbol: "green",
  date: "magenta",
  regexp: "red",
  module: "underline",
};

/** @type {(text: string, color: string) => string} */
export function applyColor(text, color) {
  return COLORS[color] ? `\x1b[${COLORS[color][0]}m${text}\x1b[${COLORS[color][1]}m` : text;
}

/** @param {string} text */
export function stripEscapeSequences(text) {
  // deno-lint-ignore no-control-regex
  return text.replace(/\x1b\].*?(?:\x07|\x1b\\|\x9c)|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[()#]?[0-~]/g, "");
}
