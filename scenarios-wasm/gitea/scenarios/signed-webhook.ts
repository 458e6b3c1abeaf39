import { check, context, inbox, sign } from "tapgate";
import { created, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const repo = repository(ann);
  const secret = context.unique("hook");
  const config = { url: inbox.url(), content_type: "json", secret };
  created(ann.api.post(`${repo}/hooks`, { json: { type: "gitea", config, events: ["issues"], active: true } }));

  created(ann.api.post(`${repo}/issues`, { json: { title: "Ring the bell" } }));

  const delivery = inbox.receive({ timeout: 90_000 });
  check.subset(delivery.json(), { action: "opened", issue: { title: "Ring the bell" } }, "it tells of the issue");
  check.equal(delivery.header("x-gitea-signature"), sign.hmac("sha256", secret, delivery.bytes()), "it is signed");
}
