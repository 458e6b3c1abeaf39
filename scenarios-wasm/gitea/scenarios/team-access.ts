import { check, must } from "tapgate";
import { account, created, repository, tenant } from "./support.ts";

export default function (): void {
  const [ann, bob] = [tenant("ann"), account("bob")];
  const [shop, payroll] = [repository(ann), repository(ann, { name: "payroll" })];
  const json = { name: "support", permission: "read", units: ["repo.code", "repo.issues"] };
  const team = `/teams/${created(ann.api.post(`/orgs/${ann.name}/teams`, { json })).id}`;

  must.status(ann.api.put(`${team}/members/${bob.user}`), 204);
  must.status(ann.api.put(team + shop), 204);

  check.status(bob.api.get(shop), 200, "a member sees the team's repository");
  check.status(bob.api.get(payroll), 404, "and no other");
  check.jsonPath(bob.api.get("/user/orgs").json(), "$[*].name", [ann.name], "and belongs to the organisation");
}
