import { check, context, http, must } from "tapgate";
import { account } from "./support.ts";

export default function (): void {
  const ann = account("ann");
  const auth = { user: "operator", password: context.secret("admin-password") };
  const [rename, json] = [`/admin/users/${ann.user}/rename`, { new_username: `${ann.user}e` }];

  check.status(ann.api.post(rename, { json }), 403, "the user cannot");
  must.status(http.surface("api").post(rename, { auth, json }), 204);

  check.equal(ann.api.get("/user").json().login, json.new_username, "the old token names the new user");
}
