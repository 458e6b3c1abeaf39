import { check, http } from "tapgate";
import { created, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const issues = `${repository(ann)}/issues`;
  created(ann.api.post(issues, { json: { title: "Receipt" } }));
  const attach = (filename: string) =>
    ann.api.post(`${issues}/1/assets`, { multipart: { attachment: { filename, contents: "2 × thé, 7 €" } } });

  const { uuid } = created(attach("receipt.txt"));
  check.equal(http.surface("web", { headers: ann.headers }).get(`/attachments/${uuid}`).text(), "2 × thé, 7 €");

  check.status(attach("receipt.exe"), 422, "a program is refused");
  check.jsonPath(ann.api.get(`${issues}/1/assets`).json(), "$[*].name", ["receipt.txt"], "and is not stored");
}
