import { app, check, http, must } from "tapgate";

export default function (): void {
  const org = app.call("org", { name: "ann" });
  const visitor = http.surface("api");

  const signedIn = visitor.post("/session", { headers: org.headers });
  must.status(signedIn, 200);
  check.matches(signedIn.url, "/me$", "signing in leads to the account");
  check.equal(visitor.get("/me").json().name, org.name, "the cookie alone is enough");

  must.status(visitor.delete("/session"), 200);
  check.equal(visitor.get("/me").status, 401, "until the session ends");
}
