import { check } from "tapgate";
import { commit, created, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const repo = repository(ann, { auto_init: true });
  commit(ann, repo, "menu.txt", "coffee", { new_branch: "coffee" });
  commit(ann, repo, "menu.txt", "tea");

  created(ann.api.post(`${repo}/pulls`, { json: { title: "Serve coffee", head: "coffee", base: "main" } }));

  check.subset(ann.api.get(`${repo}/pulls/1`).json(), { mergeable: false }, "the conflict is seen");
  check.status(ann.api.post(`${repo}/pulls/1/merge`, { json: { Do: "merge" } }), 405, "a merge is refused");
  check.equal(ann.api.get(`${repo}/raw/menu.txt`).text(), "tea", "main is as it was");
}
