import { check } from "tapgate";
import { created, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const issues = `${repository(ann)}/issues`;
  const most = ann.api.get("/settings/api").json().max_response_items;
  for (let number = 0; number <= most; number++) created(ann.api.post(issues, { json: { title: `Issue ${number}` } }));

  const page = ann.api.get(issues, { query: { limit: 10 * most } });

  check.equal(page.json().length, most, "the page is cut");
  check.header(page, "x-total-count", String(most + 1));
}
