import { check, must } from "tapgate";
import { commit, created, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const repo = repository(ann);
  const sha = commit(ann, repo, "menu.txt", "tea");
  const json = { tag_name: "v1.0", target_commitish: "main", draft: true };
  const { id } = created(ann.api.post(`${repo}/releases`, { json }));
  check.status(ann.api.get(`${repo}/releases/latest`), 404, "a draft is not the latest release");
  check.equal(ann.api.get(`${repo}/tags`).json(), [], "and has no tag");

  must.status(ann.api.patch(`${repo}/releases/${id}`, { json: { draft: false } }), 200);
  check.equal(ann.api.get(`${repo}/releases/latest`).json().id, id, "published, it is");
  check.subset(ann.api.get(`${repo}/tags`).json(), [{ name: "v1.0", commit: { sha } }], "and its tag is on main");
}
