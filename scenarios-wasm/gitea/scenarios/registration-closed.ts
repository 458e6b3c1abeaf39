import { check, context, http } from "tapgate";
import { account } from "./support.ts";

export default function (): void {
  const user = `${context.reference}-walk-in`;
  const password = context.unique("password");
  const form = { user_name: user, email: `${user}@example.com`, password, retype: password };

  check.status(http.surface("web").post("/user/sign_up", { form, redirect: false }), 403, "the form is refused");
  check.status(account("ann").api.get(`/users/${user}`), 404, "no account was made");
}
