import assert from "node:assert/strict";
import { test } from "node:test";

const verifyState = (state) => assert.equal(state, "paid");

test("passes before its timers are due", () => {
  setTimeout(() => verifyState("an error after the last test"), 1_500);
  setTimeout(() => {}, 600_000);
  verifyState("paid");
});
test("fails with an error after the last test", () => verifyState("paid"));
