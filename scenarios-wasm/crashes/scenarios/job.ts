import { context, http, must } from "tapgate";

export default function (): void {
  const api = http.surface("api");
  const jobId = context.unique("job");

  const response = api.post(`/jobs/${context.param("runner")}/${jobId}`);
  must.status(response, 200);
  must.eventually(() => must.equal(api.get(`/jobs/${jobId}`).json().state, "ended", "the job has ended"), {
    timeout: 45_000,
  });
}
