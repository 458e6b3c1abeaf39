const assert = require("node:assert");

const isPaid = async () => false;
const getUser = () => new Response('{"password":"x"}').json();

test("fails for a property with not its result", () => {
  expect(getUser().password).toBeUndefined();
});
test("fails for a truth value with not its result", () => {
  expect(isPaid()).toBeTruthy();
});
test("fails for a negated matcher with not its result", () => {
  expect(isPaid()).not.toBe(false);
});
test("fails for node:assert with not its result", () => {
  assert.ok(getUser().then((user) => user.isAdmin));
});
test("passes if the promise is awaited afterwards", async () => {
  const promise = isPaid();
  expect(promise).toBeDefined();
  expect(promise.cancel).toBeUndefined();
  expect(await promise).toBe(false);
});
test("passes for assertions about the promise itself", () => {
  const promise = isPaid();
  expect(promise).toBeInstanceOf(Promise);
  expect(promise).not.toBe(isPaid());
  expect({ promise }).toEqual({ promise: expect.anything() });
});
