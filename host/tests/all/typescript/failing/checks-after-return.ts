import { check } from "tapgate";

export default function () {
  check.ok(true);
  setTimeout(async () => check.ok(false, "in a timer"), 5); // fails: in a timer
}
