const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const readMissingProperty = () => undefined.missing;

jest.retryTimes(1);
test("passes before its timer is due", () => expect(setTimeout(readMissingProperty, 200)).toBeDefined());
test("fails despite a retry with missing", async () => expect(await sleep(400)).toBeUndefined());
