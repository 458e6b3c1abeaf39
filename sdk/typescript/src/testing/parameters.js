// Reads the property names that a function destructures from one of its parameters.

import { getOriginalSource } from "./async-functions.js";

const TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`|\.\.\.|[\p{ID_Continue}$]+|=>|\S/gsu;

/**
 * Returns undefined if the parameter exists and is not an object pattern.
 * @param {Function} body
 * @param {number} parameterIndex
 * @returns {string[] | undefined}
 */
export function listDestructuredNames(body, parameterIndex) {
  const names = [];
  let depth = 0;
  let currentIndex = 0;
  let previousToken = "";
  for (const [token] of getOriginalSource(body).matchAll(TOKEN)) {
    // An arrow function with one parameter needs no parentheses.
    if (depth === 0 && token === "=>") return parameterIndex === 0 ? undefined : [];
    const isClosing = ")]}".includes(token);
    const startsElement = ["(", "{", ","].includes(previousToken) && !isClosing;
    if (currentIndex === parameterIndex && startsElement) {
      if (depth === 1 && token !== "{") return undefined;
      if (depth === 2 && previousToken !== "(") {
        if (token === "...") throw new TypeError("a rest property cannot select fixtures; name each one");
        names.push(token.replace(/^["']|["']$/g, ""));
      }
    }
    if ("([{".includes(token)) depth++;
    else if (isClosing && --depth === 0) break;
    else if (token === "," && depth === 1) currentIndex++;
    previousToken = token;
  }
  return names;
}
