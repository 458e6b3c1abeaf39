// One of four scenarios that must produce the same TAP. The `part` parameter selects the function to run.
import {
  app,
  browser,
  check,
  context,
  docker,
  http,
  type HttpResponse,
  inbox,
  judge,
  log,
  must,
  select,
  sign,
  step,
  TapgateError,
} from "tapgate";

const SHORT_TIMEOUT = { timeout: 50 };
const ONE_ATTEMPT = { timeout: 0 };
const LONG_TIMEOUT = { timeout: 30_000 };

export default function (): void {
  parts[context.param("part")]();
}

function getErrorCode(call: () => unknown): string | null {
  try {
    call();
    return null;
  } catch (error) {
    if (error instanceof TapgateError) return error.code;
    throw error;
  }
}

const parts: Record<string, () => void> = {
  checks(): void {
    const response = http.surface("api").get("/echo");
    context.writeOut("a.txt", "one\ntwo\n");
    check.status(response, 200);
    check.ok(true, "ok");
    check.ok(false, "fails: ok");
    check.equal({ "a": 1, "b": ["é", null] }, { "b": ["é", null], "a": 1 }, "equal");
    check.equal({ "a": 1 }, { "a": 2 }, "fails: equal");
    check.notEqual(1, "1", "not equal");
    check.notEqual(0.5, 0.5, "fails: not equal");
    check.jsonEqual("[1.0]", "[1]", "json equal");
    check.jsonEqual("[18446744073709551617]", "[18446744073709551616]", "fails: json equal");
    check.subset({ "a": 1, "b": 2 }, { "a": 1 }, "subset");
    check.subset({ "a": 1 }, { "b": 2 }, "fails: subset");
    check.sameItems([1, 2], [2, 1], "same items");
    check.sameItems([1, 1], [1, 2], "fails: same items");
    check.contains("green tea", "tea", "contains");
    check.contains([1, 2], 3, "fails: contains");
    check.lacks([1, 2], 3, "lacks");
    check.lacks("green tea", "tea", "fails: lacks");
    check.less(29, 100, "less");
    check.less(2, 2, "fails: less");
    check.atMost(2, 2, "at most");
    check.atMost(3, 2, "fails: at most");
    check.atLeast(2, 2, "at least");
    check.atLeast(1, 2, "fails: at least");
    check.greater(100, 29, "greater");
    check.greater(2, 2, "fails: greater");
    check.sorted([1, 2, 2], "sorted");
    check.sorted([2, 1], "fails: sorted");
    check.sorted(["b", "a"], "sorted descending", { descending: true });
    check.sorted(["a", "b"], "fails: sorted descending", { descending: true });
    check.matches("order 7", "[0-9]$", "matches");
    check.matches("order", "[0-9]$", "fails: matches");
    check.jsonPath({ "a": [1, 2] }, "$.a[*]", [1, 2], "json path");
    check.jsonPath({ "a": 1 }, "$.a", 2, "fails: json path");
    check.schema(1, { "type": "integer" }, "schema");
    check.schema("1", { "type": "integer" }, "fails: schema");
    check.header(response, "X-Kind", "echo", "header");
    check.header(response, "X-Kind", null, "fails: header");
    check.fileExists("a.txt", "file exists");
    check.fileExists("b.txt", "fails: file exists");
    check.fileAbsent("b.txt", "file absent");
    check.fileAbsent("a.txt", "fails: file absent");
    check.fileMatches("a.txt", "^two$", "file matches");
    check.fileMatches("a.txt", "^three$", "fails: file matches");
    check.status(response, 404);
  },

  numbers(): void {
    const numbers = http.surface("api").get("/big").json();
    check.equal(numbers[0], 9007199254740993n, "above 2^53");
    check.equal(numbers[0], 9007199254740992n, "fails: above 2^53");
    check.equal(numbers[1], 18446744073709551617n, "above 2^64");
    check.equal(numbers[1], 18446744073709551616n, "fails: above 2^64");
    check.equal(0.1, numbers[2], "a fraction");
  },

  infinite(): void {
    check.equal(NaN, null, "fails: NaN is not null");
    check.equal([Infinity], [null], "fails: nor is an infinity in an array");
  },

  must(): void {
    must.equal(1, 1, "continues");
    must.equal(1, 2, "fails: stops");
    must.ok(true, "never");
  },

  steps(): void {
    step("outer", () => {
      check.ok(true, "first");
      step("inner", () => check.ok(false, "fails: second"));
    });
    log.info("between");
    step("last", () => must.ok(false, "fails: third"));
    must.ok(true, "never");
  },

  eventually(): void {
    let attempts = 0;
    must.eventually(() => {
      attempts += 1;
      must.atLeast(attempts, 2, "a must ends the attempt");
      if (attempts === 2) context.fixture("missing.txt");
      check.equal(attempts, 4, "only the last attempt counts");
    }, LONG_TIMEOUT);
    check.eventually(() => must.ok(false, "fails: times out"), SHORT_TIMEOUT);
    check.ok(true, "continues");
    must.eventually(() => must.ok(false, "fails: times out and stops"), SHORT_TIMEOUT);
    must.ok(true, "never");
  },

  unverified(): void {
    check.eventually(() => { // fails: made no check
      context.fixture("note.txt");
    }, SHORT_TIMEOUT);
    check.ok(true, "continues");
  },

  results(): void {
    const api = http.surface("api");
    const returnAfterCheck = <T>(value: T): T => (check.ok(true, "a helper's check"), value);
    check.eventually(() => true, ONE_ATTEMPT);
    check.eventually(() => false, ONE_ATTEMPT); // fails: the condition holds
    check.eventually(() => 0, ONE_ATTEMPT); // fails: returned 0
    check.eventually(() => returnAfterCheck([]), ONE_ATTEMPT); // fails: returned []
    check.equal(must.eventually(() => 7, ONE_ATTEMPT), 7, "a value needs no check");
    check.eventually(() => api.get("/echo"), ONE_ATTEMPT); // fails: made no check
    check.status(must.eventually(() => returnAfterCheck(api.get("/echo")), ONE_ATTEMPT), 200);
  },

  http(): void {
    const api = http.surface("api", { headers: { "X-One": "client", "X-Two": "client" } });
    const requireEcho = (response: HttpResponse, path: string, expected: string, name: string): boolean =>
      must.jsonPath(response.json(), path, expected, name);
    requireEcho(api.get("/echo"), "$.headers['x-one']", "client", "a client's header");
    requireEcho(api.get("/echo", { headers: { "X-Two": "own" } }), "$.headers['x-two']", "own", "a request's header");
    requireEcho(api.get("/echo", { query: { q: "é &" } }), "$.target", "/echo?q=%C3%A9+%26", "query");
    requireEcho(api.post("/echo", { json: [1] }), "$.body", "[1]", "json");
    requireEcho(api.put("/echo", { form: { a: "b c" } }), "$.body", "a=b+c", "form");
    requireEcho(api.patch("/echo", { body: "raw" }), "$.body", "raw", "body");
    requireEcho(api.delete("/echo"), "$.method", "DELETE", "delete");
    requireEcho(api.request("OPTIONS", "/echo"), "$.method", "OPTIONS", "any method");
    check.matches(api.post("/echo", { multipart: { a: "b" } }).text(), "form-data; name=..a", "multipart");
    check.status(api.get("/private", { auth: { user: "ann", password: "open sesame" } }), 200);
    check.equal(api.head("/echo").bytes().length, 0, "head");

    const redirected = api.get("/login");
    check.matches(redirected.url, "/echo$", "a redirect is followed");
    check.jsonPath(redirected.json(), "$.headers.cookie", "jar=full", "with its cookie");
    check.equal(redirected.version, "HTTP/1.1", "version");
    check.equal(redirected.header("x-absent"), null, "an absent header");
    check.equal(api.get("/login", { redirect: false }).status, 302, "or is not");
    check.lacks(http.client().get(`${api.baseUrl}/echo`).text(), "jar=", "each client has its own jar");
    check.equal(getErrorCode(() => api.get("/slow", SHORT_TIMEOUT)), "timeout", "a timeout");
    check.equal(getErrorCode(() => http.surface("nowhere")), "invalid", "an unknown surface");
  },

  context(): void {
    check.equal(context.param("size"), { cups: 2 }, "param");
    check.ok(context.param("absent") === undefined, "an absent param");
    check.equal(context.variant, "green", "variant");
    check.matches(context.reference, "^[a-z][a-z0-9]{15}$", "reference");
    check.matches(context.runId, ".", "run id");
    check.matches(context.unique("pot"), "^pot-[0-9a-f]{10}$", "unique");
    check.equal(context.fixture("note.txt"), "thé", "fixture");
    check.equal(context.fixtureBytes("note.txt").length, 7, "fixture bytes");
    check.equal(getErrorCode(() => context.fixture("missing.txt")), "not-found", "a missing fixture");
    context.writeOut("deep/a.bin", new Uint8Array([0, 255]));
    check.equal(context.readOut("deep/a.bin")[1], 255, "out");
    const password = context.secret("token");
    check.lacks(password, "sesame", "a secret is a placeholder");
    check.status(http.surface("api").get("/private", { auth: { user: "ann", password } }), 200);
    check.equal(select({ a: [1, 2] }, "$.a[1]"), [2], "select");
  },

  app(): void {
    const result = app.call("echo", { text: 'a "b"\n' });
    check.equal(result.input.text, 'a "b"\n', "input and output");
    check.equal(result.reference, context.reference, "reference");
    check.equal(getErrorCode(() => app.call("refuse", null)), "failed", "an error");
  },

  denial(): void {
    check.equal(getErrorCode(() => app.call("ungranted", null)), "denied", "caught");
  },

  uncaught(): void {
    check.ok(true, "before");
    context.fixture("uncaught.txt");
    must.ok(true, "never");
  },

  skip(): void {
    context.skip("not today");
  },

  silent(): void {},

  batch(): void {
    const api = http.surface("api");
    const responses = http.all([api.prepare("GET", "/echo"), api.prepare("GET", "/absent")]);
    check.equal([responses[0].status, responses[1].status], [200, 404], "in order");
    check.ok(responses[0].headers["x-kind"] === "echo", "headers");
    const file = { filename: "a.csv", contentType: "text/csv", contents: "1,2" };
    check.matches(api.post("/echo", { multipart: { f: file } }).text(), "a.csv.*text/csv.*1,2", "a file");
  },

  inbox(): void {
    check.equal(getErrorCode(() => inbox.receive(SHORT_TIMEOUT)), "timeout", "nothing yet");
    app.call("notify", `${inbox.url()}/hook?a=1`);
    const delivery = inbox.receive();
    check.equal([delivery.method, delivery.path, delivery.header("x-kind")], ["POST", "/hook?a=1", "ping"], "head");
    check.equal([delivery.json(), delivery.text().length, delivery.bytes().length], [{ n: 1 }, 7, 7], "body");
  },

  sign(): void {
    check.equal(sign.digest("sha1", "abc"), "a9993e364706816aba3e25717850c26c9cd0d89d", "digest");
    const mac = sign.hmac("sha256", context.secret("token"), "text");
    check.ok(sign.verifyHmac("sha256", "open sesame", "text", mac), "hmac");
    check.ok(!sign.verifyHmac("sha256", "open sesame", "other", mac), "a wrong hmac");
    const token = sign.jwt("HS256", "key", { sub: "ann" });
    check.equal(sign.verifyJwt("HS256", "key", token), { sub: "ann" }, "jwt");
    check.equal(getErrorCode(() => sign.verifyJwt("HS256", "other", token)), "failed", "a wrong jwt");
  },

  containers(): void {
    const image = "tapgate-test/busybox";
    const script = "cat; echo $GREETING >&2; pwd >/tmp/directory; exit 3";
    const options = { env: { GREETING: "hello" }, workdir: "/tmp", stdin: "input" };
    const outcome = docker.run({ image, command: ["sh", "-c", script], ...options });
    check.equal(outcome.exitCode, 3, "exit code");
    check.equal(outcome.stdout, "input", "stdin and stdout");
    check.equal(outcome.stderr, "hello\n", "env and stderr");
    check.equal(outcome.file("/tmp/directory"), "/tmp\n", "workdir and file");

    const volume = docker.volume();
    const container = docker.start({
      image,
      name: "server",
      command: ["sh", "-c", "cp /seed /data/seed; echo ready; exec sleep 600"],
      files: { "/seed": "é" },
      mounts: { "/data": volume },
      ready: { log: "^ready$" },
    });
    check.equal(container.name, "server", "name");
    check.equal(container.logs(), "ready\n", "logs");
    container.writeFile("/tmp/note", "written");
    check.equal(container.exec(["cat", "/tmp/note"]).stdout, "written", "write and exec");
    check.equal(getErrorCode(() => container.file("/absent")), "not-found", "a missing file");
    const command = ["sh", "-c", "cat /data/seed && touch /data/new"];
    const reader = docker.run({ image, command, mounts: { "/data": volume.readOnly() } });
    check.equal(reader.stdout, "é", "a shared volume");
    check.equal(reader.exitCode, 0, "fails: a read-only mount");
    container.kill();
    check.equal(container.wait().exitCode, 137, "kill and wait");
    docker.run({ image: "ungranted" });
  },

  browser(): void {
    const page = browser.open("api", "/form");
    check.equal(page.title, "Order", "title");
    check.equal(page.status, 200, "status");
    const field = page.byLabel("Item");
    field.fill("thé");
    check.equal(field.value(), "thé", "fill and value");
    const checkbox = page.byRole("checkbox");
    checkbox.check();
    check.ok(checkbox.isChecked(), "checkbox");
    page.byRole("button", "Add").click();
    const items = page.byCss("li");
    check.equal(items.count(), 2, "click and count");
    check.equal(items.nth(-1).text(), "thé", "nth and text");
    check.equal(items.nth(0).attribute("id"), "first", "attribute");
    check.equal(items.nth(1).attribute("id"), null, "an absent attribute");
    check.equal(page.evaluate("({ sum: 1 + 1 })"), { sum: 2 }, "evaluate");
    check.equal(getErrorCode(() => page.byCss("[").click()), "invalid", "an invalid selector");
    check.ok(page.byText("Sold out").isVisible(), "fails: an absent text");
  },

  judge(): void {
    const question = { prompt: "Name a city", criterion: "names a city" };
    const isAccepted = judge.assess({ ...question, subject: "Nantes" }, "accepted");
    const isRejected = !judge.assess({ ...question, subject: "Tea" }, "fails: rejected");
    check.ok(isAccepted && isRejected, "the results");
  },
};
