import { check, must } from "tapgate";
import { account, created, repository, tenant } from "./support.ts";

export default function (): void {
  const [ann, bob] = [tenant("ann"), account("bob")];
  const repo = repository(ann);

  created(ann.api.post(`${repo}/transfer`, { json: { new_owner: bob.user } }));
  check.equal(ann.api.get(repo).json().owner.login, ann.name, "an offer moves nothing");

  must.status(bob.api.post(`${repo}/transfer/accept`), 202);
  check.equal(bob.api.get(`/repos/${bob.user}/shop`).json().owner.login, bob.user, "it is bob's");
  check.equal(ann.api.get(`/orgs/${ann.name}/repos`).json(), [], "and no longer ann's");
}
