// Each function is one test. Many fail, and must fail under both runners.

class HttpError extends Error {}

const createThrower = (value) => () => {
  throw value;
};

function createCalledMock(...calls) {
  const mock = jest.fn((value) => value);
  for (const args of calls) mock(...args);
  return mock;
}

expect.extend({
  toBeBetween(received, lower, upper) {
    return { pass: received >= lower && received <= upper, message: () => `${this.utils.printReceived(received)} is out of range` };
  },
  toEqualLoosely(received, expected) {
    return { pass: this.equals(received, expected, [this.utils.iterableEquality, this.utils.subsetEquality]), message: () => "" };
  },
  async toResolveTo(received, expected) {
    return { pass: await received === expected, message: () => "the values differ" };
  },
  toReturnNothing() {},
});

const TESTS = [
  () => expect(NaN).toBe(NaN),
  () => expect({}).toBe({}),
  () => expect(null).toBeDefined(),
  () => expect(null).toBeUndefined(),
  () => expect(1).toBeTruthy(true),
  () => expect(0.1 + 0.2).toBeCloseTo(0.3),
  () => expect(0.306).toBeCloseTo(0.3),
  () => expect("1").not.toBeCloseTo(5),
  () => expect(new HttpError()).toBeInstanceOf(Error),
  () => expect(undefined).not.toContain(1),
  () => expect([{}]).toContain({}),
  () => expect(new Set([{ x: [1] }])).toContainEqual({ x: [1] }),
  () => expect("a.c").toMatch("a.c"),
  () => expect("abc").toMatch("a.c"),
  () => expect(5).not.toMatch(/x/),
  () => expect(new Set([1])).toHaveLength(1),
  () => expect({ a: [{ b: undefined }] }).toHaveProperty("a[0].b"),
  () => expect({ "a.b": 1 }).toHaveProperty("a.b"),
  () => expect({ "a.b": 1 }).toHaveProperty(["a.b"], 1),
  () => expect({ a: {} }).toHaveProperty("a.b", undefined),
  () => expect(new Headers({ a: "1" })).toEqual(new Headers({ a: "2" })),
  () => expect(new URLSearchParams("a=1")).toEqual(new URLSearchParams("a=1")),

  () => expect(createThrower(new HttpError("not found"))).toThrow(HttpError),
  () => expect(createThrower(new Error("not found"))).toThrow(HttpError),
  () => expect(createThrower(new Error("not found"))).toThrow("found"),
  () => expect(createThrower(new Error("not found"))).toThrow(new Error("found")),
  () => expect(createThrower("text")).toThrowError(/^text$/),
  () => expect(createThrower(undefined)).not.toThrow(),
  () => expect(new Error()).toThrow(),
  () => expect(1).not.toThrow(),

  () => expect({ id: 1, tags: ["a", "b"] }).toEqual({ id: expect.any(Number), tags: expect.arrayContaining(["b"]) }),
  () => expect({}).toEqual({ id: expect.anything() }),
  () => expect({ a: { b: 1, c: 2 } }).toEqual(expect.objectContaining({ a: { b: 1 } })),
  () => expect("abc").toEqual(expect.not.stringContaining("b")),
  () => expect([0.1 + 0.2]).toEqual([expect.closeTo(0.3)]),
  () => expect([5]).toEqual([expect.toBeBetween(1, 9)]),
  () => expect([5]).toEqual([expect.not.toBeBetween(1, 9)]),
  () => expect(5).not.toBeBetween(1, 9),
  () => expect({ a: new Set([1]), b: 2 }).toEqualLoosely({ a: new Set([1]) }),
  () => expect({ a: new Set([1]), b: 2 }).toEqualLoosely({ a: new Set([2]) }),
  () => expect(Promise.resolve(1)).toResolveTo(1),
  () => expect(Promise.resolve(1)).toResolveTo(2),
  () => expect(1).not.toReturnNothing(),
  () => expect(1, "message").toBe(1),

  () => expect(Promise.resolve(1)).resolves.not.toBe(2),
  () => expect(Promise.reject(new Error())).resolves.not.toBe(2),
  () => expect(Promise.resolve(1)).rejects.toBe(1),
  () => expect(() => Promise.reject(new HttpError("x"))).rejects.toThrow(HttpError),
  () => expect(Promise.reject("text")).rejects.toThrow(),
  () => expect(1).resolves.toBe(1),
  () => { expect.assertions(2); expect(1).toBe(1); },
  () => { expect.assertions(2); expect(1).toBe(1); return expect(Promise.resolve()).resolves.toBeUndefined(); },
  () => { expect.hasAssertions(); },

  () => expect({ b: [1, new Map([["k", new Set()]])], a: new Date(0), f() {}, e: new HttpError('"x"') }).toMatchInlineSnapshot(`
    {
      "a": 1970-01-01T00:00:00.000Z,
      "b": [
        1,
        Map {
          "k" => Set {},
        },
      ],
      "e": [Error: "x"],
      "f": [Function],
    }
  `),
  () => expect({ id: 7 }).toMatchInlineSnapshot({ id: expect.any(Number) }, `
    {
      "id": Any<Number>,
    }
  `),
  () => expect("a").toMatchInlineSnapshot(`"b"`),
  () => expect(createThrower(new Error("x"))).toThrowErrorMatchingInlineSnapshot(`"x"`),
  () => expect(() => {}).toThrowErrorMatchingInlineSnapshot(`"x"`),

  () => expect(createCalledMock([1], [2])).toHaveBeenCalledWith(1),
  () => expect(createCalledMock([1], [2])).toHaveBeenLastCalledWith(1),
  () => expect(createCalledMock([1], [2])).toHaveBeenNthCalledWith(2, 2),
  () => expect(createCalledMock([1, 2])).toHaveBeenCalledWith(1),
  () => expect(createCalledMock([1], [2])).toHaveReturnedTimes(2),
  () => expect(createCalledMock([1], [2])).lastReturnedWith(2),
  () => expect(createCalledMock()).toBeCalled(),
  () => expect(() => {}).not.toHaveBeenCalled(),
  () => {
    const mock = jest.fn(() => 0).mockReturnValueOnce(1).mockImplementationOnce(() => 2);
    expect([mock(), mock(), mock(), mock.mockClear()(), mock.mock.calls.length, mock.mockReset()()]).toEqual([1, 2, 0, 0, 1, undefined]);
  },
  () => {
    const Client = jest.fn(function (url) { this.url = url; });
    expect([new Client("a")]).toEqual(Client.mock.instances);
  },
  () => {
    const object = Object.create({ getValue: () => 1 });
    const spy = jest.spyOn(object, "getValue").mockReturnValueOnce(2);
    expect([object.getValue(), object.getValue()]).toEqual([2, 1]);
    spy.mockRestore();
    expect(Object.keys(object)).toEqual([]);
  },
  () => {
    const object = { get value() { return 1; } };
    jest.spyOn(object, "value", "get").mockReturnValue(2);
    expect(object.value).toBe(2);
    jest.restoreAllMocks();
    expect(object.value).toBe(1);
  },
  () => expect(jest.spyOn({}, "missing")).toBeDefined(),
  () => expect(jest.fn().mockRejectedValue(new Error("x"))()).rejects.toThrow("x"),
  () => {
    jest.useFakeTimers({ now: 1000, doNotFake: ["performance"] });
    const events = [];
    const interval = setInterval(() => events.push(`interval ${Date.now()}`), 40);
    setTimeout(() => events.push(`timeout ${+new Date()}`), 50);
    setImmediate(() => events.push("immediate"));
    jest.advanceTimersByTime(90);
    jest.runOnlyPendingTimers();
    clearInterval(interval);
    expect(events).toEqual(["immediate", "interval 1040", "timeout 1050", "interval 1080", "interval 1120"]);
    expect(jest.getTimerCount()).toBe(0);
  },
  () => {
    jest.useFakeTimers({ timerLimit: 10, doNotFake: ["performance"] });
    setInterval(() => {}, 1);
    expect(() => jest.runAllTimers()).toThrow("10 timers");
  },
];

afterEach(() => {
  jest.useRealTimers();
});

TESTS.forEach((body, index) => test(`matcher test ${index}`, body));
