import { check } from "tapgate";

export default function () {
  check.matches("ab", /a(?=b)/); // fails: look-around
  check.matches("aa", /(a)\1/); // fails: back-reference
  check.matches("a", /[a--b]/v); // fails: set operation
  check.matches("a", /[\w&&a]/v); // fails: set operation
  check.matches("a", /\ba/iu); // fails: the flags i and u
  check.matches("😀", /[😀]/); // fails: add the flag u
  check.matches("ab", Object.assign(/a/y, { lastIndex: 1 })); // fails: lastIndex 1
}
