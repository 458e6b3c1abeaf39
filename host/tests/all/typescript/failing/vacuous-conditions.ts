import { check, step } from "tapgate";

export default async function () {
  check.ok([false]); // fails: use .every()
  check.ok([true, false]); // fails: use .every()
  check.ok([undefined]); // fails: use .every()
  check.ok([].values()); // fails: an iterator
  check.ok("a".matchAll(/b/g)); // fails: an iterator
  check.ok((async function* () {})()); // fails: an iterator
  check.ok(Object.groupBy([], String)); // fails: the collection is empty
  check.ok(new Date("x")); // fails: an invalid Date
  check.ok(new Boolean(false), "boxed"); // fails: boxed
  step("plain", () => false); // fails: the step `plain` returned false
  await step("async", async () => false); // fails: the step `async` returned false
  step("checked", () => check.ok(false, "only once")); // fails: only once
  step("generator", function* () {}); // fails: never ran
  step("async generator", async function* () {}); // fails: never ran
  step("error", () => new RangeError("too far")); // fails: RangeError: too far
  return new Error("returned"); // fails: the scenario returned an error
}
