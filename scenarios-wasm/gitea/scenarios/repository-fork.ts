import { check, must } from "tapgate";
import { commit, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const parent = repository(ann);
  commit(ann, parent, "menu.txt", "tea");

  must.status(ann.api.post(`${parent}/forks`, { json: { name: "my-shop" } }), 202);

  const fork = ann.api.get(`/repos/${ann.user}/my-shop`).json();
  check.subset(fork, { fork: true, private: true, parent: { name: "shop" } }, "it knows its parent");
  check.equal(ann.api.get(`/repos/${fork.full_name}/raw/menu.txt`).text(), "tea", "it has the files");
  check.equal(ann.api.get(parent).json().forks_count, 1, "the parent counts it");
}
