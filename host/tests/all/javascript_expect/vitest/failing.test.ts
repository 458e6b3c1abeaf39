// Each title is a part of the failure that its test must report.

import { expect, test, vi } from "vitest";
import assert from "node:assert";

function ignoreError(action: () => unknown) {
  try {
    action();
  } catch {
    expect(1).toBe(1);
  }
}

test("at .items[1].id: expected 3, received 2", () => expect({ items: [{ id: 1 }, { id: 2 }] }).toEqual({ items: [{ id: 1 }, { id: 3 }] }));
test("the order total: expect(received).toBe(expected)", () => expect(1, "the order total").toBe(2));
test("the second soft assertion", () => {
  expect.soft(1).toBe(2);
  expect.soft(1, "the second soft assertion").toBe(3);
  expect(1).toBe(1);
});
test("resolves.toBe(expected) was never awaited", () => {
  expect(Promise.resolve(1)).resolves.toBe(1);
});
test("rejects.toThrow() was never awaited", async () => {
  expect(Promise.reject(new Error())).rejects.toThrow();
  await new Promise((resolve) => setTimeout(resolve, 5));
});
test("expect.poll(callback).toBe(expected) was never awaited", () => {
  expect.poll(() => 1).toBe(1);
});
test("vi.waitFor() was never awaited", () => {
  vi.waitFor(() => expect(1).toBe(2), 50);
});
test("assert.rejects() was never awaited", () => {
  assert.rejects(Promise.reject(new Error()));
});
test("expect.poll(callback).toBeLessThan(expected)", () => expect.poll(() => 1, { timeout: 20 }).toBeLessThan(0));
test("timed out after 10 ms", () => expect.poll(() => new Promise((resolve) => setTimeout(resolve, 200, 1)), { timeout: 10 }).toBe(1));
test("has no matcher call", () => {
  expect(1).toBe(1);
  expect(1 > 2);
});
test("asserts nothing", () => {
  expect(1).toBe(1);
  expect(false).toBeTruthy;
});
test("toEqaul is not a supported matcher", () => ignoreError(() => (expect(1) as any).toEqaul(1)));
test("to.be.ture is not a supported matcher", () => ignoreError(() => (expect(1) as any).to.be.ture));
test("expect.assertions(2): the count is 1", () => {
  expect.assertions(2);
  expect(1).toBe(1);
});
test("toMatchSnapshot is not supported", () => ignoreError(() => expect(1).toMatchSnapshot()));
test("writing an inline snapshot is not supported", () => ignoreError(() => expect(1).toMatchInlineSnapshot()));
test("module mocking is out of scope", () => ignoreError(() => (vi as any)["do" + "Mock"]("./module.ts")));
test("vi.mockObject is not supported", () => {
  let count = 0;
  return vi.waitFor(() => count++ === 0 ? (vi as any)["mock" + "Object"]({}) : expect(1).toBe(1), { interval: 1 });
});
