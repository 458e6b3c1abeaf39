import { captureResult, captureResults } from "./harness.mjs";

async function describeFailure(promise) {
  const error = await promise.then(() => new Error("it was fulfilled"), (error) => error);
  return [error.name, error.message, error.cause?.code?.startsWith("ERR_") ? undefined : error.cause?.code];
}

async function describeEcho(input, init) {
  const { method, target, headers, body } = await (await fetch(input, init)).json();
  return [method, target, body, ...["content-type", "accept", "accept-language", "authorization", "cookie", "x-a"].map((name) => headers[name])];
}

export const cases = {
  async "a response"(base) {
    const response = await fetch(`${base}/cookies#fragment`);
    const { status, statusText, ok, type, url, redirected, headers } = response;
    return [status, statusText, ok, type, url, redirected, headers.getSetCookie(), headers.get("x-latin"), await captureResult(() => headers.set("a", "b")), await response.clone().text(), await response.bytes()];
  },
  async "request bodies"(base) {
    const post = (body, options) => describeEcho(`${base}/echo?a=é`, { method: "POST", body, ...options });
    return Promise.all([
      post("é", { headers: [["X-A", "1"], ["x-a", "2"]] }),
      post(new URLSearchParams({ a: "b c" })),
      post(new Blob(["a"], { type: "a/b" })),
      post(Uint8Array.of(1, 104, 105).subarray(1)),
      post(undefined, { unknown: 1, credentials: "include" }),
      describeEcho(new Request(`${base}/echo`, { method: "PUT", body: "a" }), { headers: { accept: "a/b" } }),
      post(ReadableStream.from([Uint8Array.of(97), Uint8Array.of(98)]), { duplex: "half", headers: { "content-length": "2" } }),
    ]);
  },
  async "a multipart body"(base) {
    const body = new FormData();
    body.append("title", "é");
    body.append("file", new File(["contents"], "a.txt", { type: "text/plain" }));
    const echo = await (await fetch(`${base}/echo`, { method: "POST", body })).json();
    return echo.body.replaceAll(echo.headers["content-type"].split("boundary=")[1], "BOUNDARY");
  },
  async "redirects"(base) {
    const post = (status) => describeEcho(`${base}/redirect/${status}?/echo`, { method: "POST", body: "a", headers: { authorization: "x" } });
    const followed = await fetch(`${base}/redirect/302?/echo`);
    const manual = await fetch(`${base}/redirect/302?/echo`, { redirect: "manual" });
    const failures = [fetch(`${base}/redirect/302?/echo`, { redirect: "error" }), fetch(`${base}/loop`)].map(describeFailure);
    return [await Promise.all([...failures, ...[301, 303, 307].map(post)]), followed.redirected, followed.url, manual.status, manual.redirected, manual.headers.get("location")];
  },
  async "responses without a body"(base) {
    const responses = await Promise.all([fetch(`${base}/status/204`), fetch(`${base}/cookies`, { method: "HEAD" })]);
    return Promise.all(responses.map(async (it) => [it.status, it.body, it.headers.get("content-length"), await it.text(), it.bodyUsed]));
  },
  async "a body stream"(base) {
    const response = await fetch(`${base}/gzip`);
    const chunks = await Array.fromAsync(response.body.pipeThrough(new TextDecoderStream()));
    return [chunks.join(""), response.headers.get("content-encoding"), response.bodyUsed];
  },
  async "an error status"(base) {
    return (await Promise.all([fetch(`${base}/status/404`), fetch(`${base}/status/503`)])).map(({ ok }) => ok);
  },
  async "aborts"(base) {
    const controller = new AbortController();
    const received = await fetch(`${base}/echo`, controller);
    setTimeout(() => controller.abort(), 10);
    const failures = [controller.signal, AbortSignal.timeout(10), AbortSignal.abort()].map((signal) => describeFailure(fetch(`${base}/hang`, { signal })));
    return [await Promise.all(failures), await captureResults(() => fetch(base, { signal: AbortSignal.abort("reason") }), () => received.text())];
  },
  async "network errors"(base) {
    return Promise.all([fetch(`${base}/disconnect`), fetch(process.env.CLOSED_URL), fetch("/relative"), fetch("other:a")].map(describeFailure));
  },
  async "data URLs"() {
    const responses = await Promise.all([fetch("data:a/b;base64,aGk="), fetch("data:,%C3%A9 é")]);
    return Promise.all(responses.map(async (it) => [it.headers.get("content-type"), await it.text()]));
  },
};
