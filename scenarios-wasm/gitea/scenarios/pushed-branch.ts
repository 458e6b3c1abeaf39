import { check, must } from "tapgate";
import { push, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const repo = repository(ann, { auto_init: true });

  const pushed = push(ann, repo, "spring-menu", { "menu/tea.txt": "sencha" }, "Add sencha");
  must.ok(pushed.accepted, "the push is accepted");

  const branch = ann.api.get(`${repo}/branches/spring-menu`).json();
  check.subset(branch.commit, { id: pushed.sha, author: { username: ann.user } }, "the branch is at the commit");
  const file = `${repo}/raw/menu/tea.txt`;
  check.equal(ann.api.get(file, { query: { ref: "spring-menu" } }).text(), "sencha", "it has the file");
  check.status(ann.api.get(file), 404, "main does not");
}
