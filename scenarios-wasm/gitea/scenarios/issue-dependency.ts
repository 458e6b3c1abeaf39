import { check } from "tapgate";
import { created, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const issues = `${repository(ann)}/issues`;
  const close = (number: number) => ann.api.patch(`${issues}/${number}`, { json: { state: "closed" } });
  for (const title of ["Open the shop", "Get a licence"]) created(ann.api.post(issues, { json: { title } }));
  created(ann.api.post(`${issues}/1/dependencies`, { json: { owner: ann.name, repo: "shop", index: 2 } }));

  check.status(close(1), 412, "the blocked issue stays open");
  created(close(2));
  created(close(1));
  check.equal(ann.api.get(issues).json(), [], "in the right order, both close");
}
