// The `mock` object of `node:test`.

import { requireArgument } from "../expect/matchers/support.js";
import { validateOptions } from "../conversions.js";
import { MockTimers } from "./mock-timers.js";
import { findDescriptor, overrideProperty, RestoreStack } from "./properties.js";
import { createModuleMockFunction } from "./unsupported.js";

/** The values that apply to one call or access each, and the records of those that have happened. */
class History {
  /** @type {any[]} */
  records = [];
  /** @type {Map<number, any>} */
  #onceValues = new Map();

  /**
   * @param {unknown} value
   * @param {number} [index]
   */
  addOnceValue(value, index = this.records.length) {
    const isValid = Number.isInteger(index) && index >= this.records.length;
    requireArgument(isValid, "the index of the call or access", `an integer of at least ${this.records.length}`, index);
    this.#onceValues.set(index, value);
  }

  /** @param {any} defaultValue */
  takeValue(defaultValue) {
    const index = this.records.length;
    const value = this.#onceValues.has(index) ? this.#onceValues.get(index) : defaultValue;
    this.#onceValues.delete(index);
    return value;
  }
}

/** @type {(value: unknown) => any} */
function requireFunction(value) {
  requireArgument(typeof value === "function", "a mock's implementation", "a function", value);
  return value;
}

/**
 * Sorts optional function arguments from the options object that may follow any of them.
 * @type {(args: any[], optionKeys: string[]) => { functions: any[], options: any }}
 */
function parseArguments(args, optionKeys) {
  const options = args.find((argument) => typeof argument === "object");
  validateOptions(options, optionKeys, "a mock");
  const times = options?.times ?? Infinity;
  requireArgument(times === Infinity || (Number.isInteger(times) && times > 0), "`times`", "a positive integer", times);
  const functions = args.filter((argument) => argument !== options || options === undefined);
  return {
    functions: functions.map((item) => item === undefined ? item : requireFunction(item)),
    options: { ...options, times },
  };
}

/**
 * @param {Function} original
 * @param {Function} implementation
 * @param {number} times After this many calls, the mock restores itself.
 * @param {() => void} [restoreProperty]
 * @returns {any}
 */
function createTrackedFunction(original, implementation, times, restoreProperty) {
  const history = new History();
  const context = {
    get calls() {
      return [...history.records];
    },
    callCount: () => history.records.length,
    resetCalls: () => void (history.records = []),
    mockImplementation: (/** @type {unknown} */ value) => void (implementation = requireFunction(value)),
    /** @type {(value: unknown, index?: number) => void} */
    mockImplementationOnce: (value, index) => history.addOnceValue(requireFunction(value), index),
    restore: () => void (restoreProperty ? restoreProperty() : implementation = original),
  };
  /** @type {(args: unknown[], self: unknown, target: unknown, invoke: (selected: Function) => any) => any} */
  const recordCall = (args, self, target, invoke) => {
    const selected = history.takeValue(implementation);
    if (history.records.length + 1 === times) context.restore();
    /** @type {any} */
    const call = { arguments: args, error: undefined, result: undefined, stack: new Error(), target, this: self };
    try {
      call.result = invoke(selected);
      if (target) call.this = call.result;
      return call.result;
    } catch (error) {
      call.error = error;
      throw error;
    } finally {
      history.records.push(call);
    }
  };
  /** @type {any} */
  const mock = new Proxy(original, {
    apply: (_target, self, args) =>
      recordCall(args, self, undefined, (selected) => Reflect.apply(selected, self, args)),
    construct: (target, args, newTarget) =>
      recordCall(args, undefined, target, (selected) => Reflect.construct(selected, args, newTarget)),
    get: (target, key, receiver) => key === "mock" ? context : Reflect.get(target, key, receiver),
  });
  return mock;
}

class MockTracker {
  #mocks = new RestoreStack();
  timers = new MockTimers();
  module = createModuleMockFunction("mock.module");

  /** @param {any[]} args */
  fn(...args) {
    const { functions: [original = function () {}, implementation = original], options } = parseArguments(args, [
      "times",
    ]);
    const mock = createTrackedFunction(original, implementation, options.times);
    this.#mocks.add(mock.mock.restore);
    return mock;
  }

  /**
   * @param {any} object
   * @param {PropertyKey} key
   * @param {any[]} args
   */
  method(object, key, ...args) {
    const { functions: [implementation], options } = parseArguments(args, ["times", "getter", "setter"]);
    requireArgument(Object(object) === object, "the first argument of mock.method", "an object", object);
    requireArgument(!(options.getter && options.setter), "`setter`", "false when `getter` is true", options.setter);
    const field = options.getter ? "get" : options.setter ? "set" : "value";
    const descriptor = findDescriptor(object, key);
    const original = field === "value" ? object[key] : descriptor?.[field];
    requireArgument(typeof original === "function", `the property ${String(key)}`, "a method", original);
    const mock = createTrackedFunction(original, implementation ?? original, options.times, () => restore());
    const replacement = field === "value" ? { value: mock, writable: true } : { ...descriptor, [field]: mock };
    const restore = this.#mocks.add(overrideProperty(object, key, replacement));
    return mock;
  }

  /** @type {(object: unknown, key: PropertyKey, ...args: any[]) => unknown} */
  getter = (object, key, ...args) => this.#mockAccessor("getter", object, key, args);

  /** @type {(object: unknown, key: PropertyKey, ...args: any[]) => unknown} */
  setter = (object, key, ...args) => this.#mockAccessor("setter", object, key, args);

  /**
   * @param {string} option
   * @param {unknown} object
   * @param {PropertyKey} key
   * @param {any[]} args
   */
  #mockAccessor(option, object, key, args) {
    const { functions: [implementation], options } = parseArguments(args, ["times", "getter", "setter"]);
    return this.method(object, key, implementation, { ...options, [option]: true });
  }

  /**
   * @param {any} object
   * @param {PropertyKey} key
   * @param {unknown[]} values
   */
  property(object, key, ...values) {
    requireArgument(Object.hasOwn(object, key), "the second argument of mock.property", "an own property", key);
    const history = new History();
    let value = values.length > 0 ? values[0] : object[key];
    /** @type {(type: string, accessed: unknown) => unknown} */
    const recordAccess = (type, accessed) => {
      const result = history.takeValue(accessed);
      history.records.push({ type, value: result, stack: new Error() });
      return result;
    };
    const setValue = (/** @type {unknown} */ newValue) => void (value = recordAccess("set", newValue));
    const context = {
      get accesses() {
        return [...history.records];
      },
      accessCount: () => history.records.length,
      resetAccesses: () => void (history.records = []),
      mockImplementation: setValue,
      mockImplementationOnce: history.addOnceValue.bind(history),
      restore: this.#mocks.add(overrideProperty(object, key, { get: () => recordAccess("get", value), set: setValue })),
    };
    return new Proxy(object, { get: (target, name) => name === "mock" ? context : target[name] });
  }

  restoreAll() {
    this.#mocks.restoreAll();
  }

  reset() {
    this.restoreAll();
    this.timers.reset();
  }
}

export function createMockTracker() {
  return new MockTracker();
}
