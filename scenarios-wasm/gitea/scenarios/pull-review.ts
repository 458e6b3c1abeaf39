import { check, must } from "tapgate";
import { account, commit, created, repository, tenant } from "./support.ts";

export default function (): void {
  const [ann, bob] = [tenant("ann"), account("bob")];
  const repo = repository(ann, { auto_init: true });
  must.status(ann.api.put(`${repo}/collaborators/${bob.user}`, { json: { permission: "write" } }), 204);
  commit(ann, repo, "menu.txt", "chai", { new_branch: "chai" });
  created(ann.api.post(`${repo}/pulls`, { json: { title: "Add chai", head: "chai", base: "main" } }));
  const reviews = `${repo}/pulls/1/reviews`;

  check.status(ann.api.post(reviews, { json: { event: "APPROVED" } }), 422, "its author cannot approve it");
  must.status(bob.api.post(reviews, { json: { event: "APPROVED" } }), 200);

  const approval = { state: "APPROVED", official: true, user: { login: bob.user } };
  check.subset(ann.api.get(reviews).json(), [approval], "the one approval is the colleague's");
}
