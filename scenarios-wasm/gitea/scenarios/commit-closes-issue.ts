import { check, must } from "tapgate";
import { created, push, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const repo = repository(ann, { auto_init: true });
  created(ann.api.post(`${repo}/issues`, { json: { title: "No oolong" } }));

  const { sha } = push(ann, repo, "main", { "menu.txt": "oolong" }, "Add oolong, fixes #1");

  must.eventually(() => check.equal(ann.api.get(`${repo}/issues/1`).json().state, "closed"), { timeout: 90_000 });
  const timeline = ann.api.get(`${repo}/issues/1/timeline`).json();
  check.contains(timeline, { type: "commit_ref", ref_commit_sha: sha }, "the issue links to the commit");
}
