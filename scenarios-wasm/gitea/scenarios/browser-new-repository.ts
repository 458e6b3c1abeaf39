import { check } from "tapgate";
import { account, signIn } from "./support.ts";

export default function (): void {
  const ann = account("ann");
  const page = signIn(ann);

  page.goto("/repo/create");
  page.byLabel("Repository Name").fill("recipes");
  page.byLabel("Description").fill("Scones & <jam>");
  page.byLabel("Make repository private").check();
  page.byRole("button", "Create Repository").click();

  check.matches(page.url, `/${ann.user}/recipes$`, "the browser lands on it");
  const repo = ann.api.get(`/repos/${ann.user}/recipes`).json();
  check.subset(repo, { description: "Scones & <jam>", private: true }, "the API shows what was typed");
}
