import { check } from "tapgate";

async function waitForever() {
  await new Promise(() => {});
}

export default function () {
  check.ok(true);
  setInterval(() => {}, 5); // fails: interval was still running
  waitForever().then(() => check.ok(false)); // fails: never settled
}
