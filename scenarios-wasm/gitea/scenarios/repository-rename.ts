import { check, must } from "tapgate";
import { repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const old = repository(ann);
  must.status(ann.api.patch(old, { json: { name: "store" } }), 200);

  const moved = ann.api.get(old, { redirect: false });
  check.status(moved, 301);
  check.header(moved, "location", `/api/v1/repos/${ann.name}/store`);
  check.equal(ann.api.get(old).json().name, "store", "a client that follows it arrives");
}
