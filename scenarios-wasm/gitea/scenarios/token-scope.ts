import { check, http } from "tapgate";
import { created, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const repo = repository(ann);
  const json = { name: "reader", scopes: ["read:issue"] };
  const auth = { user: ann.user, password: ann.password };
  const token = created(http.surface("api").post(`/users/${ann.user}/tokens`, { auth, json })).sha1;
  const reader = http.surface("api", { headers: { Authorization: `token ${token}` } });

  check.status(reader.get(`${repo}/issues`), 200, "it reads issues");
  check.status(reader.get("/user"), 403, "it does not read the profile");
  const refused = reader.post(`${repo}/issues`, { json: { title: "Sneaked in" } });
  check.status(refused, 403, "it does not write issues");
  check.contains(refused.json().message, "write:issue", "the refusal names the missing scope");
  check.equal(ann.api.get(`${repo}/issues`).json(), [], "nothing was written");
}
