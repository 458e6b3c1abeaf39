import { check } from "tapgate";
import { signIn, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const page = signIn(ann);

  page.goto(`/${ann.name}`);
  check.equal(page.status, 200, "the private organisation opens");

  page.byRole("menu", "Profile and Settings").click();
  page.byRole("menuitem", "Sign Out").click();
  page.byRole("link", "Sign In").wait();
  page.goto(`/${ann.name}`);
  check.equal(page.status, 404, "afterwards it does not");
}
