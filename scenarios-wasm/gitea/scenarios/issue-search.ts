import { check, must } from "tapgate";
import { created, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const issues = `${repository(ann)}/issues`;
  created(ann.api.post(issues, { json: { title: "Supplier", body: "The darjeeling arrived damp." } }));
  created(ann.api.post(issues, { json: { title: "Stock", body: "We are out of sugar." } }));

  must.eventually(() => {
    const found = ann.api.get(issues, { query: { q: "darjeeling" } }).json();
    check.jsonPath(found, "$[*].title", ["Supplier"], "a word of its body finds it, and it alone");
  }, { timeout: 90_000 });
}
