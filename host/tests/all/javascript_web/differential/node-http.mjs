import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { Readable } from "node:stream";
import { captureResults } from "./harness.mjs";

async function readResponse(request) {
  const [response] = await once(request, "response");
  return [response, Buffer.concat(await Array.fromAsync(response)).toString()];
}

/** Returns the events of `request` up to `close`. */
function recordEvents(request) {
  const events = [];
  for (const name of ["response", "timeout", "error"]) request.on(name, (value) => events.push([name, value?.code]));
  return new Promise((resolve) => request.on("close", () => resolve(events)));
}

export const cases = {
  async "a response"(base) {
    const [response, text] = await readResponse(http.get(`${base}/cookies`));
    const { statusCode, statusMessage, httpVersion, headers, complete } = response;
    return [statusCode, statusMessage, httpVersion, headers["set-cookie"], headers["x-latin"], headers["content-length"], complete, text];
  },
  async "a request"(base) {
    const { hostname, port } = new URL(base);
    const headers = { "X-A": 1, Cookie: ["a=1", "b=2"], "Content-Length": 3 };
    const request = http.request({ hostname, port, path: "/echo?a=1", method: "put", auth: "a:b", headers, agent: new http.Agent() });
    request.setHeader("X-B", "removed").removeHeader("x-b");
    const names = request.getHeaderNames();
    Readable.from(["a", Buffer.from("é")]).pipe(request);
    const echo = JSON.parse((await readResponse(request))[1]);
    const errors = await captureResults(() => request.setHeader("a", "b"));
    return [names, echo.method, echo.target, echo.body, ...["x-a", "x-b", "cookie", "authorization"].map((name) => echo.headers[name]), errors];
  },
  async "a redirect is not followed"(base) {
    const [response] = await readResponse(http.get(new URL(`${base}/redirect/302?/echo`)));
    return [response.statusCode, response.headers.location];
  },
  "the events of a request"(base) {
    const timedOut = http.get(`${base}/hang`, { timeout: 10 }).on("timeout", () => timedOut.destroy());
    const aborted = http.get(`${base}/hang`, { signal: AbortSignal.timeout(10) });
    const completed = http.get(`${base}/echo`, (response) => response.resume());
    return Promise.all([timedOut, aborted, completed, http.get(`${base}/disconnect`), http.get(process.env.CLOSED_URL)].map(recordEvents));
  },
  async "maxSockets"(base) {
    const agent = new http.Agent({ maxSockets: 1 });
    const order = [];
    const first = http.get(`${base}/hang`, { agent, signal: AbortSignal.timeout(100) }).on("error", () => order.push("first"));
    await readResponse(http.get(`${base}/echo`, { agent }));
    return [order, first.destroyed];
  },
  "invalid arguments": (base) =>
    [
      () => https.get(base),
      () => http.get(base, { path: "/a b" }),
      () => http.get(base, { headers: { a: undefined } }),
      () => http.get(base, { headers: { a: "\n" } }),
      () => http.get(base, { method: "a b" }),
    ].map((call) => {
      try {
        call();
      } catch (error) {
        return error.code;
      }
    }),
  "constants": () => [http.STATUS_CODES, http.METHODS, ["1.2.3.4", "1.2.3", "256.1.1.1", "::1", "fe80::1%eth0", ":", "a"].map(net.isIP)],
};
