import { check, must, step } from "tapgate";

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

interface Stripped {
  away: true;
}

function checkInHelper<T>(value: T) {
  check.equal(value, 2, "in a helper"); // fails: in a helper
}

export default async function () {
  checkInHelper<number>(1);
  check.equal( // fails: over several lines
    { "é€😀": 1 },
    [1, 2, 3].map((n) => n * 2),
    "over several lines",
  );
  await step("later", async () => {
    await sleep(1);
    check.ok(false, "after an await"); // fails: after an await
  });
  must.ok(false, "stops"); // fails: stops
  check.ok(false, "is never reached");
}
