import { check, must } from "tapgate";
import { account, repository, tenant } from "./support.ts";

export default function (): void {
  const [ann, bob] = [tenant("ann"), account("bob")];
  const repo = repository(ann);
  const seat = `${repo}/collaborators/${bob.user}`;
  const addLabel = () => bob.api.post(`${repo}/labels`, { json: { name: "bug", color: "#ff0000" } });

  must.status(ann.api.put(seat, { json: { permission: "read" } }), 204);
  check.subset(bob.api.get(repo).json().permissions, { pull: true, push: false }, "a reader sees it");
  check.status(addLabel(), 403, "and cannot change it");

  must.status(ann.api.put(seat, { json: { permission: "write" } }), 204);
  check.status(addLabel(), 201, "a writer can");

  must.status(ann.api.delete(seat), 204);
  check.status(bob.api.get(repo), 404, "it is hidden again");
}
