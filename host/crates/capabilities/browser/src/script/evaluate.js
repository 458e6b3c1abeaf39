// Evaluates a scenario's expression and returns its value as JSON.
// deno-lint-ignore-file no-unused-vars -- page.rs calls it

async function evaluateExpression(expression) {
  // These values would serialize as null or {}, which would pass a check for an absent value.
  const rejectLossyValue = (key, value) => {
    const isLossy = typeof value === "function" ? key === "" : [Node, Map, Set].some((type) => value instanceof type);
    if (!isLossy) return value;
    throw new TypeError(
      `JSON cannot represent this ${value.constructor.name}; call it, read from it, or end the script with "; null"`,
    );
  };
  return JSON.stringify(await (0, eval)(expression), rejectLossyValue) ?? "null";
}
