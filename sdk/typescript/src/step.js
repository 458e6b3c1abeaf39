import assert from "tapgate:scenario/assert@0.1.1";
import { rejectSurplusArguments, validateArguments } from "./arguments.js";
import { describeType, isThenable, toText } from "./conversions.js";
import { isGenerator } from "./condition.js";
import { getFailedCheckCount, recordFailure } from "./failure.js";
import { inspectValue } from "./globals/inspect.js";
import { onSettled, Promise } from "./runtime/promise.js";
import { getCurrentScope } from "./runtime/scope.js";

/** @type {(...args: any[]) => any} */
export const step = (...args) => {
  const [name, body] = args;
  validateArguments(() => {
    rejectSurplusArguments("step", args, 2);
    if (typeof body !== "function") throw new TypeError(`a step needs a function, not ${describeType(body)}`);
    assert.beginStep(toText(name, "a step's name"));
  });
  const scope = getCurrentScope();
  // A poll ends the steps that were left open in it.
  const endStep = () => scope.isOpen && assert.endStep();
  const initialFailureCount = getFailedCheckCount();
  /** @type {(value: unknown, origin?: Error) => void} */
  const checkResult = (value, origin) => {
    // The `false` of a failed check is recorded already.
    if (value === false && getFailedCheckCount() > initialFailureCount) return;
    const description = describeInvalidResult(value);
    if (description) recordFailure(`the step \`${name}\` ${description}`, origin ?? new Error());
  };
  let result;
  try {
    result = body();
    checkResult(result);
  } finally {
    if (!isThenable(result)) endStep();
  }
  if (!isThenable(result)) return result;
  const origin = new Error();
  return new Promise((resolve, reject) =>
    onSettled(result, (value) => {
      checkResult(value, origin);
      endStep();
      resolve(value);
    }, (error) => {
      endStep();
      reject(error);
    })
  );
};

/**
 * Describes a return value that fails a step or the scenario.
 * @param {unknown} value
 */
export function describeInvalidResult(value) {
  if (value === false) return "returned false\nto use it as data, return it inside an object";
  if (value instanceof Error) {
    return `returned an error: ${inspectValue(value)}\nto use it as data, return it inside an object`;
  }
  if (isGenerator(value)) return "returned a generator, whose body never ran\nuse a function without `*` and `yield`";
}
