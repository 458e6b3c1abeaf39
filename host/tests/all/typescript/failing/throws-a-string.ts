import { check } from "tapgate";

export default function () {
  check.ok(true);
  throw "no stack"; // fails: no stack
}
