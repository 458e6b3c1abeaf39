import { check } from "tapgate";

async function throwError() {
  throw new Error("nobody looks"); // fails: nobody looks
}

export default function () {
  check.ok(true);
  throwError();
  Promise.reject("bare"); // fails: bare
  Promise.resolve().then(() => JSON.parse("{")); // fails: SyntaxError
}
