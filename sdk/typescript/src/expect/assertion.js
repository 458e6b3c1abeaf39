// Runs one matcher on the subject of an `expect` chain, now or once its promise or poll provides the value.

import { isThenable } from "../conversions.js";
import { onSettled, Promise } from "../runtime/promise.js";
import { recordAssertionOnPromise } from "../runtime/promise-misuse.js";
import { AssertionError, copyStack, createAssertionError } from "./assertion-error.js";
import { callCustomMatcher, convertCustomResult } from "./custom-matchers.js";
import { customMatchers } from "./extensions.js";
import { formatValue } from "./format.js";
import { requireReceived } from "./matchers/support.js";
import { startPoll } from "./polling.js";
import {
  countPassedAssertion,
  getTestState,
  markExpectCallUsed,
  recordSoftFailure,
  trackAsyncAssertion,
} from "./state.js";

/** @typedef {import("./matchers/support.js").Matcher} Matcher */
/** @typedef {import("./matchers/support.js").MatcherResult} MatcherResult */

/**
 * @typedef {object} ChainState
 * @property {any} received
 * @property {import("./state.js").ExpectCall} call
 * @property {string} path The source text of the chain so far, for messages.
 * @property {string} [message]
 * @property {boolean} [isSoft]
 * @property {{ timeout: number, interval: number }} [poll]
 * @typedef {ChainState & import("./matchers/support.js").MatcherContext} Chain
 */

/** Every promise passes these matchers, and most negated ones. */
const PRESENCE_MATCHERS = ["toBeTruthy", "toBeDefined", "ok", "exist", "exists"];

/** @type {(chain: Chain, summary: string) => string} */
const addUserMessage = ({ message }, summary) => message ? `${message}: ${summary}` : summary;

/**
 * @param {Chain} chain
 * @param {string} label
 * @param {unknown} received
 * @param {MatcherResult} result
 */
function createFailure(chain, label, received, result) {
  const { expected, relation, detail, message, isPreformatted } = result;
  const actual = "actual" in result ? result.actual : received;
  const format = isPreformatted ? String : formatValue;
  const expectation = [chain.isNot && "not", relation, "expected" in result && format(expected)];
  const text = message && !("expected" in result) ? {} : {
    expected: expectation.filter(Boolean).join(" "),
    actual: format(actual),
  };
  const summary = addUserMessage(chain, message?.() ?? [label, detail].filter(Boolean).join("\n"));
  const error = createAssertionError({ summary, ...text }, { expected, actual });
  if (message) error.message = summary;
  if (chain.flavor === "jest") Object.assign(error, { matcherResult: { ...result, actual, message: error.message } });
  return error;
}

/**
 * Throws if the assertion fails. Returns its result, or a promise if the matcher is asynchronous.
 * @type {(chain: Chain, name: string, label: string, matcher: Matcher | undefined, received: unknown, args: unknown[]) => any}
 */
function evaluateMatcher(chain, name, label, matcher, received, args) {
  if (chain.flavor === "jest") getTestState().expectCount++;
  const checkResult = (/** @type {MatcherResult} */ result) => {
    if (result.pass === chain.isNot) throw createFailure(chain, label, received, result);
    if (chain.isNot ? name !== "toBeInstanceOf" : PRESENCE_MATCHERS.includes(name)) {
      recordAssertionOnPromise(received, args);
    }
    countPassedAssertion(label);
    return result;
  };
  if (matcher && !customMatchers.has(name)) return checkResult(matcher(chain, received, ...args));
  const checkCustomResult = (/** @type {unknown} */ result) => checkResult(convertCustomResult(name, chain, result));
  const result = callCustomMatcher(name, chain, received, args);
  return isThenable(result) ? Promise.resolve(result).then(checkCustomResult) : checkCustomResult(result);
}

/**
 * Returns a promise of the value that `resolves` or `rejects` passes to the matcher.
 * @param {Chain} chain
 * @param {string} label
 */
function unwrapPromise(chain, label) {
  const { received, flavor, promise: modifier } = chain;
  const isCalled = typeof received === "function" && (modifier === "rejects" || flavor === "jest");
  const promise = isCalled ? received() : received;
  requireReceived(isThenable(promise), "a promise", promise);
  /** @type {(isExpected: boolean, outcome: string) => (value: unknown) => unknown} */
  const createHandler = (isExpected, outcome) => (value) => {
    if (isExpected) return { value };
    const summary = addUserMessage(chain, `${label}\nthe promise was ${outcome}`);
    const expected = `a promise that ${modifier}`;
    throw createAssertionError({ summary, expected, actual: formatValue(value) }, { actual: value });
  };
  return Promise.resolve(promise).then(
    createHandler(modifier === "resolves", "fulfilled"),
    createHandler(modifier === "rejects", "rejected"),
  );
}

/**
 * @param {Chain} chain
 * @param {string} label
 * @param {(resolve: () => void, reject: (error: unknown) => void) => void} executor
 */
function trackChain(chain, label, executor) {
  return trackAsyncAssertion(label, chain.call.origin, (resolve, reject) =>
    executor(() => resolve(), (error) => {
      if (error instanceof AssertionError) copyStack(error, chain.call.origin);
      if (chain.isSoft) resolve(recordSoftFailure(error));
      else reject(error);
    }), chain.poll !== undefined);
}

/**
 * @param {Chain} chain
 * @param {string} name
 * @param {Matcher | undefined} matcher Undefined for a custom matcher.
 * @param {unknown[] | undefined} args Undefined for a Chai assertion that is a property.
 * @returns {{ pending?: PromiseLike<void>, result?: MatcherResult }}
 */
export function runAssertion(chain, name, matcher, args) {
  markExpectCallUsed(chain.call);
  const label = `${chain.path}.${name}${args ? `(${args.length > 0 ? "expected" : ""})` : ""}`;
  const evaluate = (/** @type {unknown} */ value) => evaluateMatcher(chain, name, label, matcher, value, args ?? []);
  /** @type {(promise: unknown) => { pending: PromiseLike<void> }} */
  const trackPromise = (promise) => ({
    pending: trackChain(chain, label, (resolve, reject) => onSettled(promise, resolve, reject)),
  });
  if (chain.poll) {
    /** @type {import("./polling.js").PollRequest["attempt"]} */
    const attempt = (signal) => Promise.resolve(chain.received({ signal })).then(evaluate);
    const request = { ...chain.poll, name: label, origin: chain.call.origin, attempt };
    return { pending: trackChain(chain, label, (resolve, reject) => startPoll(request, resolve, reject)) };
  }
  if (chain.promise) return trackPromise(unwrapPromise(chain, label).then(({ value }) => evaluate(value)));
  try {
    const result = evaluate(chain.received);
    return isThenable(result) ? trackPromise(result) : { result };
  } catch (error) {
    if (!chain.isSoft) throw error;
    recordSoftFailure(error);
    return {};
  }
}
