import { afterEach, assert, assertType, expect, expectTypeOf, test, vi } from "vitest";

afterEach(() => {
  vi.useRealTimers();
});

test("equality follows the rules of Vitest", () => {
  expect([undefined]).not.toEqual([]);
  expect(new Error("x")).not.toEqual(new TypeError("x"));
  expect(new Error("x", { cause: 1 })).toEqual(new Error("x"));
  expect(new Error("x")).not.toEqual(new Error("x", { cause: 1 }));
  expect(new URL("http://a.test/")).not.toEqual(new URL("http://b.test/"));
  expect({ a: new Set([1]) }).not.toEqual(expect.objectContaining({ a: new Set([2]) }));
  expect(new Map([[1, 2]])).toHaveLength(1);
});

test("the additional matchers", async () => {
  expect(2).toBeOneOf([1, 2]);
  expect({ a: 2 }).toEqual({ a: expect.toSatisfy((value: number) => value > 1) });
  expect(null).toBeNullable();
  expect("a").toBeTypeOf("string");
  const load = vi.fn().mockResolvedValue(1);
  await load("key");
  expect(load).toHaveBeenCalledExactlyOnceWith("key");
  expect(load).toHaveResolvedWith(1);
  await expect(Promise.reject("text")).rejects.toThrow("text");
  expect(() => expect.unreachable()).toThrowErrorMatchingInlineSnapshot(`[AssertionError: expected not to be reached]`);
});

test("Chai chains and assert", async () => {
  expect({ a: { b: [1, 2] } }).to.have.nested.property("a.b").that.is.an("array").with.lengthOf(2).and.includes(2);
  expect([{ a: 1 }, 2]).to.have.deep.members([2, { a: 1 }]).and.not.be.empty;
  expect({ a: 1, b: 2 }).to.have.any.keys("a", "c").but.not.have.all.keys("a");
  expect("abc").to.have.length.within(1, 3);
  await expect(Promise.resolve(true)).resolves.to.be.true;
  assert.deepEqual({ a: [1] }, { a: [1] });
  assert.throws(() => assert.isAbove(1, 2, "the count"), /^the count: assert.isAbove/);
  expect(() => expect(1).to.be.false).to.throw(Error, "Expected: false");
});

test("type assertions count as assertions", () => {
  expectTypeOf({ a: 1 }).toHaveProperty("a").not.toBeString();
  assertType<number>(1);
});

test("poll, waitFor and waitUntil retry", async () => {
  let count = 0;
  await expect.poll(() => ++count, { interval: 1, timeout: 30_000 }).toBe(3);
  await vi.waitFor(() => expect(++count).toBe(count < 6 ? JSON.parse("") : 6), { interval: 1, timeout: 30_000 });
  expect(await vi.waitUntil(() => ++count > 8 && count, { interval: 1, timeout: 30_000 })).toBe(9);
}, 60_000);

test("the timeout of a poll can be caught", async () => {
  await expect(vi.waitFor(() => new Promise(() => {}), 20)).rejects.toThrow("timed out after 20 ms");
  await expect(expect.poll(() => 1, { timeout: 20 }).toBe(2)).rejects.toThrow("Expected: 2");
});

test("fake timers let promises settle between timers", async () => {
  vi.useFakeTimers({ now: new Date("2030-01-01") });
  const sleep = (duration: number) => new Promise((resolve) => setTimeout(resolve, duration));
  const finished = sleep(60_000).then(() => sleep(60_000)).then(() => new Date().toISOString());
  await vi.advanceTimersByTimeAsync(120_000);
  expect(await finished).toBe("2030-01-01T00:02:00.000Z");
});

test("the system time can be set without fake timers", async () => {
  vi.setSystemTime(5);
  await new Promise((resolve) => setTimeout(resolve, 2));
  expect([Date.now(), vi.isFakeTimers()]).toEqual([5, false]);
});

test("stubs are undone", () => {
  vi.stubGlobal("answer", 42).stubEnv("MODE_OF_TEST", "stubbed");
  expect([(globalThis as any).answer, process.env.MODE_OF_TEST]).toEqual([42, "stubbed"]);
  vi.unstubAllGlobals().unstubAllEnvs();
  expect(["answer" in globalThis, "MODE_OF_TEST" in process.env]).toEqual([false, false]);
});

test("a spy constructs its class, and a reset restores the implementation", () => {
  const module = { Point: class { x = 1; } };
  const spy = vi.spyOn(module, "Point");
  expect(new module.Point()).toBe(spy.mock.instances[0]);
  expect(vi.fn(() => 1).mockReturnValue(2).mockReset()()).toBe(1);
});

test("an equality tester applies at any depth", () => {
  expect.addEqualityTesters([(first, second) => first?.unit && second?.unit ? first.unit === second.unit : undefined]);
  expect([{ unit: "m", value: 1 }]).toEqual([{ unit: "m", value: 2 }]);
});
