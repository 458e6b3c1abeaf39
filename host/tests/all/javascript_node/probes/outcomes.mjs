// Evaluates a list of probes. The same file runs under Node.js and under tapgate, and the outcomes must be equal.

function serializeValue(value) {
  if (value instanceof Error) return { error: value.name, code: value.code };
  if (value instanceof ArrayBuffer) return `ArrayBuffer ${[...new Uint8Array(value)]}`;
  if (ArrayBuffer.isView(value)) return `${value.constructor.name} ${[...value]}`;
  if (Array.isArray(value)) return Array.from(value, serializeValue);
  if (typeof value !== "object" || value === null) return `${typeof value} ${Object.is(value, -0) ? "-0" : String(value)}`;
  return Object.fromEntries(Object.keys(value).sort().map((key) => [key, serializeValue(value[key])]));
}

/** Returns the JSON of each probe's result or error. A probe that throws a ReferenceError is itself wrong. */
export async function evaluateProbes(probes) {
  const outcomes = [];
  for (const probe of probes) {
    try {
      outcomes.push(JSON.stringify(serializeValue(await probe())));
    } catch (error) {
      if (error instanceof ReferenceError) throw error;
      outcomes.push(`throws ${JSON.stringify(serializeValue(error))}`);
    }
  }
  return outcomes;
}

/** Returns a probe for each combination of the items of `lists`. */
export function combine(action, ...lists) {
  const combinations = lists.reduce((rows, list) => rows.flatMap((row) => list.map((item) => [...row, item])), [[]]);
  return combinations.map((args) => async () => {
    try {
      return [args.filter((value) => Object(value) !== value), await action(...args)];
    } catch (error) {
      return [args.filter((value) => Object(value) !== value), error];
    }
  });
}

export function getMessage(action) {
  try {
    action();
  } catch (error) {
    return String(error);
  }
}
