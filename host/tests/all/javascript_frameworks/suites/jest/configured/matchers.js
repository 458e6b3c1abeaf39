expect.extend({ toBeEven: (value) => ({ pass: value % 2 === 0, message: () => `${value} is odd` }) });
beforeEach(() => void (globalThis.hookCount = (globalThis.hookCount ?? 0) + 1));
