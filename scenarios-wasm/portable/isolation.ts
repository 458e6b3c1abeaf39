import { app, check, http, must } from "tapgate";

const REFUSALS = [401, 403, 404];

export default function (): void {
  const ann = app.call("org", { name: "ann" });
  const bob = app.call("org", { name: "bob" });
  const { path } = app.call("record", { org: ann.name, title: "ann's own" });
  must.status(http.surface("api", { headers: ann.headers }).get(path), 200);

  for (const [who, headers] of [["another tenant", bob.headers], ["a stranger", {}]]) {
    const outsider = http.surface("api", { headers });
    check.contains(REFUSALS, outsider.get(path).status, `${who} cannot read it`);
    check.contains(REFUSALS, outsider.patch(path, { json: { title: "taken" } }).status, `${who} cannot change it`);
    check.contains(REFUSALS, outsider.delete(path).status, `${who} cannot delete it`);
  }
  check.subset(app.call("read-record", { path }), { title: "ann's own" }, "it is as its owner left it");
}
