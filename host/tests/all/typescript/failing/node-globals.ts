import { check } from "tapgate";

export default function () {
  check.ok(__dirname); // fails: the sandbox does not offer it; use context.fixture()
}
