jest.retryTimes(2);
jest.setTimeout(30);

let attemptCount = 0;
test("passes on the third attempt", () => expect(++attemptCount).toBe(3));
test("fails with timed out after 30 ms", () => new Promise(() => {}));
