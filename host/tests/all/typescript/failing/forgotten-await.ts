import { check } from "tapgate";

async function isReady() {
  return false;
}

export default function () {
  if (isReady()) check.ok(true); // fails: never awaited
  [1, 2].forEach(async (n) => check.ok(n)); // fails: never awaited
  new Promise((resolve) => setTimeout(resolve, 1)); // fails: never awaited
  check.eventually(async () => true); // fails: never awaited
}
