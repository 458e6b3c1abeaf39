// The mock functions of `jest.fn` and `vi.fn`.

import { isThenable } from "../conversions.js";
import { requireArgument } from "../expect/matchers/support.js";
import { onSettled, Promise } from "../runtime/promise.js";

/** @typedef {import("../expect/equality.js").Flavor} Flavor */
/** @typedef {(this: any, ...args: any[]) => any} Implementation */

class MockState {
  /** @type {unknown[][]} */
  calls = [];
  /** @type {unknown[]} */
  contexts = [];
  /** @type {unknown[]} */
  instances = [];
  /** @type {number[]} */
  invocationCallOrder = [];
  /** @type {{ type: string, value: unknown }[]} */
  results = [];
  /** @type {{ type: string, value: unknown }[]} */
  settledResults = [];

  get lastCall() {
    return this.calls.at(-1);
  }
}

/**
 * Every mock function, for `clearAllMocks` and `resetAllMocks`.
 * @type {Set<any>}
 */
export const mockFunctions = new Set();

let invocationCount = 0;

/**
 * The implementation that `mockNAME(value)` and `mockNAMEOnce(value)` install.
 * @type {Record<string, (value: unknown) => Implementation>}
 */
const VALUE_IMPLEMENTATIONS = {
  ReturnValue: (value) => () => value,
  ResolvedValue: (value) => () => Promise.resolve(value),
  RejectedValue: (value) => () => Promise.reject(value),
  Throw: (value) => () => {
    throw value;
  },
};

/**
 * Whether `new` must construct the implementation, which cannot be applied to an existing object.
 * @param {Function} implementation
 */
function requiresNew(implementation) {
  return Object.getOwnPropertyDescriptor(implementation, "prototype")?.writable === false;
}

/**
 * @param {Flavor} flavor
 * @param {{ implementation?: Implementation, original?: Implementation, restore?: () => void }} options A spy has the
 *   `original` function, and `restore` reinstalls it.
 * @returns {any}
 */
export function createMockFunction(flavor, { implementation: initialImplementation, original, restore }) {
  const isJest = flavor === "jest";
  const template = initialImplementation ?? original;
  const defaultName = isJest ? "jest.fn()" : original?.name || "vi.fn()";
  let state = new MockState();
  let name = defaultName;
  let implementation = isJest ? template : initialImplementation;
  /** @type {Implementation[]} */
  let onceImplementations = [];

  /** @type {any} */
  const mock = /** @this {unknown} */ function (/** @type {unknown[]} */ ...args) {
    const { calls, contexts, instances, invocationCallOrder, results, settledResults } = state;
    const result = { type: "incomplete", value: undefined };
    const settledResult = { ...result };
    const index = calls.push(args) - 1;
    contexts.push(this);
    instances.push(this);
    invocationCallOrder.push(++invocationCount);
    results.push(result);
    settledResults.push(settledResult);
    /** @type {(type: string) => (value: unknown) => unknown} */
    const settleAs = (type) => (value) => Object.assign(settledResult, { type, value });
    const selected = onceImplementations.shift() ?? implementation ?? (isJest ? undefined : original);
    try {
      const isConstructed = new.target && selected && requiresNew(selected);
      let value = isConstructed ? Reflect.construct(selected, args, new.target) : selected?.apply(this, args);
      if (isConstructed || (new.target && !isJest)) {
        value = Object(value) === value ? value : this;
        contexts[index] = instances[index] = value;
      }
      Object.assign(result, { type: "return", value });
      if (!isJest && value instanceof Promise) onSettled(value, settleAs("fulfilled"), settleAs("rejected"));
      else settleAs("fulfilled")(value);
      return value;
    } catch (value) {
      Object.assign(result, { type: "throw", value });
      settleAs("rejected")(value);
      throw value;
    }
  };

  /** @param {Implementation | undefined} source */
  function inheritPrototype(source) {
    if (source?.prototype && source !== mock) Reflect.setPrototypeOf(mock.prototype, source.prototype);
    return source;
  }

  /** @type {Record<string, (...args: any[]) => unknown>} */
  const setters = {
    mockImplementation: (value) => implementation = inheritPrototype(value),
    mockImplementationOnce: (value) => onceImplementations.push(inheritPrototype(value) ?? (() => {})),
    mockReturnThis: () =>
      implementation = function () {
        return this;
      },
    mockName: (value) => name = value || name,
    mockClear: () => state = isJest ? new MockState() : Object.assign(state, new MockState()),
    mockReset() {
      mock.mockClear();
      name = defaultName;
      implementation = isJest ? undefined : initialImplementation;
      onceImplementations = [];
    },
  };
  for (const [suffix, createImplementation] of Object.entries(VALUE_IMPLEMENTATIONS)) {
    setters[`mock${suffix}`] = (value) => implementation = createImplementation(value);
    setters[`mock${suffix}Once`] = (value) => onceImplementations.push(createImplementation(value));
  }
  for (const [key, setter] of Object.entries(setters)) {
    mock[key] = (/** @type {unknown} */ value) => {
      setter(value);
      return mock;
    };
  }

  mock._isMockFunction = true;
  mock.getMockName = () => name;
  mock.getMockImplementation = () => (isJest ? undefined : onceImplementations[0]) ?? implementation;
  mock.mockRestore = mock[Symbol.dispose] = () => {
    mock.mockReset();
    restore?.();
  };
  mock.withImplementation = (/** @type {Implementation} */ temporary, /** @type {() => any} */ callback) => {
    const previousImplementation = implementation;
    const previousOnceImplementations = onceImplementations;
    const restoreImplementation = () => {
      implementation = previousImplementation;
      onceImplementations = previousOnceImplementations;
      return isJest ? undefined : mock;
    };
    implementation = temporary;
    onceImplementations = [];
    const result = callback();
    return isThenable(result) ? result.then(restoreImplementation) : restoreImplementation();
  };
  Object.defineProperties(mock, {
    mock: { get: () => state, enumerable: true, configurable: true },
    name: { value: isJest ? "mockConstructor" : original?.name || "Mock" },
    length: { value: (isJest ? initialImplementation : template)?.length ?? 0 },
  });
  requireArgument(
    template === undefined || typeof template === "function",
    "a mock's implementation",
    "a function",
    template,
  );
  inheritPrototype(template);
  // The static members of a class stay available through its spy.
  if (!isJest && template) Object.setPrototypeOf(mock, template);
  mockFunctions.add(mock);
  return mock;
}
