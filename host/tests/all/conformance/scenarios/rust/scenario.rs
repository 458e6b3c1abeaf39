//! One of four scenarios that must produce the same TAP. The `part` parameter selects the function to run.

mod vacuous;

use std::time::Duration;

use tapgate::{
    OrFail, Result, app, browser, check, context, docker, http, inbox, json, judge, log, must, select, sign, step,
};

tapgate::scenario!(run);

const SHORT_TIMEOUT: Duration = Duration::from_millis(50);
const LONG_TIMEOUT: Duration = Duration::from_secs(30);

fn run() -> Result {
    match context::param("part").or_fail("no part")?.as_str().unwrap_or_default() {
        "checks" => run_checks(),
        "numbers" => run_numbers(),
        "infinite" => run_non_finite_numbers(),
        "must" => run_must_checks(),
        "steps" => run_steps(),
        "eventually" => run_polls(),
        "unverified" => run_unverified_attempt(),
        "results" => run_attempt_results(),
        "vacuous" => vacuous::run_vacuous_checks(),
        "http" => run_requests(),
        "context" => run_context_calls(),
        "app" => run_adapter_calls(),
        "denial" => run_denied_call(),
        "uncaught" => run_uncaught_error(),
        "skip" => context::skip("not today"),
        "silent" => Ok(()),
        "batch" => run_batch(),
        "inbox" => run_inbox_calls(),
        "sign" => run_sign_calls(),
        "containers" => run_containers(),
        "browser" => run_browser_calls(),
        "judge" => run_judge_calls(),
        other => panic!("no part {other}"),
    }
}

fn get_error_code<T>(result: Result<T>) -> Option<String> {
    result.err().map(|error| error.code().into())
}

fn run_checks() -> Result {
    let response = http::surface("api")?.get("/echo").send()?;
    context::write_out("a.txt", "one\ntwo\n")?;
    check::status(&response, 200);
    check::ok(true, "ok");
    check::ok(false, "fails: ok");
    check::equal(json!({ "a": 1, "b": ["é", null] }), json!({ "b": ["é", null], "a": 1 }), "equal");
    check::equal(json!({ "a": 1 }), json!({ "a": 2 }), "fails: equal");
    check::not_equal(1, "1", "not equal");
    check::not_equal(0.5, 0.5, "fails: not equal");
    check::json_equal("[1.0]", "[1]", "json equal");
    check::json_equal("[18446744073709551617]", "[18446744073709551616]", "fails: json equal");
    check::subset(json!({ "a": 1, "b": 2 }), json!({ "a": 1 }), "subset");
    check::subset(json!({ "a": 1 }), json!({ "b": 2 }), "fails: subset");
    check::same_items([1, 2], [2, 1], "same items");
    check::same_items([1, 1], [1, 2], "fails: same items");
    check::contains("green tea", "tea", "contains");
    check::contains([1, 2], 3, "fails: contains");
    check::lacks([1, 2], 3, "lacks");
    check::lacks("green tea", "tea", "fails: lacks");
    check::less(29, 100, "less");
    check::less(2, 2, "fails: less");
    check::at_most(2, 2, "at most");
    check::at_most(3, 2, "fails: at most");
    check::at_least(2, 2, "at least");
    check::at_least(1, 2, "fails: at least");
    check::greater(100, 29, "greater");
    check::greater(2, 2, "fails: greater");
    check::sorted([1, 2, 2], "sorted");
    check::sorted([2, 1], "fails: sorted");
    check::sorted_descending(["b", "a"], "sorted descending");
    check::sorted_descending(["a", "b"], "fails: sorted descending");
    check::matches("order 7", "[0-9]$", "matches");
    check::matches("order", "[0-9]$", "fails: matches");
    check::json_path(json!({ "a": [1, 2] }), "$.a[*]", [1, 2], "json path");
    check::json_path(json!({ "a": 1 }), "$.a", 2, "fails: json path");
    check::schema(1, json!({ "type": "integer" }), "schema");
    check::schema("1", json!({ "type": "integer" }), "fails: schema");
    check::header(&response, "X-Kind", Some("echo"), "header");
    check::header(&response, "X-Kind", None, "fails: header");
    check::file_exists("a.txt", "file exists");
    check::file_exists("b.txt", "fails: file exists");
    check::file_absent("b.txt", "file absent");
    check::file_absent("a.txt", "fails: file absent");
    check::file_matches("a.txt", "^two$", "file matches");
    check::file_matches("a.txt", "^three$", "fails: file matches");
    check::status(&response, 404);
    Ok(())
}

fn run_numbers() -> Result {
    let numbers = http::surface("api")?.get("/big").send()?.json()?;
    check::equal(&numbers[0], 9007199254740993_u64, "above 2^53");
    check::equal(&numbers[0], 9007199254740992_u64, "fails: above 2^53");
    check::equal(&numbers[1], 18446744073709551617_u128, "above 2^64");
    check::equal(&numbers[1], 18446744073709551616_u128, "fails: above 2^64");
    check::equal(0.1, &numbers[2], "a fraction");
    Ok(())
}

fn run_non_finite_numbers() -> Result {
    check::equal(f64::NAN, (), "fails: NaN is not null");
    check::equal([Some(f64::INFINITY)], [()], "fails: nor is an infinity in an array");
    Ok(())
}

fn run_must_checks() -> Result {
    must::equal(1, 1, "continues")?;
    must::equal(1, 2, "fails: stops")?;
    must::ok(true, "never")
}

fn run_steps() -> Result {
    step("outer", || {
        check::ok(true, "first");
        step("inner", || Ok(check::ok(false, "fails: second")))
    })?;
    log::info("between");
    step("last", || must::ok(false, "fails: third"))?;
    must::ok(true, "never")
}

fn run_polls() -> Result {
    let mut attempts = 0;
    must::eventually(LONG_TIMEOUT, || {
        attempts += 1;
        must::at_least(attempts, 2, "a must ends the attempt")?;
        if attempts == 2 {
            context::fixture("missing.txt")?;
        }
        check::equal(attempts, 4, "only the last attempt counts");
        Ok(())
    })?;
    check::eventually(SHORT_TIMEOUT, || must::ok(false, "fails: times out"));
    check::ok(true, "continues");
    must::eventually(SHORT_TIMEOUT, || must::ok(false, "fails: times out and stops"))?;
    must::ok(true, "never")
}

fn run_unverified_attempt() -> Result {
    check::eventually(SHORT_TIMEOUT, || context::fixture("note.txt").map(drop)); // fails: made no check
    check::ok(true, "continues");
    Ok(())
}

fn return_after_check<T>(value: T) -> Result<T> {
    check::ok(true, "a helper's check");
    Ok(value)
}

fn run_attempt_results() -> Result {
    let api = http::surface("api")?;
    let timeout = Duration::ZERO;
    check::eventually(timeout, || Ok(true));
    check::eventually(timeout, || Ok(false)); // fails: the condition holds
    check::eventually(timeout, || Ok(0)); // fails: returned 0
    check::eventually(timeout, || return_after_check(json!([]))); // fails: returned []
    check::equal(must::eventually(timeout, || Ok(7))?, 7, "a value needs no check");
    check::eventually(timeout, || api.get("/echo").send()); // fails: made no check
    check::status(&must::eventually(timeout, || return_after_check(api.get("/echo").send()?))?, 200);
    Ok(())
}

fn run_requests() -> Result {
    let api = http::surface("api")?.header("X-One", "client").header("X-Two", "client");
    let require_echo = |request: http::Request, path: &str, expected: &str, name: &str| -> Result {
        must::json_path(request.send()?.json()?, path, expected, name)
    };
    require_echo(api.get("/echo"), "$.headers['x-one']", "client", "a client's header")?;
    require_echo(api.get("/echo").header("X-Two", "own"), "$.headers['x-two']", "own", "a request's header")?;
    require_echo(api.get("/echo").query("q", "é &"), "$.target", "/echo?q=%C3%A9+%26", "query")?;
    require_echo(api.post("/echo").json([1]), "$.body", "[1]", "json")?;
    require_echo(api.put("/echo").form("a", "b c"), "$.body", "a=b+c", "form")?;
    require_echo(api.patch("/echo").body("raw"), "$.body", "raw", "body")?;
    require_echo(api.delete("/echo"), "$.method", "DELETE", "delete")?;
    require_echo(api.request("OPTIONS", "/echo"), "$.method", "OPTIONS", "any method")?;
    check::matches(api.post("/echo").multipart("a", "b").send()?.text(), "form-data; name=..a", "multipart");
    check::status(&api.get("/private").auth("ann", "open sesame").send()?, 200);
    check::equal(api.head("/echo").send()?.bytes().len(), 0, "head");

    let redirected = api.get("/login").send()?;
    check::matches(redirected.url(), "/echo$", "a redirect is followed");
    check::json_path(redirected.json()?, "$.headers.cookie", "jar=full", "with its cookie");
    check::equal(redirected.version(), "HTTP/1.1", "version");
    check::equal(redirected.header("x-absent"), (), "an absent header");
    check::equal(api.get("/login").redirect(false).send()?.status(), 302, "or is not");
    check::lacks(http::client().get(api.base_url() + "/echo").send()?.text(), "jar=", "each client has its own jar");
    check::equal(get_error_code(api.get("/slow").timeout(SHORT_TIMEOUT).send()), "timeout", "a timeout");
    check::equal(get_error_code(http::surface("nowhere")), "invalid", "an unknown surface");
    Ok(())
}

fn run_context_calls() -> Result {
    check::equal(context::param("size"), json!({ "cups": 2 }), "param");
    check::ok(context::param("absent").is_none(), "an absent param");
    check::equal(context::variant(), "green", "variant");
    check::matches(context::reference(), "^[a-z][a-z0-9]{15}$", "reference");
    check::matches(context::run_id(), ".", "run id");
    check::matches(context::unique("pot"), "^pot-[0-9a-f]{10}$", "unique");
    check::equal(context::fixture("note.txt")?, "thé", "fixture");
    check::equal(context::fixture_bytes("note.txt")?.len(), 7, "fixture bytes");
    check::equal(get_error_code(context::fixture("missing.txt")), "not-found", "a missing fixture");
    context::write_out("deep/a.bin", [0, 255])?;
    check::equal(context::read_out("deep/a.bin")?[1], 255, "out");
    let token = context::secret("token")?;
    check::lacks(&token, "sesame", "a secret is a placeholder");
    check::status(&http::surface("api")?.get("/private").auth("ann", &token).send()?, 200);
    check::equal(select(json!({ "a": [1, 2] }), "$.a[1]")?, [2], "select");
    Ok(())
}

fn run_adapter_calls() -> Result {
    let result = app::call("echo", json!({ "text": "a \"b\"\n" }))?;
    check::equal(&result["input"]["text"], "a \"b\"\n", "input and output");
    check::equal(&result["reference"], context::reference(), "reference");
    check::equal(get_error_code(app::call("refuse", ())), "failed", "an error");
    Ok(())
}

fn run_denied_call() -> Result {
    check::equal(get_error_code(app::call("ungranted", ())), "denied", "caught");
    Ok(())
}

fn run_uncaught_error() -> Result {
    check::ok(true, "before");
    context::fixture("uncaught.txt")?;
    must::ok(true, "never")
}

fn run_batch() -> Result {
    let api = http::surface("api")?;
    let responses = http::all([api.get("/echo"), api.get("/absent")])?;
    check::equal([responses[0].status(), responses[1].status()], [200, 404], "in order");
    check::ok(responses[0].headers().contains(&("x-kind".into(), "echo".into())), "headers");
    let upload = api.post("/echo").multipart_file("f", "a.csv", "text/csv", "1,2").send()?;
    check::matches(upload.text(), "a.csv.*text/csv.*1,2", "a file");
    Ok(())
}

fn run_inbox_calls() -> Result {
    check::equal(get_error_code(inbox::receive(SHORT_TIMEOUT)), "timeout", "nothing yet");
    app::call("notify", inbox::url()? + "/hook?a=1")?;
    let delivery = inbox::receive(None)?;
    check::equal(
        (delivery.method(), delivery.path(), delivery.header("x-kind")),
        ["POST", "/hook?a=1", "ping"],
        "head",
    );
    check::equal((delivery.json()?, delivery.text().len(), delivery.bytes().len()), json!([{ "n": 1 }, 7, 7]), "body");
    Ok(())
}

fn run_sign_calls() -> Result {
    check::equal(sign::digest("sha1", "abc")?, "a9993e364706816aba3e25717850c26c9cd0d89d", "digest");
    let mac = sign::hmac("sha256", &context::secret("token")?, "text")?;
    check::ok(sign::verify_hmac("sha256", "open sesame", "text", &mac)?, "hmac");
    check::ok(!sign::verify_hmac("sha256", "open sesame", "other", &mac)?, "a wrong hmac");
    let token = sign::jwt("HS256", "key", json!({ "sub": "ann" }))?;
    check::equal(sign::verify_jwt("HS256", "key", &token)?, json!({ "sub": "ann" }), "jwt");
    check::equal(get_error_code(sign::verify_jwt("HS256", "other", &token)), "failed", "a wrong jwt");
    Ok(())
}

fn run_containers() -> Result {
    let image = "tapgate-test/busybox";
    let script = "cat; echo $GREETING >&2; pwd >/tmp/directory; exit 3";
    let spec = docker::image(image).command(["sh", "-c", script]);
    let outcome = spec.env("GREETING", "hello").workdir("/tmp").stdin("input").run()?;
    check::equal(outcome.exit_code(), 3, "exit code");
    check::equal(outcome.stdout(), "input", "stdin and stdout");
    check::equal(outcome.stderr(), "hello\n", "env and stderr");
    check::equal(outcome.file("/tmp/directory")?, "/tmp\n", "workdir and file");

    let volume = docker::volume()?;
    let container = docker::image(image)
        .name("server")
        .command(["sh", "-c", "cp /seed /data/seed; echo ready; exec sleep 600"])
        .file("/seed", "é")
        .mount("/data", &volume)
        .ready_log("^ready$")
        .start()?;
    check::equal(container.name(), "server", "name");
    check::equal(container.logs()?, "ready\n", "logs");
    container.write_file("/tmp/note", "written", None)?;
    check::equal(container.exec(["cat", "/tmp/note"])?.stdout(), "written", "write and exec");
    check::equal(get_error_code(container.file("/absent")), "not-found", "a missing file");
    let command = ["sh", "-c", "cat /data/seed && touch /data/new"];
    let reader = docker::image(image).command(command).mount_read_only("/data", &volume).run()?;
    check::equal(reader.stdout(), "é", "a shared volume");
    check::equal(reader.exit_code(), 0, "fails: a read-only mount");
    container.kill()?;
    check::equal(container.wait(None)?.exit_code(), 137, "kill and wait");
    docker::image("ungranted").run()?;
    Ok(())
}

fn run_browser_calls() -> Result {
    let page = browser::open("api", "/form")?;
    check::equal(page.title()?, "Order", "title");
    check::equal(page.status()?, 200, "status");
    let field = page.by_label("Item");
    field.fill("thé")?;
    check::equal(field.value()?, "thé", "fill and value");
    let checkbox = page.by_role("checkbox", None);
    checkbox.check()?;
    check::ok(checkbox.is_checked()?, "checkbox");
    page.by_role("button", "Add").click()?;
    let items = page.by_css("li");
    check::equal(items.count()?, 2, "click and count");
    check::equal(items.nth(-1).text()?, "thé", "nth and text");
    check::equal(items.nth(0).attribute("id")?, "first", "attribute");
    check::equal(items.nth(1).attribute("id")?, (), "an absent attribute");
    check::equal(page.evaluate("({ sum: 1 + 1 })")?, json!({ "sum": 2 }), "evaluate");
    check::equal(get_error_code(page.by_css("[").click()), "invalid", "an invalid selector");
    check::ok(page.by_text("Sold out").is_visible()?, "fails: an absent text");
    Ok(())
}

fn run_judge_calls() -> Result {
    let is_accepted = judge::assess("Name a city", "Nantes", "names a city", "accepted")?;
    let is_rejected = !judge::assess("Name a city", "Tea", "names a city", "fails: rejected")?;
    check::ok(is_accepted && is_rejected, "the results");
    Ok(())
}
