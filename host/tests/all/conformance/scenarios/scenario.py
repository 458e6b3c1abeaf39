"""One of four scenarios that must produce the same TAP. The `part` parameter selects the function to run."""

import math
from collections.abc import Callable
from typing import Any

from tapgate import Error, app, browser, check, context, docker, http, inbox, judge, log, must, select, sign, step

SHORT_TIMEOUT = 0.05
LONG_TIMEOUT = 30


def run() -> None:
    globals()[f"run_{context.param('part')}"]()


def get_error_code(call: Callable[[], object]) -> str | None:
    try:
        call()
    except Error as error:
        return error.code
    return None


def run_checks() -> None:
    response = http.surface("api").get("/echo")
    context.write_out("a.txt", "one\ntwo\n")
    check.status(response, 200)
    check.ok(True, "ok")
    check.ok(False, "fails: ok")
    check.equal({"a": 1, "b": ["é", None]}, {"b": ["é", None], "a": 1}, "equal")
    check.equal({"a": 1}, {"a": 2}, "fails: equal")
    check.not_equal(1, "1", "not equal")
    check.not_equal(0.5, 0.5, "fails: not equal")
    check.json_equal("[1.0]", "[1]", "json equal")
    check.json_equal("[18446744073709551617]", "[18446744073709551616]", "fails: json equal")
    check.subset({"a": 1, "b": 2}, {"a": 1}, "subset")
    check.subset({"a": 1}, {"b": 2}, "fails: subset")
    check.same_items([1, 2], [2, 1], "same items")
    check.same_items([1, 1], [1, 2], "fails: same items")
    check.contains("green tea", "tea", "contains")
    check.contains([1, 2], 3, "fails: contains")
    check.lacks([1, 2], 3, "lacks")
    check.lacks("green tea", "tea", "fails: lacks")
    check.less(29, 100, "less")
    check.less(2, 2, "fails: less")
    check.at_most(2, 2, "at most")
    check.at_most(3, 2, "fails: at most")
    check.at_least(2, 2, "at least")
    check.at_least(1, 2, "fails: at least")
    check.greater(100, 29, "greater")
    check.greater(2, 2, "fails: greater")
    check.sorted([1, 2, 2], "sorted")
    check.sorted([2, 1], "fails: sorted")
    check.sorted(["b", "a"], "sorted descending", descending=True)
    check.sorted(["a", "b"], "fails: sorted descending", descending=True)
    check.matches("order 7", "[0-9]$", "matches")
    check.matches("order", "[0-9]$", "fails: matches")
    check.json_path({"a": [1, 2]}, "$.a[*]", [1, 2], "json path")
    check.json_path({"a": 1}, "$.a", 2, "fails: json path")
    check.schema(1, {"type": "integer"}, "schema")
    check.schema("1", {"type": "integer"}, "fails: schema")
    check.header(response, "X-Kind", "echo", "header")
    check.header(response, "X-Kind", None, "fails: header")
    check.file_exists("a.txt", "file exists")
    check.file_exists("b.txt", "fails: file exists")
    check.file_absent("b.txt", "file absent")
    check.file_absent("a.txt", "fails: file absent")
    check.file_matches("a.txt", "^two$", "file matches")
    check.file_matches("a.txt", "^three$", "fails: file matches")
    check.status(response, 404)


def run_numbers() -> None:
    numbers = http.surface("api").get("/big").json()
    check.equal(numbers[0], 9007199254740993, "above 2^53")
    check.equal(numbers[0], 9007199254740992, "fails: above 2^53")
    check.equal(numbers[1], 18446744073709551617, "above 2^64")
    check.equal(numbers[1], 18446744073709551616, "fails: above 2^64")
    check.equal(0.1, numbers[2], "a fraction")


def run_infinite() -> None:
    check.equal(math.nan, None, "fails: NaN is not null")
    check.equal([math.inf], [None], "fails: nor is an infinity in an array")


def run_must() -> None:
    must.equal(1, 1, "continues")
    must.equal(1, 2, "fails: stops")
    must.ok(True, "never")


def run_steps() -> None:
    with step("outer"):
        check.ok(True, "first")
        with step("inner"):
            check.ok(False, "fails: second")
    log.info("between")
    with step("last"):
        must.ok(False, "fails: third")
    must.ok(True, "never")


def run_eventually() -> None:
    attempts = 0

    def run_attempt() -> None:
        nonlocal attempts
        attempts += 1
        must.at_least(attempts, 2, "a must ends the attempt")
        if attempts == 2:
            context.fixture("missing.txt")
        check.equal(attempts, 4, "only the last attempt counts")

    must.eventually(run_attempt, timeout=LONG_TIMEOUT)
    check.eventually(lambda: must.ok(False, "fails: times out"), timeout=SHORT_TIMEOUT)
    check.ok(True, "continues")
    must.eventually(lambda: must.ok(False, "fails: times out and stops"), timeout=SHORT_TIMEOUT)
    must.ok(True, "never")


def run_unverified() -> None:
    def read_fixture() -> None:
        context.fixture("note.txt")

    check.eventually(read_fixture, timeout=SHORT_TIMEOUT)  # fails: made no check
    check.ok(True, "continues")


def run_results() -> None:
    def return_after_check(value: object) -> Any:
        check.ok(True, "a helper's check")
        return value

    api = http.surface("api")
    check.eventually(lambda: True, timeout=0)
    check.eventually(lambda: False, timeout=0)  # fails: the condition holds
    check.eventually(lambda: 0, timeout=0)  # fails: returned 0
    check.eventually(lambda: return_after_check([]), timeout=0)  # fails: returned []
    check.equal(must.eventually(lambda: 7, timeout=0), 7, "a value needs no check")
    check.eventually(lambda: api.get("/echo"), timeout=0)  # fails: made no check
    check.status(must.eventually(lambda: return_after_check(api.get("/echo")), timeout=0), 200)


def run_http() -> None:
    def require_echo(response: http.Response, path: str, expected: str, name: str) -> None:
        must.json_path(response.json(), path, expected, name)

    api = http.surface("api", headers={"X-One": "client", "X-Two": "client"})
    require_echo(api.get("/echo"), "$.headers['x-one']", "client", "a client's header")
    require_echo(api.get("/echo", headers={"X-Two": "own"}), "$.headers['x-two']", "own", "a request's header")
    require_echo(api.get("/echo", query={"q": "é &"}), "$.target", "/echo?q=%C3%A9+%26", "query")
    require_echo(api.post("/echo", json=[1]), "$.body", "[1]", "json")
    require_echo(api.put("/echo", form={"a": "b c"}), "$.body", "a=b+c", "form")
    require_echo(api.patch("/echo", body="raw"), "$.body", "raw", "body")
    require_echo(api.delete("/echo"), "$.method", "DELETE", "delete")
    require_echo(api.request("OPTIONS", "/echo"), "$.method", "OPTIONS", "any method")
    check.matches(api.post("/echo", multipart={"a": "b"}).text(), "form-data; name=..a", "multipart")
    check.status(api.get("/private", auth=("ann", "open sesame")), 200)
    check.equal(len(api.head("/echo").bytes()), 0, "head")

    redirected = api.get("/login")
    check.matches(redirected.url, "/echo$", "a redirect is followed")
    check.json_path(redirected.json(), "$.headers.cookie", "jar=full", "with its cookie")
    check.equal(redirected.version, "HTTP/1.1", "version")
    check.equal(redirected.header("x-absent"), None, "an absent header")
    check.equal(api.get("/login", redirect=False).status, 302, "or is not")
    check.lacks(http.client().get(f"{api.base_url}/echo").text(), "jar=", "each client has its own jar")
    check.equal(get_error_code(lambda: api.get("/slow", timeout=SHORT_TIMEOUT)), "timeout", "a timeout")
    check.equal(get_error_code(lambda: http.surface("nowhere")), "invalid", "an unknown surface")


def run_context() -> None:
    check.equal(context.param("size"), {"cups": 2}, "param")
    check.ok(context.param("absent") is None, "an absent param")
    check.equal(context.variant, "green", "variant")
    check.matches(context.reference, "^[a-z][a-z0-9]{15}$", "reference")
    check.matches(context.run_id, ".", "run id")
    check.matches(context.unique("pot"), "^pot-[0-9a-f]{10}$", "unique")
    check.equal(context.fixture("note.txt"), "thé", "fixture")
    check.equal(len(context.fixture_bytes("note.txt")), 7, "fixture bytes")
    check.equal(get_error_code(lambda: context.fixture("missing.txt")), "not-found", "a missing fixture")
    context.write_out("deep/a.bin", bytes([0, 255]))
    check.equal(context.read_out("deep/a.bin")[1], 255, "out")
    token = context.secret("token")
    check.lacks(token, "sesame", "a secret is a placeholder")
    check.status(http.surface("api").get("/private", auth=("ann", token)), 200)
    check.equal(select({"a": [1, 2]}, "$.a[1]"), [2], "select")


def run_app() -> None:
    result = app.call("echo", {"text": 'a "b"\n'})
    check.equal(result["input"]["text"], 'a "b"\n', "input and output")
    check.equal(result["reference"], context.reference, "reference")
    check.equal(get_error_code(lambda: app.call("refuse", None)), "failed", "an error")


def run_denial() -> None:
    check.equal(get_error_code(lambda: app.call("ungranted", None)), "denied", "caught")


def run_uncaught() -> None:
    check.ok(True, "before")
    context.fixture("uncaught.txt")
    must.ok(True, "never")


def run_skip() -> None:
    context.skip("not today")


def run_silent() -> None:
    pass


def run_batch() -> None:
    api = http.surface("api")
    responses = http.all([api.prepare("GET", "/echo"), api.prepare("GET", "/absent")])
    check.equal([responses[0].status, responses[1].status], [200, 404], "in order")
    check.ok(responses[0].headers["x-kind"] == "echo", "headers")
    upload = api.post("/echo", multipart={"f": ("a.csv", "1,2", "text/csv")})
    check.matches(upload.text(), "a.csv.*text/csv.*1,2", "a file")


def run_inbox() -> None:
    check.equal(get_error_code(lambda: inbox.receive(timeout=SHORT_TIMEOUT)), "timeout", "nothing yet")
    app.call("notify", f"{inbox.url()}/hook?a=1")
    delivery = inbox.receive()
    check.equal([delivery.method, delivery.path, delivery.header("x-kind")], ["POST", "/hook?a=1", "ping"], "head")
    check.equal([delivery.json(), len(delivery.text()), len(delivery.bytes())], [{"n": 1}, 7, 7], "body")


def run_sign() -> None:
    check.equal(sign.digest("sha1", "abc"), "a9993e364706816aba3e25717850c26c9cd0d89d", "digest")
    mac = sign.hmac("sha256", context.secret("token"), "text")
    check.ok(sign.verify_hmac("sha256", "open sesame", "text", mac), "hmac")
    check.ok(not sign.verify_hmac("sha256", "open sesame", "other", mac), "a wrong hmac")
    token = sign.jwt("HS256", "key", {"sub": "ann"})
    check.equal(sign.verify_jwt("HS256", "key", token), {"sub": "ann"}, "jwt")
    check.equal(get_error_code(lambda: sign.verify_jwt("HS256", "other", token)), "failed", "a wrong jwt")


def run_containers() -> None:
    image = "tapgate-test/busybox"
    script = "cat; echo $GREETING >&2; pwd >/tmp/directory; exit 3"
    outcome = docker.run(image, command=["sh", "-c", script], env={"GREETING": "hello"}, workdir="/tmp", stdin="input")
    check.equal(outcome.exit_code, 3, "exit code")
    check.equal(outcome.stdout, "input", "stdin and stdout")
    check.equal(outcome.stderr, "hello\n", "env and stderr")
    check.equal(outcome.file("/tmp/directory"), "/tmp\n", "workdir and file")

    volume = docker.volume()
    container = docker.start(
        image,
        name="server",
        command=["sh", "-c", "cp /seed /data/seed; echo ready; exec sleep 600"],
        files={"/seed": "é"},
        mounts={"/data": volume},
        ready={"log": "^ready$"},
    )
    check.equal(container.name, "server", "name")
    check.equal(container.logs(), "ready\n", "logs")
    container.write_file("/tmp/note", "written")
    check.equal(container.exec(["cat", "/tmp/note"]).stdout, "written", "write and exec")
    check.equal(get_error_code(lambda: container.file("/absent")), "not-found", "a missing file")
    command = ["sh", "-c", "cat /data/seed && touch /data/new"]
    reader = docker.run(image, command=command, mounts={"/data": volume.read_only()})
    check.equal(reader.stdout, "é", "a shared volume")
    check.equal(reader.exit_code, 0, "fails: a read-only mount")
    container.kill()
    check.equal(container.wait().exit_code, 137, "kill and wait")
    docker.run("ungranted")


def run_browser() -> None:
    page = browser.open("api", "/form")
    check.equal(page.title, "Order", "title")
    check.equal(page.status, 200, "status")
    field = page.by_label("Item")
    field.fill("thé")
    check.equal(field.value(), "thé", "fill and value")
    checkbox = page.by_role("checkbox")
    checkbox.check()
    check.ok(checkbox.is_checked(), "checkbox")
    page.by_role("button", "Add").click()
    items = page.by_css("li")
    check.equal(items.count(), 2, "click and count")
    check.equal(items.nth(-1).text(), "thé", "nth and text")
    check.equal(items.nth(0).attribute("id"), "first", "attribute")
    check.equal(items.nth(1).attribute("id"), None, "an absent attribute")
    check.equal(page.evaluate("({ sum: 1 + 1 })"), {"sum": 2}, "evaluate")
    check.equal(get_error_code(page.by_css("[").click), "invalid", "an invalid selector")
    check.ok(page.by_text("Sold out").is_visible(), "fails: an absent text")


def run_judge() -> None:
    question = {"prompt": "Name a city", "criterion": "names a city"}
    is_accepted = judge.assess(**question, subject="Nantes", name="accepted")
    is_rejected = not judge.assess(**question, subject="Tea", name="fails: rejected")
    check.ok(is_accepted and is_rejected, "the results")
