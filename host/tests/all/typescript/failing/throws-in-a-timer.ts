import { check } from "tapgate";

export default function () {
  check.ok(true);
  setTimeout(() => {
    throw new Error("from a timer"); // fails: from a timer
  }, 5);
}
