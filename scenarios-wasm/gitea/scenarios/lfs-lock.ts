import { check, http } from "tapgate";
import { created, repository, tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  repository(ann);
  const Authorization = `Basic ${btoa(`${ann.user}:${ann.password}`)}`;
  const type = "application/vnd.git-lfs+json";
  const lfs = http.surface("web", { headers: { Authorization, Accept: type, "Content-Type": type } });
  const locks = `/${ann.name}/shop.git/info/lfs/locks`;

  created(lfs.post(locks, { json: { path: "logo.psd" } }));

  check.status(lfs.post(locks, { json: { path: "logo.psd" } }), 409, "a second lock is refused");
  check.subset(lfs.get(locks).json().locks, [{ path: "logo.psd", owner: { name: ann.user } }], "the first is listed");
}
