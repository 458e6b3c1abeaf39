// The modules `node:assert` and `node:assert/strict`.

import { copyStack } from "../expect/assertion-error.js";
import { formatValue } from "../expect/format.js";
import { countPassedNodeAssertion, trackAsyncAssertion } from "../expect/state.js";
import { captureThrown } from "../expect/values.js";
import { recordUnsupported } from "../failure.js";
import { onSettled } from "../runtime/promise.js";
import { recordAssertionOnPromise } from "../runtime/promise-misuse.js";
import { compareDeeply, isDeepStrictEqual, isLooselyEqual } from "./deep-equality.js";
import { AssertionError, createArgumentError, createFailure, createTypeError } from "./errors.js";
import { getPromise, rejectException, requireException } from "./exceptions.js";

export { isDeepStrictEqual };

/** @typedef {Record<string, (...args: any[]) => unknown>} Assertions */
/** @typedef {typeof requireException} ExceptionCheck */

/** @type {(operator: string, holds: (actual: any, expected: any) => boolean) => (...args: any[]) => void} */
const createComparison = (operator, holds) => (...args) => {
  if (args.length < 2) {
    throw createTypeError("ERR_MISSING_ARGS", 'The "actual" and "expected" arguments must be specified');
  }
  const [actual, expected, ...message] = args;
  if (!holds(actual, expected)) throw createFailure({ actual, expected, operator }, message);
};

/** @type {(operator: string, isMatchExpected: boolean) => (...args: any[]) => void} */
const createPatternAssertion = (operator, isMatchExpected) => (actual, expected, ...message) => {
  if (!(expected instanceof RegExp)) throw createArgumentError("regexp", "an instance of RegExp", expected);
  if (typeof actual === "string" && expected.test(actual) === isMatchExpected) return;
  const defaultMessage = typeof actual === "string" ? undefined : 'The "string" argument must be of type string.';
  throw createFailure({ actual, expected, operator, message: defaultMessage }, message);
};

/** @type {(operator: string, checkThrown: ExceptionCheck) => (...args: any[]) => void} */
const createThrowAssertion = (operator, checkThrown) => (action, ...args) => {
  if (typeof action !== "function") throw createArgumentError("fn", "of type function", action);
  checkThrown(operator, captureThrown(action), args);
};

/** @type {(operator: string, checkThrown: ExceptionCheck) => (...args: any[]) => unknown} */
const createRejectAssertion = (operator, checkThrown) => (source, ...args) => {
  const origin = new Error();
  return trackAsyncAssertion(`assert.${operator}()`, origin, (resolve, reject) => {
    const checkOutcome = (/** @type {{ value: unknown } | undefined} */ thrown) => {
      const failure = captureThrown(() => checkThrown(operator, thrown, args));
      if (!failure) return resolve(countPassedNodeAssertion(`assert.${operator}`, origin));
      reject(failure.value instanceof AssertionError ? copyStack(failure.value, origin) : failure.value);
    };
    onSettled(getPromise(source), () => checkOutcome(undefined), (value) => checkOutcome({ value }));
  });
};

/** @param {unknown[]} args */
function assertTruthy(...args) {
  if (args[0]) return;
  const message = args.length === 0
    ? "No value argument passed to `assert.ok()`"
    : "The expression evaluated to a falsy value";
  throw createFailure({ actual: args[0], expected: true, operator: "==", message }, args.slice(1));
}

/**
 * @param {boolean} skipPrototype
 * @returns {Assertions}
 */
function createAssertions(skipPrototype) {
  /** @type {Assertions} */
  const synchronous = {
    ok: assertTruthy,
    fail(message) {
      throw createFailure({ operator: "fail", message: "Failed" }, [message]);
    },
    ifError(actual) {
      if (actual === null || actual === undefined) return;
      const description = typeof actual.message === "string"
        ? actual.message || actual.constructor?.name
        : formatValue(actual);
      throw createFailure({ actual, expected: null, operator: "ifError" }, [
        `ifError got unwanted exception: ${description}`,
      ]);
    },
    equal: createComparison("==", isLooselyEqual),
    notEqual: createComparison("!=", (actual, expected) => !isLooselyEqual(actual, expected)),
    strictEqual: createComparison("strictEqual", Object.is),
    notStrictEqual: createComparison("notStrictEqual", (actual, expected) => !Object.is(actual, expected)),
    deepEqual: createComparison("deepEqual", (actual, expected) => compareDeeply(actual, expected, { isLoose: true })),
    notDeepEqual: createComparison(
      "notDeepEqual",
      (actual, expected) => !compareDeeply(actual, expected, { isLoose: true }),
    ),
    deepStrictEqual: createComparison(
      "deepStrictEqual",
      (actual, expected) => isDeepStrictEqual(actual, expected, skipPrototype),
    ),
    notDeepStrictEqual: createComparison(
      "notDeepStrictEqual",
      (actual, expected) => !isDeepStrictEqual(actual, expected, skipPrototype),
    ),
    partialDeepStrictEqual: createComparison(
      "partialDeepStrictEqual",
      (actual, expected) => compareDeeply(actual, expected, { isPartial: true }),
    ),
    match: createPatternAssertion("match", true),
    doesNotMatch: createPatternAssertion("doesNotMatch", false),
    throws: createThrowAssertion("throws", requireException),
    doesNotThrow: createThrowAssertion("doesNotThrow", rejectException),
  };
  return {
    ...wrapAssertions(synchronous, addCounting),
    rejects: createRejectAssertion("rejects", requireException),
    doesNotReject: createRejectAssertion("doesNotReject", rejectException),
  };
}

/** @typedef {(assertion: Assertions[string], name: string) => Assertions[string]} Wrapper */

/** @type {(assertions: Assertions, wrap: Wrapper) => Assertions} */
function wrapAssertions(assertions, wrap) {
  return Object.fromEntries(Object.entries(assertions).map(([name, assertion]) => [name, wrap(assertion, name)]));
}

/**
 * The marker tells `eventually` that the `undefined` of a passed assertion is not a missing result.
 * @type {Wrapper}
 */
function addCounting(assertion, name) {
  return (...args) => {
    assertion(...args);
    if (name === "ok" || name.startsWith("not")) recordAssertionOnPromise(args[0], args.slice(1));
    countPassedNodeAssertion(`assert.${name}`);
    "tapgate:procedure";
  };
}

/** @type {(assertions: Assertions) => Assertions} */
const makeStrict = (assertions) => ({
  ...assertions,
  equal: assertions.strictEqual,
  notEqual: assertions.notStrictEqual,
  deepEqual: assertions.deepStrictEqual,
  notDeepEqual: assertions.notDeepStrictEqual,
});

class Assert {
  AssertionError = AssertionError;

  /** @param {{ strict?: boolean, skipPrototype?: boolean, diff?: string }} [options] */
  constructor({ strict = true, skipPrototype = false, diff = "simple" } = {}) {
    if (diff !== "simple" && diff !== "full") {
      throw createTypeError(
        "ERR_INVALID_ARG_VALUE",
        `The property 'options.diff' must be 'simple' or 'full'. Received ${formatValue(diff)}`,
      );
    }
    const assertions = createAssertions(skipPrototype);
    Object.assign(this, strict ? makeStrict(assertions) : assertions);
  }
}

const ASSERTIONS = createAssertions(false);

/** @type {(assertions: Assertions) => any} */
const createModule = (assertions) =>
  Object.assign(addCounting(assertTruthy, "ok"), assertions, { AssertionError, Assert });

export const assert = createModule(ASSERTIONS);
assert.strict = createModule(makeStrict(ASSERTIONS));
assert.strict.strict = assert.strict;

/**
 * Creates the `t.assert` of `node:test`.
 * @param {() => void} onCall Runs before each assertion, which `t.plan` counts.
 */
export function createContextAssert(onCall) {
  const createSnapshotAssertion = (/** @type {string} */ name) => () => {
    throw recordUnsupported(`t.assert.${name} is not supported, because it needs a snapshot file`);
  };
  const assertions = {
    ...ASSERTIONS,
    snapshot: createSnapshotAssertion("snapshot"),
    fileSnapshot: createSnapshotAssertion("fileSnapshot"),
  };
  return wrapAssertions(assertions, (assertion) => (...args) => {
    onCall();
    return assertion(...args);
  });
}
