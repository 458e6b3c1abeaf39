import { app, check, context, http, must } from "tapgate";

export default function (): void {
  const ann = http.surface("api", { headers: app.call("org", { name: "ann" }).headers });
  const order = { headers: { "Idempotency-Key": context.unique("order") }, json: { title: "tea" } };

  const first = ann.post("/orders", order);
  must.status(first, 201);
  check.equal(ann.post("/orders", order).json(), first.json(), "a repeat gets the same order");
  check.equal(ann.get("/orders").json().length, 1, "and makes no other");
}
