import { check, http, must } from "tapgate";
import { account, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const stranger = http.surface("api");
  const org = `/orgs/${ann.name}`;
  check.status(stranger.get(org), 404, "a stranger does not find it");
  check.status(account("bob").api.get(org), 404, "nor does another user");

  must.status(ann.api.patch(org, { json: { visibility: "public" } }), 200);
  check.subset(stranger.get(org).json(), { name: ann.name, visibility: "public" }, "now anyone does");
}
