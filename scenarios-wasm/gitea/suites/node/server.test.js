import assert from "node:assert/strict";
import { describe, it, test } from "node:test";
import { admin, anonymous, BASE_URL, Client } from "./client.js";

test("reports a semantic version", async () => {
  const { version } = await anonymous.get("/version");
  assert.match(version, /^\d+\.\d+\.\d+/);
});

test("answers the health check", async (t) => {
  t.plan(2);
  const response = await fetch(`${BASE_URL}/api/healthz`);
  t.assert.strictEqual(response.status, 200);
  t.assert.partialDeepStrictEqual(await response.json(), { status: "pass" });
});

test("redirects a signed-out visitor to the login page", async () => {
  const response = await fetch(`${BASE_URL}/user/settings`, { redirect: "manual" });
  assert.equal(response.status, 303);
  assert.equal(new URL(response.headers.get("location"), BASE_URL).pathname, "/user/login");
});

test("does not send a request that is already aborted", () =>
  assert.rejects(fetch(`${BASE_URL}/api/v1/version`, { signal: AbortSignal.abort() }), { name: "AbortError" }));

describe("authentication", () => {
  for (const path of ["/user", "/user/repos", "/notifications", "/admin/users"]) {
    it(`is required for ${path}`, () => assert.rejects(anonymous.get(path), { name: "ApiError", status: 401 }));
  }

  it("rejects an unknown token", async () => {
    await assert.rejects(new Client(`token ${"0".repeat(40)}`).get("/user"), /401/);
  });
});

describe("markdown", () => {
  const examples = [
    { text: "**bold**", expected: /<strong>bold<\/strong>/ },
    { text: "`code`", expected: /<code>code<\/code>/ },
    { text: "Grüße, 世界", expected: /Grüße, 世界/ },
  ];
  const renderMarkdown = async (text) => (await admin.send("POST", "/markdown", { text, mode: "markdown" })).text();

  examples.forEach(({ text, expected }) => {
    it(`renders ${text}`, async () => assert.match(await renderMarkdown(text), expected));
  });

  it("removes scripts", async () => {
    const html = await renderMarkdown("text <script>alert(1)</script>");
    assert.match(html, /text/);
    assert.doesNotMatch(html, /<script/);
  });

  it.skip("renders diagrams", () => assert.fail("diagrams are rendered in the browser"));
  it.todo("renders footnotes");
});

test("fails on a wrong version", async () => {
  assert.deepEqual(await anonymous.get("/version"), { version: "0.0.0" });
});

test("fails on an unhandled API error", async () => {
  assert.ok(await anonymous.get("/users/nobody-has-this-name"));
});
