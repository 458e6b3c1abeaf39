//! The SDK's side of HTTP: options, responses and `fetch`.

use crate::support::{MockResponse, Project, Server};

fn start_server() -> Server {
    Server::start(|request| match request.target.as_str() {
        "/moved" => MockResponse::redirect(302, "/there"),
        "/large" => MockResponse::new(
            200,
            r#"{"odd":9007199254740993,"even":9007199254740992,"huge":36893488147419103233,"note":"long enough for the host to scan it"}"#,
        ),
        "/cookie" => {
            MockResponse::new(200, "not json").with_header("set-cookie", "a=1").with_header("set-cookie", "b=2")
        }
        _ => MockResponse::echo(request),
    })
}

#[test]
fn options_reach_the_server() {
    let project = Project::new(&start_server().format_registry());
    let body = r#"
        const api = http.surface("api", { headers: { "x-a": "client", "x-b": "client" } });
        const sent = api.put("/p", { headers: { "x-b": 2 }, query: { q: ["é", 1] }, json: { id: 2n ** 64n } }).json();
        check.subset(sent, { method: "PUT", target: "/p?q=%C3%A9&q=1", body: '{"id":18446744073709551616}' });
        check.subset(sent.headers, { "x-a": "client", "x-b": "2" });
        check.equal(api.post("/", { form: new URLSearchParams("a=b c") }).json().body, "a=b+c");
        check.equal(api.request("report", "/", { body: Uint8Array.of(1, 104, 105).subarray(1) }).json().body, "hi");
        const multipart = { n: 1, file: { contents: "text", filename: "a.txt", contentType: "text/plain" } };
        check.matches(api.post("/", { multipart }).json().body, /name="n".*1.*filename="a.txt".*text\/plain.*text/s);
        check.matches(api.get("/", { auth: { user: "a", password: "b" } }).json().headers.authorization, /./);
        check.equal([api.get("/moved").url, api.get("/moved", { redirect: false }).status], [api.baseUrl + "/there", 302]);

        const response = api.get("/cookie", { timeout: 60_000.5 });
        check.equal([response.version, response.headers["set-cookie"], response.header("none")], ["HTTP/1.1", "a=1, b=2", null]);
        const { headers } = response;
        check.equal([headers["Set-Cookie"], "Set-Cookie" in headers, Object.hasOwn(headers, "Set-Cookie")], ["a=1, b=2", true, true]);
        check.subset(headers, { "set-cookie": "a=1, b=2" });
        check.header(response, "None", null);
        check.equal(response.bytes(), new TextEncoder().encode("not json"));

        const again = api.prepare("GET", "/one");
        const targets = http.all([again, api.prepare("POST", "/two"), again]).map((it) => it.json().target);
        check.equal(targets, ["/one", "/two", "/one"]);

        const large = api.get("/large").json();
        check.notEqual(large.odd, large.even);
        check.equal(large.huge, 2n ** 65n + 1n);"#;
    project.add_scenario("options", "runtime", body).add_scenario(
        "text",
        "runtime",
        "http.surface('api').get('/cookie').json();",
    );
    project.run_suite(&[]).assert_case_passed("options").assert_case_failed("text", "the body is not JSON");
}

#[test]
fn fetch_is_restricted_by_the_lane() {
    let granted = start_server();
    let other = start_server();
    let project = Project::new(&granted.format_registry());
    let body = r#"
        const base = http.surface("api").baseUrl;
        check.equal((await fetch(new URL("/cookie", base))).headers.getSetCookie(), ["a=1", "b=2"]);
        const response = await fetch(base, { method: "POST", headers: [["X-A", "1"]], body: new URLSearchParams({ a: "b" }) });
        check.status(response, 200);
        const sent = await response.json();
        check.equal([response.ok, sent.method, sent.body, sent.headers["x-a"], sent.headers.cookie], [true, "POST", "a=b", "1", undefined]);
        check.equal((await fetch(`${base}/moved`, { redirect: "manual" })).headers.get("Location"), "/there");"#;
    project.add_scenario("allowed", "runtime", body);
    project.add_scenario(
        "denied",
        "runtime",
        &format!("check.ok(true);\nawait fetch('{}').catch(() => {{}});", other.url),
    );
    project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed("allowed")
        .assert_case_failed("denied", "scenarios/denied.ts:4:");
    assert_eq!(other.get_connection_count(), 0);
}

#[test]
fn a_repeated_request_ignores_later_changes() {
    let project = Project::new(&start_server().format_registry());
    let prelude = r#"
        const api = http.surface("api");
        const options = { query: { n: 1 }, body: Uint8Array.of(97) };
        const prepared = api.prepare("POST", "/", options);"#;
    let option_changes = r#"
        options.query.n = 2;
        options.body[0] = 98;
        for (const response of http.all([prepared, prepared])) check.subset(response.json(), { target: "/?n=1", body: "a" });"#;
    let client_changes = "api.setHeader('x-user', 'bob'); http.all([prepared, prepared]);";
    project.add_scenario("options", "runtime", &format!("{prelude}{option_changes}"));
    project.add_scenario("client", "runtime", &format!("{prelude}{client_changes}"));
    project.run_suite(&[]).assert_case_passed("options").assert_case_failed("client", "prepare it again");
}

#[test]
fn a_list_of_header_names_is_searched_in_any_case() {
    let project = Project::new(&start_server().format_registry());
    let from_client = "Object.keys(http.surface('api').get('/cookie').headers)";
    let from_fetch = "[...(await fetch(http.surface('api').baseUrl + '/cookie')).headers.keys()]";
    project.add_scenario("client", "runtime", &format!("check.lacks({from_client}, 'Set-Cookie', 'no cookie');"));
    project.add_scenario("fetch", "runtime", &format!("check.lacks({from_fetch}, 'Set-Cookie', 'no cookie');"));
    project.add_scenario("found", "runtime", &format!("check.contains({from_client}, 'Set-Cookie');"));
    let entries = "Object.entries(http.surface('api').get('/cookie').headers)";
    project.add_scenario(
        "entry",
        "runtime",
        &format!("check.lacks({entries}, ['Set-Cookie', 'a=1, b=2'], 'no cookie');"),
    );
    project
        .run_suite(&[])
        .assert_case_failed("client", "no cookie")
        .assert_case_failed("fetch", "no cookie")
        .assert_case_failed("entry", "no cookie")
        .assert_case_passed("found");
}

#[test]
fn two_absent_headers_are_not_equal() {
    let project = Project::new(&start_server().format_registry());
    let request = "const response = http.surface('api').get('/cookie');";
    let compare_headers =
        |name: &str| format!("{request} check.equal(response.header('{name}'), response.header('{name}'));");
    project.add_scenario("absent", "runtime", &compare_headers("etag"));
    project.add_scenario("present", "runtime", &compare_headers("set-cookie"));
    project.add_scenario("literal", "runtime", &format!("{request} check.equal(response.header('etag'), null);"));
    project
        .run_suite(&[])
        .assert_case_failed("absent", "returned null")
        .assert_case_passed("present")
        .assert_case_passed("literal");
}

#[test]
fn handles_are_released_during_the_scenario() {
    let project = Project::new(&start_server().format_registry());
    let body = "const first = http.surface('api').get('/');\nfor (let i = 0; i < 52_000; i++) http.surface('api').prepare('GET', '/');\ncheck.status(first, 200);";
    project.add_scenario("many", "runtime", body).run_suite(&[]).assert_exit_code(0);
}

#[test]
fn a_slow_fetch_loses_a_race_with_a_timer() {
    let server = Server::start(|request| {
        std::thread::sleep(std::time::Duration::from_millis(200));
        MockResponse::echo(request)
    });
    let project = Project::new(&server.format_registry());
    let race = "const late = () => new Promise((resolve) => setTimeout(resolve, 10, 'late'));
                check.equal(await Promise.race([fetch(http.surface('api').baseUrl), late()]), 'late');";
    project.add_scenario("races", "runtime", race);
    project.add_scenario(
        "denied",
        "runtime",
        "await fetch(http.surface('api').baseUrl.replace('http', 'https')).catch(() => {});",
    );
    project.run_suite(&[]).assert_case_passed("races").assert_case_failed("denied", "scenarios/denied.ts:3:");
}
