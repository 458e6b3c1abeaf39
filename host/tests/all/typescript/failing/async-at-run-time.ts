import { check } from "tapgate";

export default function () {
  check.ok(true);
  new Function("(async () => { throw 1 })()")(); // fails: does not offer `async`
}
