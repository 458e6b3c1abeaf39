import { check, http, must } from "tapgate";

export default function () {
  const api = http.surface("api");
  const queued = api.post("/jobs", { body: "tea" });
  must.status(queued, 202);
  const result = () => api.get(`/jobs/${queued.json().id}`).json().result;
  check.eventually(() => check.equal(result(), "TEA", "a worker finishes it"), {
    timeout: 30_000,
  });
}
