import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";

const events: string[] = [];
describe("outer", async () => {
  await null;
  events.push("outer body");
  beforeAll(() => () => events.push("beforeAll cleanup"));
  afterAll(() => events.push("afterAll 1"));
  afterAll(() => events.push("afterAll 2"));
  beforeEach(({ task }) => () => events.push(`cleanup of ${task.name}`));
  afterEach(() => events.push("afterEach 1"));
  afterEach(() => events.push("afterEach 2"));
  test("passes", ({ expect, onTestFailed }) => {
    onTestFinished(() => events.push("finished"));
    onTestFailed(() => events.push("failed"));
    expect(1).toBe(1);
  });
});
events.push("end of file");
test("passes after the hooks have run in order", () => {
  expect(events).toEqual([
    ...["end of file", "outer body", "afterEach 2", "afterEach 1", "cleanup of passes", "finished"],
    ...["afterAll 2", "afterAll 1", "beforeAll cleanup"],
  ]);
});

describe("failed beforeAll", () => {
  beforeAll(() => Promise.reject(new Error("no database")));
  test("fails with no database", () => expect(1).toBe(1));
  test("fails again with no database", () => expect(1).toBe(1));
});
describe("failed afterAll", () => {
  afterAll(() => Promise.reject(new Error("no cleanup")));
  test("passes before the last test", () => expect(1).toBe(1));
  test("fails with no cleanup", () => expect(1).toBe(1));
  test.skip("skips after the last test that runs", () => {});
});
