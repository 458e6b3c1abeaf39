import { context } from "tapgate";

export default function () {
  Promise.reject(new Error("before the skip")); // fails: before the skip
  context.skip("no reason");
}
