import { afterAll, beforeAll, check, context, describe, expect, test } from "tapgate";

const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));
async function verifyLater(milliseconds: number, actual: string) {
  await sleep(milliseconds);
  expect(actual).toBe("correct");
}

test("fails with a forgotten call", () => {
  verifyLater(200, "a forgotten call");
  expect(1).toBe(1);
});
test("fails with a forgotten forEach", () => {
  ["a forgotten forEach"].forEach(async (actual) => await verifyLater(1, actual));
  expect(1).toBe(1);
});
test("fails with made assertions after the test had returned", () => {
  verifyLater(1, "correct");
  expect(1).toBe(1);
});
test("fails for a call with still pending after the test", () => {
  verifyLater(600_000, "wrong");
  expect(1).toBe(1);
});
test("fails for a handler with still pending after the test", () => {
  sleep(600_000).then(() => expect(1).toBe(2));
  expect(1).toBe(1);
});
test("fails with was never awaited", () => {
  expect(Promise.resolve(1)).resolves.toBe(1);
});
test("fails with an unhandled rejection", () => {
  Promise.reject(new Error("an unhandled rejection"));
  expect(1).toBe(1);
});
test("fails with an error in a timer", () => {
  setTimeout(() => {
    throw new Error("an error in a timer");
  }, 200);
  expect(1).toBe(1);
});
test("fails with an error in an interval", () => {
  const interval = setInterval(() => {
    clearInterval(interval);
    expect("an error in an interval").toBe("correct");
  }, 100);
  expect(1).toBe(1);
});
test("fails with can never settle", () => new Promise(() => expect(1).toBe(1)));
test("fails with a failed check", () => void check.ok(false, "a failed check"));
test("passes after the failures of earlier tests", async () => {
  await sleep(250);
  expect(1).toBe(1);
});
describe("hook", () => {
  beforeAll(() => void Promise.reject(new Error("a rejection in a hook")));
  test("fails with a rejection in a hook", () => expect(1).toBe(1));
});
describe("skipped by a hook", () => {
  beforeAll(() => context.skip("no license"));
  test("skips first", () => expect(1).toBe(2));
  test("skips second", () => expect(1).toBe(2));
});
describe("skipped before a teardown", () => {
  afterAll(() => Promise.reject(new Error("no cleanup")));
  test("fails despite a skip with no cleanup", () => context.skip("not today"));
});

const rejection = Promise.reject(new Error("handled later"));
test("passes despite the timer of a timeout", async () => {
  const timeout = new Promise((_, reject) => setTimeout(reject, 600_000, new Error("timed out")));
  expect(await Promise.race([sleep(1).then(() => "first"), timeout])).toBe("first");
});
test("passes despite an interval", () => expect(setInterval(() => {}, 1)).toBeDefined());

let openGate: (value: string) => void;
let shared: Promise<string>;
test("passes by creating a shared promise", () => {
  shared = (async () => await new Promise<string>((resolve) => openGate = resolve))();
  expect(shared).toBeInstanceOf(Promise);
});
test("passes by awaiting shared promises", async () => {
  openGate("open");
  expect(await shared).toBe("open");
  await expect(rejection).rejects.toThrow("handled later");
});
