import { app, browser, check, context, docker, http, inbox, select, sign, step } from "tapgate";

async function ignoreError(call: () => unknown) {
  try {
    await call();
  } catch { /* The failure is recorded all the same. */ }
}

export default async function () {
  const client = http.client();
  const url = "http://127.0.0.1/";
  check.ok(true);
  await ignoreError(() => client.post(url, { json: 1 }, { headers: {} })); // fails: `post` expects at most 2
  await ignoreError(() => client.post(url, { data: 1 })); // fails: has no option `data`
  await ignoreError(() => client.post(url, new URLSearchParams("a=1"))); // fails: not a collection
  await ignoreError(() => client.post(url, { json: 1, body: "" })); // fails: a request has one body
  await ignoreError(() => client.prepare("GET", url, {}, {})); // fails: `prepare` expects at most 3
  await ignoreError(() => http.all([], { timeout: 1 })); // fails: `all` expects at most 1
  await ignoreError(() => fetch(url, { json: 1 })); // fails: fetch has no option `json`
  await ignoreError(() => fetch(url, { timeout: 1 })); // fails: fetch has no option `timeout`
  await ignoreError(() => fetch(url, { credentials: "include" })); // fails: `credentials`
  await ignoreError(() => fetch(url, { redirect: "never" })); // fails: `redirect` must be
  await ignoreError(() => fetch(url, {}, {})); // fails: `fetch` expects at most 2
  await ignoreError(() => context.param("size", 5)); // fails: `param` expects at most 1
  await ignoreError(() => app.call("org", {}, {})); // fails: `call` expects at most 2
  await ignoreError(() => inbox.receive({ wait: 1 })); // fails: has no option `wait`
  await ignoreError(() => sign.digest("sha1", "", "base64")); // fails: `digest` expects at most 2
  await ignoreError(() => select({}, "$", {})); // fails: `select` expects at most 2
  await ignoreError(() => docker.run({}, {})); // fails: `run` expects at most 1
  await ignoreError(() => docker.run({ cmd: [] })); // fails: has no option `cmd`
  await ignoreError(() => browser.open("app", "/", {})); // fails: `open` expects at most 2
  await ignoreError(() => step("name", () => {}, {})); // fails: `step` expects at most 2
  await ignoreError(() => check.eventually(() => true, {}, 5)); // fails: `eventually` expects at most 2
  await ignoreError(() => check.eventually(() => true, { retries: 5 })); // fails: has no option `retries`
  await ignoreError(() => check.equal(1, 1, "name", { strict: true })); // fails: `equal` expects at most 3
  await ignoreError(() => step("the scenario's own error", () => null.id));
  check.equal(["a", "b"].map(context.unique).length, 2);
}
