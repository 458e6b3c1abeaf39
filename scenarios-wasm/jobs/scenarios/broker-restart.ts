import { app, check, http, must } from "tapgate";

export default function () {
  const api = http.surface("api");
  must.status(api.post("/queue/pause"), 200);
  const queued = api.post("/jobs", { body: "survivor" });
  must.status(queued, 202);
  const result = () => api.get(`/jobs/${queued.json().id}`).json().result;

  app.call("restart-broker");
  must.eventually(() => check.status(api.get("/queue"), 200), {
    timeout: 30_000,
  });
  must.equal(api.get("/queue").json().waiting, 1, "the job is still queued");
  must.equal(result(), null, "no worker took it before the restart");

  must.status(api.post("/queue/resume"), 200);
  check.eventually(
    () => check.equal(result(), "SURVIVOR", "a worker finishes it"),
    { timeout: 30_000 },
  );
}
