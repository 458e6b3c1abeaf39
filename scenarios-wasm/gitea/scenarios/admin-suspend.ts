import { check, context, http, must } from "tapgate";
import { account } from "./support.ts";

export default function (): void {
  const ann = account("ann");
  const auth = { user: "operator", password: context.secret("admin-password") };
  const suspend = (prohibit_login: boolean) =>
    http.surface("api").patch(`/admin/users/${ann.user}`, { auth, json: { login_name: ann.user, prohibit_login } });

  must.status(suspend(true), 200);
  check.status(ann.api.get("/user"), 403, "the token is refused");

  must.status(suspend(false), 200);
  check.status(ann.api.get("/user"), 200, "it works again");
}
