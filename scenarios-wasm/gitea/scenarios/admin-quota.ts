import { check, context, http, must } from "tapgate";
import { account, created } from "./support.ts";

export default function (): void {
  const ann = account("ann");
  const auth = { user: "operator", password: context.secret("admin-password") };
  const json = { login_name: ann.user, max_repo_creation: 1 };
  must.status(http.surface("api").patch(`/admin/users/${ann.user}`, { auth, json }), 200);

  created(ann.api.post("/user/repos", { json: { name: "first" } }));
  const second = ann.api.post("/user/repos", { json: { name: "second" } });

  check.atLeast(second.status, 400, "the second is refused");
  check.jsonPath(ann.api.get("/user/repos").json(), "$[*].name", ["first"], "and does not exist");
}
