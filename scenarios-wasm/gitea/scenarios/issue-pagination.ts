import { check, select } from "tapgate";
import { created, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const issues = `${repository(ann)}/issues`;
  for (const title of "abcde") created(ann.api.post(issues, { json: { title } }));

  const pages = [1, 2].map((page) => ann.api.get(issues, { query: { page, limit: 3 } }));

  check.header(pages[0], "x-total-count", "5");
  check.matches(pages[0].header("link"), /page=2>; rel="next"/, "the first page links to the second");
  check.equal(pages.map((page) => select(page.json(), "$[*].number")), [[5, 4, 3], [2, 1]], "each issue comes once");
}
