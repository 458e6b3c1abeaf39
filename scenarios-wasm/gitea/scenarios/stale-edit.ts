import { check, must } from "tapgate";
import { commit, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const repo = repository(ann);
  commit(ann, repo, "price.txt", "3");
  const file = `${repo}/contents/price.txt`;
  const { sha } = ann.api.get(file).json();

  must.status(ann.api.put(file, { json: { sha, content: btoa("4") } }), 200);
  check.status(ann.api.put(file, { json: { sha, content: btoa("5") } }), 422, "the second edit is stale");
  check.equal(ann.api.get(`${repo}/raw/price.txt`).text(), "4", "the first one stands");
}
