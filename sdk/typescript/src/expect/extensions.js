// What a test file has added to `expect`. Jest's and Vitest's `expect` share it.

/** @type {Map<string, (this: any, received: unknown, ...args: any[]) => any>} */
export const customMatchers = new Map();

/** @type {import("./equality.js").Tester[]} */
export const customTesters = [];

/** @type {import("./format.js").Serializer[]} */
export const snapshotSerializers = [];

/**
 * The values of `expect.setState`.
 * @type {Map<string, unknown>}
 */
export const customState = new Map();
