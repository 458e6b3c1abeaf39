import { check, context, must } from "tapgate";

export default function () {
  try {
    must.equal(1, 2, "a caught must"); // fails: a caught must
  } catch { /* goes on */ }
  try {
    context.secret("unlisted"); // fails: unlisted
  } catch { /* goes on */ }
  check.ok(true);
}
