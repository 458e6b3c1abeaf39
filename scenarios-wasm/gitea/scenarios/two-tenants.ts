import { check, http } from "tapgate";
import { created, repository, tenant } from "./support.ts";

export default function (): void {
  const tenants = [tenant("ann"), tenant("bob")].map((owner) => ({ ...owner, repo: repository(owner) }));

  const made = http.all(
    tenants.map(({ api, repo, user }) => api.prepare("POST", `${repo}/issues`, { json: { title: user } })),
  );
  check.equal(made.map((issue) => created(issue).number), [1, 1], "each has its own numbering");

  for (const { api, user } of tenants) {
    const other = tenants.find((owner) => owner.user !== user)!;
    check.jsonPath(api.get("/user/repos").json(), "$[*].open_issues_count", [1], `${user} has one issue`);
    check.status(api.get(`${other.repo}/issues/1`), 404, `${user} cannot read the other's`);
  }
}
