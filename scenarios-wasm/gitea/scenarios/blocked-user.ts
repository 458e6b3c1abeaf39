import { check, must, select } from "tapgate";
import { account } from "./support.ts";

export default function (): void {
  const [ann, bob] = [account("ann"), account("bob")];
  const follow = () => bob.api.put(`/user/following/${ann.user}`);
  const followers = () => select(ann.api.get("/user/followers").json(), "$[*].login");

  must.status(follow(), 204);
  check.equal(followers(), [bob.user], "bob follows ann");

  must.status(ann.api.put(`/user/blocks/${bob.user}`), 204);
  check.equal(followers(), [], "a block ends that");
  check.status(follow(), 403, "and it cannot start again");
}
