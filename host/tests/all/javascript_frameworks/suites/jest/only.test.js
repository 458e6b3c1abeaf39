test("skips beside a focused test", () => expect(1).toBe(2));
describe.only("focused group", () => {
  test("passes in a focused group", () => expect(1).toBe(1));
  test.skip("skips in a focused group", () => expect(1).toBe(2));
});
describe("other group", () => {
  fit("passes when focused", () => expect(1).toBe(1));
  it("skips beside a focused sibling", () => expect(1).toBe(2));
});
