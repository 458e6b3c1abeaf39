import { check, http } from "tapgate";

export default function () {
  check.ok(true);
  http.client().get("http://127.0.0.1/", { header: {} } as any); // fails: has no option `header`
}
