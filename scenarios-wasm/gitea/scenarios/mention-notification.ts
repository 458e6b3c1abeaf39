import { check, must } from "tapgate";
import { account, created, repository, tenant } from "./support.ts";

export default function (): void {
  const [ann, bob] = [tenant("ann"), account("bob")];
  const repo = repository(ann);
  must.status(ann.api.put(`${repo}/collaborators/${bob.user}`, { json: { permission: "read" } }), 204);

  created(ann.api.post(`${repo}/issues`, { json: { title: "Tasting", body: `@${bob.user}, will you come?` } }));

  must.eventually(() => {
    check.subset(bob.api.get("/notifications").json(), [{ unread: true, subject: { title: "Tasting" } }]);
  }, { timeout: 90_000 });
  check.equal(ann.api.get("/notifications").json(), [], "the author is not notified");
}
