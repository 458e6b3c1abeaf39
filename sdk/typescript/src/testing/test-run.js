// The state of one execution of a test, or of the `beforeAll` or `afterAll` hooks of a group.

import tests from "tapgate:scenario/tests@0.1.1";
import { AbortController } from "../globals/abort.js";
import { cancelOperations } from "../runtime/operations.js";
import { InterruptionError, invokeCallback } from "./invocation.js";

/** @typedef {import("./tree.js").Callback} Callback */

/** `context.skip()` throws it to end the test. */
export const SKIP_SIGNAL = Object.freeze(new Error("the test was skipped"));

/**
 * The runs that have not ended. A subtest follows its parent.
 * @type {TestRun[]}
 */
export const activeRuns = [];

export class TestRun {
  /** @type {import("./report.js").TestFailure[]} */
  failures = [];
  /** @type {string | undefined} */
  skipReason;
  /** @type {string | undefined} */
  todoReason;
  /**
   * The functions that `before` hooks returned, and the teardown of fixtures. They run in reverse order.
   * @type {Callback[]}
   */
  cleanups = [];
  /**
   * They run after `cleanups`, in reverse order.
   * @type {Callback[]}
   */
  finishCallbacks = [];
  /**
   * They run last, and only after a failure.
   * @type {Callback[]}
   */
  failureCallbacks = [];
  /**
   * Settles when the subtests that have been declared have ended.
   * @type {unknown}
   */
  subtestQueue;
  /** The number of subtests that ran without being skipped. */
  completedSubtestCount = 0;
  /** @type {number | undefined} */
  plannedCount;
  /** The assertions and subtests that count towards `plannedCount`. */
  actualCount = 0;
  isInterrupted = false;
  acceptsSubtests = true;
  hasEnded = false;
  /** @type {any} */
  context = {};
  /** @type {AbortController | undefined} */
  #abortController;

  /**
   * @param {import("./tree.js").TestNode} node
   * @param {TestRun} [parent]
   */
  constructor(node, parent) {
    this.node = node;
    this.parent = parent;
    this.todoReason = node.findOption("todoReason");
    this.plannedCount = node.options.plan;
  }

  get signal() {
    this.#abortController ??= new AbortController();
    return this.#abortController.signal;
  }

  /** @param {unknown} [reason] */
  abortSignal(reason) {
    this.#abortController?.abort(reason);
  }

  /**
   * A failure after the end of this run goes to the run that is active then, so that it is not lost.
   * @param {import("./report.js").TestFailure} failure
   */
  addFailure(failure) {
    if (this.hasEnded) tests.disableRetry();
    (this.hasEnded ? activeRuns.at(-1) ?? this : this).failures.push(failure);
  }

  /** @param {Callback} callback */
  getTimeout(callback) {
    const { node } = this;
    const { settings } = node.file;
    if (callback === node.callback) {
      return node.findOption("timeout") ?? settings.testTimeout ?? node.flavor.testTimeout;
    }
    return callback.timeout ?? settings.hookTimeout ?? callback.flavor.hookTimeout;
  }

  /**
   * Calls the test or a hook, and returns its result. An error becomes a failure of this run.
   * @param {Callback} callback
   * @returns {import("./invocation.js").Routine<unknown>}
   */
  *invoke(callback) {
    const isTestBody = callback === this.node.callback;
    const addError = (/** @type {unknown} */ error) => {
      const prefix = isTestBody || error instanceof InterruptionError ? "" : `in ${callback.label}: `;
      this.addFailure({ error, origin: callback.origin, prefix, isExpectable: isTestBody });
    };
    try {
      const signal = isTestBody ? this.node.options.signal : undefined;
      const options = { context: this.context, timeout: this.getTimeout(callback), signal, onLateError: addError };
      return (yield invokeCallback(callback, options)).value;
    } catch (error) {
      if (error !== SKIP_SIGNAL) addError(error);
      if (!(error instanceof InterruptionError)) return;
      this.isInterrupted = true;
      this.abortSignal(error);
      // A response would resume the function in the middle of a later test.
      if (!this.parent) cancelOperations();
    }
  }

  /**
   * Wraps a function that the runner calls without arguments.
   * @param {() => unknown} action
   * @param {string} label
   * @returns {Callback}
   */
  createStep(action, label, origin = this.node.origin) {
    return { body: () => action(), label, flavor: this.node.flavor, origin };
  }

  /**
   * Calls each of `callbacks`, the last one first, and empties the list.
   * @param {Callback[]} callbacks
   * @returns {import("./invocation.js").Routine}
   */
  *unwind(callbacks) {
    for (let callback = callbacks.pop(); callback; callback = callbacks.pop()) yield* this.invoke(callback);
  }
}
