const { price } = require("@lib/tea");

const listener = jest.fn();
test("passes by using the configuration", () => {
  listener();
  expect(price).toBeEven();
  expect(require("./missing.css")).toEqual({ count: 0 });
  expect([RELEASE, process.env.REGION, process.env.NODE_ENV, hookCount]).toEqual(["beta", "north", "test", 1]);
});
test("passes after the mocks were cleared", () => expect(listener).not.toHaveBeenCalled());
