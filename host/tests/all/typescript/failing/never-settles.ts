import { check } from "tapgate";

export default async function () {
  check.ok(true);
  await new Promise(() => {}); // fails: can never settle
}
