import { check, must, select } from "tapgate";
import { created, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const repo = repository(ann);
  const [low, high, bug] = ["priority/low", "priority/high", "bug"].map((name) =>
    created(ann.api.post(`${repo}/labels`, { json: { name, color: "#336699", exclusive: true } })).id
  );
  created(ann.api.post(`${repo}/issues`, { json: { title: "Leaking pot", labels: [low, bug] } }));

  must.status(ann.api.post(`${repo}/issues/1/labels`, { json: { labels: [high] } }), 200);

  const names = select(ann.api.get(`${repo}/issues/1`).json(), "$.labels[*].name");
  check.sameItems(names, ["priority/high", "bug"], "one priority is left, and the unscoped label");
}
