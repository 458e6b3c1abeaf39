// The matchers that examine the calls of a mock function.

import { isMockFunction } from "../values.js";
import {
  isEqual,
  isEqualMember,
  rejectArgument,
  requireArgument,
  requireCount,
  requireExpected,
  requireReceived,
} from "./support.js";

/** @typedef {import("./support.js").Matcher} Matcher */
/** @typedef {import("./support.js").MatcherContext} MatcherContext */

/** @param {any} received */
function getMockState(received) {
  requireReceived(isMockFunction(received), "a mock function or a spy", received);
  return received.mock;
}

/** @type {(context: MatcherContext, call: unknown[], expected: unknown[]) => boolean} */
const hasArguments = (context, call, expected) =>
  call.length === expected.length && call.every((argument, index) => isEqual(context, argument, expected[index]));

/**
 * Creates the five matchers over one list of a mock's records.
 * @param {string[]} names The matchers for: at least one record, their count, any, the last and the nth.
 * @param {string} noun
 * @param {(state: any) => any[]} listRecords
 * @param {(record: any) => boolean} isCounted
 * @param {(context: MatcherContext, record: any, args: unknown[]) => boolean} isMatch
 * @returns {Record<string, Matcher>}
 */
function createRecordMatchers(names, noun, listRecords, isCounted, isMatch) {
  /** @type {(context: MatcherContext, records: any[], args: unknown[], relation: string) => any} */
  const matchRecords = (context, records, args, relation) => ({
    pass: records.some((record) => isCounted(record) && isMatch(context, record, args)),
    relation: `${relation} ${noun} with`,
    expected: noun === "call" ? args : args[0],
    actual: records.length === 1 ? records[0] : records,
    detail: records.length === 0 ? `there is no such ${noun}` : undefined,
  });
  const getRecords = (/** @type {unknown} */ received) => listRecords(getMockState(received));
  /** @type {Matcher[]} */
  const matchers = [
    (context, received, argument) => {
      rejectArgument(context, argument);
      const records = getRecords(received);
      return { pass: records.some(isCounted), relation: `at least one ${noun}`, actual: records };
    },
    (context, received, expected) => {
      requireCount(context, expected);
      const actual = getRecords(received).filter(isCounted).length;
      return { pass: actual === expected, expected, actual, detail: `the value is the ${noun} count` };
    },
    (context, received, ...args) => matchRecords(context, getRecords(received), args, "a"),
    (context, received, ...args) => matchRecords(context, getRecords(received).slice(-1), args, "a last"),
    (context, received, ordinal, ...args) => {
      requireArgument(Number.isSafeInteger(ordinal) && ordinal > 0, "`n`", "a positive integer", ordinal);
      return matchRecords(context, getRecords(received).slice(ordinal - 1, ordinal), args, `as number ${ordinal}, a`);
    },
  ];
  return Object.fromEntries(names.map((name, index) => [name, matchers[index]]));
}

/** @type {(context: MatcherContext, result: { value: unknown }, args: unknown[]) => boolean} */
const hasValue = (context, result, [expected]) => isEqualMember(context, result.value, expected);

/** @type {Record<string, Matcher>} */
export const MOCK_MATCHERS = {
  ...createRecordMatchers(
    [
      "toHaveBeenCalled",
      "toHaveBeenCalledTimes",
      "toHaveBeenCalledWith",
      "toHaveBeenLastCalledWith",
      "toHaveBeenNthCalledWith",
    ],
    "call",
    (state) => state.calls,
    () => true,
    hasArguments,
  ),
  ...createRecordMatchers(
    ["toHaveReturned", "toHaveReturnedTimes", "toHaveReturnedWith", "toHaveLastReturnedWith", "toHaveNthReturnedWith"],
    "return",
    (state) => state.results,
    (result) => result.type === "return",
    hasValue,
  ),
};

/** The names that Jest had before version 30. */
export const MOCK_MATCHER_ALIASES = {
  toBeCalled: "toHaveBeenCalled",
  toBeCalledTimes: "toHaveBeenCalledTimes",
  toBeCalledWith: "toHaveBeenCalledWith",
  lastCalledWith: "toHaveBeenLastCalledWith",
  nthCalledWith: "toHaveBeenNthCalledWith",
  toReturn: "toHaveReturned",
  toReturnTimes: "toHaveReturnedTimes",
  toReturnWith: "toHaveReturnedWith",
  lastReturnedWith: "toHaveLastReturnedWith",
  nthReturnedWith: "toHaveNthReturnedWith",
};

/** @type {(isBefore: boolean) => Matcher} */
const createOrderMatcher = (isBefore) => (_context, received, other, requiresFirstCall = true) => {
  requireExpected(isMockFunction(other), "a mock function or a spy", other);
  const orders = [getMockState(received), other.mock].map((state) => state.invocationCallOrder[0]);
  const [earlier, later] = isBefore ? orders : orders.reverse();
  const pass = earlier === undefined ? !requiresFirstCall : earlier < later;
  return { pass, relation: `first called ${isBefore ? "before" : "after"}`, expected: other };
};

/** @type {Record<string, Matcher>} */
export const VITEST_MOCK_MATCHERS = {
  ...createRecordMatchers(
    ["toHaveResolved", "toHaveResolvedTimes", "toHaveResolvedWith", "toHaveLastResolvedWith", "toHaveNthResolvedWith"],
    "resolution",
    (state) => state.settledResults,
    (result) => result.type === "fulfilled",
    hasValue,
  ),
  toHaveBeenCalledOnce: (context, received) => MOCK_MATCHERS.toHaveBeenCalledTimes(context, received, 1),
  toHaveBeenCalledExactlyOnceWith(context, received, ...expected) {
    const { calls } = getMockState(received);
    const pass = calls.length === 1 && hasArguments(context, calls[0], expected);
    return { pass, relation: "exactly one call, with", expected, actual: calls };
  },
  toHaveBeenCalledBefore: createOrderMatcher(true),
  toHaveBeenCalledAfter: createOrderMatcher(false),
};
