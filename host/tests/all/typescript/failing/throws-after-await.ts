import { check } from "tapgate";

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export default async function () {
  check.ok(true);
  await sleep(1);
  throw new RangeError("too late"); // fails: RangeError: too late
}
