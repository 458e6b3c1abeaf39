import { order, price } from "@/tea";

test("passes by using the configuration", ({ user }) => {
  vi.spyOn(Math, "abs").mockReturnValue(0);
  expect([user, price, import.meta.env.REGION, import.meta.env.MODE]).toEqual(["ann", 4, "north", "test"]);
});
test("passes after the spies were restored", () => expect(Math.abs(-1)).toBe(1));
test("fails with timed out after 20 ms", () => new Promise(() => {}));
test("fails with configured/src/tea.ts:3", () => order());
