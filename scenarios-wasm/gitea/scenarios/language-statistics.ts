import { check, must } from "tapgate";
import { commit, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const repo = repository(ann);
  const source = "package main\n\nfunc main() {}\n";

  commit(ann, repo, "main.go", source);

  must.eventually(
    () => check.equal(ann.api.get(`${repo}/languages`).json(), { Go: source.length }, "its bytes are counted as Go"),
    { timeout: 90_000 },
  );
}
