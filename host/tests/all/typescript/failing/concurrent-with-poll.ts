import { check, must } from "tapgate";

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export default async function () {
  let attempts = 0;
  const { promise: opened, resolve: open } = Promise.withResolvers<void>();
  const outside = opened.then(() => check.ok(false, "in another promise")); // fails: in another promise
  setTimeout(() => check.ok(false, "in an outer timer"), 1); // fails: in an outer timer
  const polling = must.eventually(async () => {
    open();
    await sleep(10);
    return ++attempts === 3;
  });
  check.ok(false, "before the await"); // fails: before the await
  await Promise.all([outside, polling]);

  setTimeout(() => check.ok(false, "between attempts"), 1); // fails: between attempts
  must.eventually(() => ++attempts === 7);
}
