import { check } from "tapgate";
import { created, push, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const repo = repository(ann, { auto_init: true });
  const head = () => ann.api.get(`${repo}/branches/main`).json().commit.id;
  const before = head();
  created(ann.api.post(`${repo}/branch_protections`, { json: { rule_name: "main", enable_push: false } }));

  const pushed = push(ann, repo, "main", { "hotfix.txt": "now" });
  check.ok(!pushed.accepted, "git reports a rejection");
  check.contains(pushed.output, "protected branch", "with the reason");
  check.equal(head(), before, "main has not moved");
}
