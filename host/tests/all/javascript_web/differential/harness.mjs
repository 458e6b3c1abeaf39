// Evaluates cases, so that their results under Node.js and under tapgate can be compared.

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const describeError = (error) => error instanceof Error ? `throws ${error.name}` : ["throws", error];

/** Returns the result of `action`, or the name of its error. */
export async function captureResult(action) {
  try {
    return await action();
  } catch (error) {
    return describeError(error);
  }
}

export const captureResults = (...actions) => Promise.all(actions.map(captureResult));

function encodeValue(_key, value) {
  if (value === undefined) return "<undefined>";
  if (value instanceof ArrayBuffer) return { buffer: [...new Uint8Array(value)] };
  if (value instanceof Uint8Array) return { bytes: [...value] };
  return value instanceof Error ? `${value.name}: ${value.message}` : value;
}

/** Returns one line for each case. */
export async function evaluateCases(cases, baseUrl) {
  const lines = [];
  for (const [name, evaluate] of Object.entries(cases)) {
    lines.push(`${name}: ${JSON.stringify(await evaluate(baseUrl), encodeValue)}`.replaceAll(baseUrl, "BASE"));
  }
  return lines.join("\n");
}
