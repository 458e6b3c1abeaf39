// Vitest's `assert`, which is Chai's. Each function runs the matcher of a Chai chain.

import { recordUnsupported } from "../../failure.js";
import { createAssertionError } from "../assertion-error.js";
import { runAssertion } from "../assertion.js";
import { createPredicateMatcher } from "../matchers/values.js";
import { beginExpectCall } from "../state.js";
import { expandAliases } from "./language.js";
import { CHAI_METHODS } from "./methods.js";
import { CHAI_PROPERTIES } from "./properties.js";

/** @typedef {import("../matchers/support.js").Matcher} Matcher */

/** @type {Record<string, (first: any, second: any) => boolean>} */
const OPERATORS = {
  "==": (first, second) => first == second,
  "===": (first, second) => first === second,
  "!=": (first, second) => first != second,
  "!==": (first, second) => first !== second,
  "<": (first, second) => first < second,
  "<=": (first, second) => first <= second,
  ">": (first, second) => first > second,
  ">=": (first, second) => first >= second,
};

/** @type {Record<string, Matcher>} */
const MATCHERS = {
  ...CHAI_PROPERTIES,
  ...CHAI_METHODS,
  looseEqual: (_context, received, expected) => ({ pass: received == expected, expected }),
  operator: (_context, received, relation, expected) => ({
    pass: OPERATORS[relation](received, expected),
    relation,
    expected,
  }),
  ifError(_context, received) {
    if (received) throw received;
    return { pass: true };
  },
  ...Object.fromEntries(
    ["Object", "Array", "String", "Number", "Boolean"].map((type) => [
      type,
      /** @type {Matcher} */ ((context, received) => CHAI_METHODS.a(context, received, type)),
    ]),
  ),
  defined: createPredicateMatcher("defined", (received) => received !== undefined),
};

/**
 * The key lists the functions, with `!` before a negated one. The value is the number of operands after the first,
 * and the flags and the matcher of the equivalent chain.
 * @type {Record<string, [number, string]>}
 */
const DEFINITIONS = {
  "ok isOk !notOk !isNotOk": [0, "ok"],
  "equal !notEqual": [1, "looseEqual"],
  "strictEqual !notStrictEqual": [1, "equal"],
  "deepEqual deepStrictEqual !notDeepEqual": [1, "eql"],
  isAbove: [1, "above"],
  isAtLeast: [1, "least"],
  isBelow: [1, "below"],
  isAtMost: [1, "most"],
  "isTrue !isNotTrue": [0, "true"],
  "isFalse !isNotFalse": [0, "false"],
  "isNull !isNotNull": [0, "null"],
  "isNaN !isNotNaN": [0, "NaN"],
  "exists !notExists": [0, "exist"],
  "isDefined !isUndefined": [0, "defined"],
  "isFunction isCallable !isNotFunction !isNotCallable": [0, "callable"],
  "isObject !isNotObject": [0, "Object"],
  "isArray !isNotArray": [0, "Array"],
  "isString !isNotString": [0, "String"],
  "isNumber !isNotNumber": [0, "Number"],
  "isBoolean !isNotBoolean": [0, "Boolean"],
  isFinite: [0, "finite"],
  isIterable: [0, "iterable"],
  "isEmpty empty !isNotEmpty !notEmpty": [0, "empty"],
  "isExtensible extensible !isNotExtensible !notExtensible": [0, "extensible"],
  "isSealed sealed !isNotSealed !notSealed": [0, "sealed"],
  "isFrozen frozen !isNotFrozen !notFrozen": [0, "frozen"],
  "typeOf !notTypeOf": [1, "a"],
  "instanceOf !notInstanceOf": [1, "instanceOf"],
  "include !notInclude": [1, "include"],
  "deepInclude !notDeepInclude": [1, "deep.include"],
  "nestedInclude !notNestedInclude": [1, "nested.include"],
  "deepNestedInclude !notDeepNestedInclude": [1, "deep.nested.include"],
  "ownInclude !notOwnInclude": [1, "own.include"],
  "deepOwnInclude !notDeepOwnInclude": [1, "deep.own.include"],
  "match !notMatch": [1, "match"],
  "property !notProperty": [1, "property"],
  "propertyVal !notPropertyVal": [2, "property"],
  "deepPropertyVal !notDeepPropertyVal": [2, "deep.property"],
  "ownProperty !notOwnProperty": [1, "own.property"],
  "ownPropertyVal !notOwnPropertyVal": [2, "own.property"],
  "deepOwnPropertyVal !notDeepOwnPropertyVal": [2, "deep.own.property"],
  "nestedProperty !notNestedProperty": [1, "nested.property"],
  "nestedPropertyVal !notNestedPropertyVal": [2, "nested.property"],
  "deepNestedPropertyVal !notDeepNestedPropertyVal": [2, "deep.nested.property"],
  lengthOf: [1, "lengthOf"],
  "hasAnyKeys !doesNotHaveAnyKeys": [1, "any.keys"],
  "hasAllKeys !doesNotHaveAllKeys": [1, "keys"],
  containsAllKeys: [1, "contains.keys"],
  "hasAnyDeepKeys !doesNotHaveAnyDeepKeys": [1, "any.deep.keys"],
  "hasAllDeepKeys !doesNotHaveAllDeepKeys": [1, "deep.keys"],
  containsAllDeepKeys: [1, "contains.deep.keys"],
  "throws throw Throw !doesNotThrow": [2, "throw"],
  operator: [2, "operator"],
  "closeTo approximately": [2, "closeTo"],
  "sameMembers !notSameMembers": [1, "members"],
  "sameDeepMembers !notSameDeepMembers": [1, "deep.members"],
  "sameOrderedMembers !notSameOrderedMembers": [1, "ordered.members"],
  "sameDeepOrderedMembers !notSameDeepOrderedMembers": [1, "deep.ordered.members"],
  "includeMembers !notIncludeMembers": [1, "contains.members"],
  "includeDeepMembers !notIncludeDeepMembers": [1, "contains.deep.members"],
  "includeOrderedMembers !notIncludeOrderedMembers": [1, "contains.ordered.members"],
  "includeDeepOrderedMembers !notIncludeDeepOrderedMembers": [1, "contains.deep.ordered.members"],
  oneOf: [1, "oneOf"],
  "containsSubset containSubset !doesNotContainSubset": [1, "containSubset"],
  ifError: [0, "ifError"],
};

const UNSUPPORTED_NAMES = "isNumeric isNotNumeric changes changesBy doesNotChange changesButNotBy increases " +
  "increasesBy doesNotIncrease increasesButNotBy decreases decreasesBy doesNotDecrease doesNotDecreaseBy decreasesButNotBy";

/** @type {(name: string, isNot: boolean, definition: [number, string]) => (...args: any[]) => unknown} */
function createAssertFunction(name, isNot, [operandCount, chainText]) {
  const flagNames = chainText.split(".");
  const matcher = MATCHERS[/** @type {string} */ (flagNames.pop())];
  const flags = Object.fromEntries(flagNames.map((flag) => [flag, true]));
  return (received, ...args) => {
    const operands = Array.from({ length: operandCount }, (_, index) => args[index]);
    const chain = { path: "assert", received, call: beginExpectCall(), isNot, flags, message: args[operandCount] };
    const { result } = runAssertion({ ...chain, flavor: "vitest", promise: "" }, name, matcher, operands);
    return matcher === MATCHERS.throw ? result?.subject : undefined;
  };
}

/** @type {any} */
export const chaiAssert = (/** @type {unknown} */ value, /** @type {unknown} */ message) =>
  chaiAssert.ok(value, message);

for (const [key, definition] of Object.entries(expandAliases(DEFINITIONS))) {
  const name = key.replace("!", "");
  chaiAssert[name] = createAssertFunction(name, name !== key, definition);
}

for (const name of UNSUPPORTED_NAMES.split(" ")) {
  chaiAssert[name] = () => {
    throw recordUnsupported(`Chai's assert.${name} is not supported`);
  };
}

chaiAssert.fail = (/** @type {any[]} */ ...args) => {
  const [actual, expected, message] = args.length < 2 ? [undefined, undefined, args[0]] : args;
  throw createAssertionError({ summary: message || "assert.fail()" }, { expected, actual });
};
