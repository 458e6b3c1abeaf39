const events = [];
describe("outer", () => {
  events.push("outer body");
  beforeAll(() => void events.push("beforeAll"));
  afterAll(() => void events.push("afterAll 1"));
  afterAll(() => void events.push("afterAll 2"));
  beforeEach(() => () => events.push("a returned function is no teardown"));
  afterEach(() => void events.push("afterEach 1"));
  afterEach(() => void events.push("afterEach 2"));
  describe("inner", () => {
    beforeEach(function (done) {
      this.user = "ann";
      setTimeout(done, 1);
    });
    afterEach(() => void events.push("inner afterEach"));
    it("passes in a nested group", function () {
      expect(this.user).toBe("ann");
    });
  });
});
events.push("end of file");
test("passes after the hooks have run in order", () => {
  expect(events).toEqual([
    ...["outer body", "end of file", "beforeAll", "inner afterEach", "afterEach 1", "afterEach 2"],
    ...["afterAll 1", "afterAll 2"],
  ]);
});

const hookNames = [];
describe("failed beforeAll", () => {
  beforeAll(() => Promise.reject(new Error("no database")));
  beforeAll(() => void hookNames.push("beforeAll"));
  beforeEach(() => void hookNames.push("beforeEach"));
  afterEach(() => void hookNames.push("afterEach"));
  afterAll(() => void hookNames.push("afterAll"));
  test("fails first with no database", () => expect(1).toBe(1));
  test("fails second with no database", () => expect(1).toBe(1));
});
test("passes after the teardown of a failed group", () => {
  expect(hookNames).toEqual(["beforeAll", "afterEach", "afterEach", "afterAll"]);
});
describe("failed afterEach", () => {
  afterEach(() => Promise.reject(new Error("no cleanup")));
  test("fails with no cleanup", () => expect(1).toBe(1));
});
describe("slow hook", () => {
  beforeEach(() => new Promise(() => {}), 20);
  test("fails with hook timed out after 20 ms", () => expect(1).toBe(1));
});
