import axios from "axios";

const describeFailure = (promise) =>
  promise.then(() => "it was fulfilled", (error) => [error.name, error.code, error.response?.status, axios.isCancel(error)]);

export const cases = {
  async "a response"(base) {
    const { status, statusText, headers, data } = await axios.get(`${base}/cookies`);
    return [status, statusText, headers["set-cookie"], data, (await axios.get(`${base}/gzip`)).data];
  },
  async "an instance with interceptors"(baseURL) {
    const client = axios.create({ baseURL, params: { tag: ["a", "é"] } });
    client.interceptors.request.use((config) => ({ ...config, headers: { ...config.headers, "x-a": "1" } }));
    const { data } = await client.patch("/echo", { a: "é" });
    return [data.method, data.target, data.body, data.headers["x-a"], data.headers["content-type"], data.headers.accept];
  },
  async "redirects"(base) {
    const url = `${base}/redirect/302?/echo`;
    const followed = await axios.post(url, "a");
    const failures = await Promise.all([axios.get(url, { maxRedirects: 0 }), axios.get(`${base}/loop`, { maxRedirects: 3 })].map(describeFailure));
    return [followed.data.method, followed.request.res.responseUrl, failures];
  },
  async "response types"(base) {
    const read = async (responseType) => (await axios.get(`${base}/cookies`, { responseType })).data;
    return [Buffer.isBuffer(await read("arraybuffer")), String(Buffer.concat(await Array.fromAsync(await read("stream"))))];
  },
  "errors": (base) =>
    Promise.all([
      axios.get(`${base}/status/404`),
      axios.get(`${base}/status/500`),
      axios.get(`${base}/hang`, { timeout: 10 }),
      axios.get(`${base}/hang`, { signal: AbortSignal.timeout(10) }),
      axios.get(`${base}/disconnect`),
      axios.get(`${base}/cookies`, { maxContentLength: 1 }),
      axios.get(process.env.CLOSED_URL),
    ].map(describeFailure)),
};
