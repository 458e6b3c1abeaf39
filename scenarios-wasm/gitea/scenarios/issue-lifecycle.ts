import { check, step } from "tapgate";
import { created, repository, tenant } from "./support.ts";

const ISSUE = {
  type: "object",
  required: ["number", "state", "created_at"],
  properties: { number: { type: "integer", minimum: 1 }, state: { const: "open" }, closed_at: { type: "null" } },
};

export default function (): void {
  const ann = tenant("ann");
  const issues = `${repository(ann)}/issues`;

  step("open", () => check.schema(created(ann.api.post(issues, { json: { title: "Cold tea" } })), ISSUE));
  step("discuss and close", () => {
    created(ann.api.post(`${issues}/1/comments`, { json: { body: "The kettle was off." } }));
    created(ann.api.patch(`${issues}/1`, { json: { state: "closed" } }));
  });
  step("read back", () => {
    check.subset(ann.api.get(`${issues}/1`).json(), { state: "closed", comments: 1 });
    check.jsonPath(ann.api.get(`${issues}/1/timeline`).json(), "$[*].type", ["comment", "close"]);
  });
}
