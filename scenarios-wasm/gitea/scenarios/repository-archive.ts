import { check, must } from "tapgate";
import { created, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const repo = repository(ann);
  const report = (title: string) => ann.api.post(`${repo}/issues`, { json: { title } });
  created(report("Before"));

  must.status(ann.api.patch(repo, { json: { archived: true } }), 200);
  check.status(report("After"), 423, "it takes no new issue");
  check.jsonPath(ann.api.get(`${repo}/issues`).json(), "$[*].title", ["Before"], "the old one is still there");
}
