// The asymmetric matchers, such as `expect.any`.

import { isThenable } from "../conversions.js";
import { EQUALS } from "./equality.js";
import { customTesters } from "./extensions.js";
import { formatValue } from "./format.js";
import { isCloseTo, requireArgument } from "./matchers/support.js";
import { getTypeTag, isObject, listKeys } from "./values.js";

/** @typedef {import("./equality.js").Tester} Tester */

export class AsymmetricMatcher {
  $$typeof = Symbol.for("jest.asymmetricMatcher");
  #matches;

  /**
   * @param {string} name
   * @param {unknown} sample
   * @param {(received: any, testers: Tester[]) => unknown} matches
   * @param {string} [description] Replaces the name and the sample in messages and snapshots.
   */
  constructor(name, sample, matches, description) {
    this.name = name;
    this.sample = sample;
    this.#matches = matches;
    if (description) Object.defineProperty(this, "toAsymmetricMatcher", { value: () => description });
  }

  /**
   * @param {unknown} received
   * @param {Tester[]} [testers]
   */
  asymmetricMatch(received, testers = customTesters) {
    return Boolean(this.#matches(received, testers));
  }

  toString() {
    return this.name;
  }
}

/** The constructors that `expect.any` also matches by `typeof`. */
const TYPE_NAMES = new Map(
  /** @type {[unknown, string][]} */ ([
    [String, "string"],
    [Number, "number"],
    [Boolean, "boolean"],
    [BigInt, "bigint"],
    [Symbol, "symbol"],
  ]),
);

/** @param {any} type */
export function createAnyMatcher(type) {
  requireArgument(typeof type === "function", "the argument of expect.any", "a constructor", type);
  return new AsymmetricMatcher("Any", type, (received) => {
    if (type === Object) return typeof received === "object";
    return TYPE_NAMES.get(type) === `${typeof received}` || received instanceof type;
  }, `Any<${type.name || "<anonymous>"}>`);
}

export function createAnythingMatcher() {
  return new AsymmetricMatcher("Anything", undefined, (received) => (received ?? null) !== null, "Anything");
}

/**
 * Returns the matchers that exist both on `expect` and, inverted, on `expect.not`.
 * @param {import("./equality.js").Flavor} flavor
 * @param {boolean} isInverted
 * @returns {Record<string, (...args: any[]) => AsymmetricMatcher>}
 */
export function createInvertibleMatchers(flavor, isInverted) {
  const equals = EQUALS[flavor];
  const not = isInverted ? "Not" : "";
  /** @type {(name: string, sample: unknown, matches: (received: any, testers: Tester[]) => unknown) => any} */
  const createMatcher = (name, sample, matches) =>
    new AsymmetricMatcher(name, sample, (received, testers) => Boolean(matches(received, testers)) !== isInverted);
  return {
    stringContaining(sample) {
      requireArgument(getTypeTag(sample) === "String", "the argument of expect.stringContaining", "a string", sample);
      const matches = (/** @type {any} */ received) => getTypeTag(received) === "String" && received.includes(sample);
      return createMatcher(`String${not}Containing`, sample, matches);
    },
    stringMatching(sample) {
      const isValid = ["String", "RegExp"].includes(getTypeTag(sample));
      requireArgument(isValid, "the argument of expect.stringMatching", "a string or a RegExp", sample);
      const pattern = new RegExp(sample);
      const matches = (/** @type {any} */ received) => getTypeTag(received) === "String" && pattern.test(received);
      return createMatcher(`String${not}Matching`, pattern, matches);
    },
    arrayContaining: (sample) =>
      createMatcher(`Array${not}Containing`, sample, (received, testers) => {
        requireArgument(Array.isArray(sample), "the argument of expect.arrayContaining", "an array", sample);
        return sample.every((/** @type {unknown} */ item) =>
          Array.isArray(received) && received.some((candidate) => equals(item, candidate, testers))
        );
      }),
    arrayOf: (sample) =>
      createMatcher(
        `${not}ArrayOf`,
        sample,
        (received, testers) => Array.isArray(received) && received.every((item) => equals(sample, item, testers)),
      ),
    objectContaining: (sample) =>
      createMatcher(`Object${not}Containing`, sample, (received, testers) => {
        requireArgument(isObject(sample), "the argument of expect.objectContaining", "an object", sample);
        if (flavor === "jest" && received !== null && Object(received) !== received) return false;
        return listKeys(sample).every((key) =>
          received && key in Object(received) && equals(sample[key], received[key], testers)
        );
      }),
    closeTo(sample, precision = 2) {
      requireArgument(typeof sample === "number", "the argument of expect.closeTo", "a number", sample);
      requireArgument(typeof precision === "number", "the precision of expect.closeTo", "a number", precision);
      const name = `Number${not}CloseTo`;
      return new AsymmetricMatcher(
        name,
        [sample, precision],
        (received) => getTypeTag(received) === "Number" && isCloseTo(received, sample, precision) !== isInverted,
        `${name} ${formatValue(sample)} (${precision} ${precision === 1 ? "digit" : "digits"})`,
      );
    },
    schemaMatching(schema) {
      const standard = schema?.["~standard"];
      requireArgument(standard?.validate, "the argument of expect.schemaMatching", "a Standard Schema", schema);
      return new AsymmetricMatcher(`Schema${not}Matching`, schema, (received) => {
        const result = standard.validate(received);
        if (isThenable(result)) throw new TypeError("expect.schemaMatching does not support an asynchronous schema");
        return !result.issues?.length !== isInverted;
      }, `Schema${not}Matching`);
    },
  };
}
