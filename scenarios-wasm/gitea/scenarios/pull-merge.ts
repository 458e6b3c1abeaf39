import { check, must } from "tapgate";
import { commit, created, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const repo = repository(ann, { auto_init: true });
  commit(ann, repo, "menu.txt", "matcha", { new_branch: "matcha" });
  created(ann.api.post(`${repo}/pulls`, { json: { title: "Add matcha", head: "matcha", base: "main" } }));

  // Gitea answers 405 until its own check of the branch has finished.
  const merge = () => ann.api.post(`${repo}/pulls/1/merge`, { json: { Do: "squash" } });
  must.eventually(() => check.status(merge(), 200), { timeout: 90_000 });

  check.subset(ann.api.get(`${repo}/pulls/1`).json(), { merged: true, state: "closed" }, "it is merged");
  check.equal(ann.api.get(`${repo}/raw/menu.txt`).text(), "matcha", "main has the change");
}
