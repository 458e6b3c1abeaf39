import { isDeepStrictEqual } from "node:util";
import { captureResult, captureResults } from "./harness.mjs";

const URL_TEXT = "http://example.test/a";

const listEntries = (form) =>
  Promise.all(Array.from(form, async ([name, value]) => [name, typeof value === "string" ? value : [value.name, value.type, await value.bytes()]]));

export const cases = {
  async "Headers"() {
    const headers = new Headers([["B", " 1 "], ["a", "2"], ["b", "3"], ["Set-Cookie", "x"], ["set-cookie", "y"], ["cookie", "p"], ["cookie", "q"]]);
    const visited = [];
    headers.forEach((value, name) => visited.push(name + value));
    const errors = await captureResults(
      () => headers.set("a b", ""),
      () => headers.append("a", "x\ny"),
      () => headers.set("a", "€"),
      () => headers.get(),
      () => new Headers([["a"]]),
      () => new Headers(null),
    );
    return [[...headers], visited, headers.get("SET-COOKIE"), headers.getSetCookie(), headers.get("none"), [...new Headers(headers).keys()], errors, String(headers)];
  },
  async "Blob and File"() {
    const blob = new Blob(["é", Uint8Array.of(1, 2, 3).subarray(1), new Blob(["z"]), 5], { type: "Text/Plain" });
    const file = new File([blob], "a.txt", { lastModified: 7 });
    const slices = [blob.slice(-2), blob.slice(1, 3, "a/b"), blob.slice(4, 1)];
    return [blob.size, blob.type, await blob.arrayBuffer(), await Promise.all(slices.map(async (it) => [it.type, await it.bytes()])), file.name, file.type, file.lastModified, await captureResults(() => new Blob("a"), () => new File([]))];
  },
  async "FormData"() {
    const form = new FormData();
    form.append("a", 1);
    form.append('q"é', "x\ny");
    form.append("a", "2");
    form.append("blob", new Blob([Uint8Array.of(0, 255, 13, 10, 45, 45)]));
    form.append("file", new File(["é"], 'é".txt', { type: "text/plain" }));
    form.append("empty", "");
    form.set("a", new Blob(["3"]), "renamed");
    const parsed = await new Response(form).formData();
    return [await listEntries(form), await listEntries(parsed), form.has("none"), await captureResult(() => form.append("a", "text", "name"))];
  },
  async "parsing forms"() {
    const parse = (body, type) => async () => listEntries(await new Response(body, { headers: { "content-type": type } }).formData());
    return captureResults(
      parse("a=1+2&a=%C3%A9", "application/x-www-form-urlencoded"),
      parse('--b\r\nContent-Disposition: form-data; name="a"; filename="f"\r\n\r\nx\r\n--b--', 'multipart/form-data; boundary="b"'),
      parse('--b\r\nContent-Disposition: form-data; name="a"\r\n\r\nx', "multipart/form-data; boundary=b"),
      parse("{}", "application/json"),
    );
  },
  async "default content types"() {
    const bodies = ["a", new URLSearchParams("a=b c"), new Blob(["a"], { type: "a/b" }), Uint8Array.of(97), new ArrayBuffer(1), null, 5, {}, ReadableStream.from([Uint8Array.of(97)])];
    return Promise.all(bodies.map((body) => new Response(body)).map(async (it) => [it.headers.get("content-type"), await it.text()]));
  },
  async "Response"() {
    const describe = (it) => [it.status, it.statusText, it.ok, it.type, it.url, it.redirected, [...it.headers], it.body === null];
    const responses = [new Response(), new Response("a", { status: 404, statusText: "No" }), Response.error(), Response.redirect(URL_TEXT, 301), Response.json({}, { status: 201 })];
    const errors = await captureResults(
      () => new Response("", { status: 199 }),
      () => new Response("a", { status: 204 }),
      () => Response.redirect(URL_TEXT, 200),
      () => Response.redirect("/relative"),
      () => Response.json(undefined),
      () => Response.error().headers.set("a", "b"),
      () => new Response("{").json(),
      () => new Response(ReadableStream.from(["text"])).text(),
    );
    return [responses.map(describe), errors, await new Response("\ufeff9007199254740993").json(), (await Response.json(1).blob()).type];
  },
  async "a body is read once"() {
    const response = new Response("abc");
    const copy = response.clone();
    const streamed = response.clone();
    const reader = streamed.body.getReader();
    const before = [response.bodyUsed, streamed.bodyUsed, await captureResult(() => streamed.text())];
    const contents = [await response.text(), await copy.bytes(), (await reader.read()).value];
    return [before, contents, response.bodyUsed, response.body.locked, streamed.bodyUsed, await captureResults(() => response.text(), () => response.clone())];
  },
  async "Request"() {
    const controller = new AbortController();
    const request = new Request(`${URL_TEXT}/../b#c`, { method: "post", body: "x", redirect: "manual", signal: controller.signal });
    const copy = request.clone();
    const derived = new Request(request, { method: "patch", headers: { a: "1" } });
    controller.abort("stop");
    const describe = (it) => [it.method, it.url, [...it.headers], it.redirect, it.credentials, it.cache, it.mode, it.referrer, it.keepalive, it.duplex, it.signal.reason, it.bodyUsed];
    const errors = await captureResults(
      () => new Request("/relative"),
      () => new Request("http://user:password@example.test/"),
      () => new Request(URL_TEXT, { body: "x" }),
      () => new Request(URL_TEXT, { method: "TRACE" }),
      () => new Request(URL_TEXT, { redirect: "never" }),
      () => new Request(URL_TEXT, { signal: 1 }),
      () => new Request(URL_TEXT, { method: "PUT", body: new ReadableStream() }),
      () => new Request(request),
    );
    return [[request, copy, derived].map(describe), errors, await new Request(URL_TEXT, { method: "PUT", body: "y" }).clone().text()];
  },
  "instances that differ"() {
    const factories = [
      (text) => new Blob([text]),
      (text) => new File([], text, { lastModified: 0 }),
      (text) => new URL(text, URL_TEXT),
      (text) => new DOMException(text),
      (text) => AbortSignal.abort(text),
      (text) => new URLSearchParams(text),
      (text) => new Headers({ a: text }),
      (text) => new Response(text),
      (text) => new Request(URL_TEXT + text),
      (text) => new Event(text),
    ];
    return factories.map((create) => isDeepStrictEqual(create("a"), create("bc")));
  },
  async "URL"() {
    const params = new URLSearchParams("a=1&b=2");
    params.append("a", "é");
    const error = await captureResult(() => { try { new URL("nowhere"); } catch ({ message, code, input }) { return [message, code, input]; } });
    return [[...params], [...params.values()], Object.prototype.toString.call(params), error];
  },
};
