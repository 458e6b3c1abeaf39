//! Each HTTP client obeys the lane. The files in `clients/` give them all the same interface.

use super::fixtures::{add_test_file, answer_request, copy_fixture, install_packages};
use crate::support::{Project, Server};

const SECRET: &str = "s3cret-value-1234";
/// `user:` and `SECRET`.
const BASIC_CREDENTIALS: &str = "Basic dXNlcjpzM2NyZXQtdmFsdWUtMTIzNA==";

fn assert_client_obeys_lane(client: &str, packages: &[&str]) {
    let granted = Server::start(answer_request);
    let ungranted = Server::start_echo();
    let project = Project::new(&granted.format_registry());
    if !install_packages(&project, packages) {
        return;
    }
    project.append_to_registry(
        "secrets = [\"token\", \"header-only\"]\n\
         [secrets.token]\nenv = \"TOKEN\"\nsurfaces = [\"api\"]\nin = [\"header\", \"json\", \"form\"]\n\
         [secrets.header-only]\nenv = \"HEADER_ONLY\"\nsurfaces = [\"api\"]",
    );
    copy_fixture(&project, &format!("clients/{client}.mjs"));
    let imports = format!("import {{ post }} from './{client}.mjs';");
    let add_test = |id: &str, body: &str| add_test_file(&project, id, &imports, body);
    let ignore_error = |call: &str| format!("assert.ok(true); await {call}.catch(() => {{}});");

    add_test("allowed", "assert.equal((await post(`${base}/allowed`, { json: { a: 1 } })).body, '{\"a\":1}');");
    add_test("denied", &ignore_error(&format!("post('{}', {{}})", ungranted.url)));
    add_test("redirected", &ignore_error(&format!("post(`${{base}}/redirect/307?{}/`, {{}})", ungranted.url)));
    add_test("misplaced", &ignore_error("post(`${base}/misplaced`, { json: { token: process.env.TOKEN } })"));
    project.append_to_registry("env.TOKEN = { secret = \"header-only\" }");
    let secret_uses = "const token = process.env.TOKEN;
        const echo = await post(`${base}/header`, { headers: { 'x-token': token } });
        assert.equal(echo.headers['x-token'], token);
        await post(`${base}/basic`, { auth: { username: 'user', password: token } });
        for (const kind of ['json', 'form', 'multipart']) await post(`${base}/${kind}`, { [kind]: { token } });";
    add_test("secret", secret_uses);
    project.append_to_registry("env.TOKEN = { secret = \"token\" }");

    let output = project
        .run_suite_with_env(&[], &[("TOKEN", SECRET), ("HEADER_ONLY", "another-value-5678")])
        .assert_case_passed("allowed > test")
        .assert_case_passed("secret > test")
        .assert_case_failed("denied > test", &ungranted.url)
        .assert_case_failed("redirected > test", &ungranted.url)
        .assert_case_failed("misplaced > test", "header-only")
        .assert_output_excludes(SECRET);
    let failures = output.read_events("failure");
    assert!(failures.iter().all(|failure| failure["cause"] == "denial"), "{failures:?}");
    assert_eq!(ungranted.get_connection_count(), 0);

    let requests = granted.list_received_requests();
    let find_request = |target: &str| requests.iter().find(|request| request.target == target);
    assert!(find_request("/misplaced").is_none());
    assert_eq!(find_request("/header").unwrap().get_header("x-token"), Some(SECRET));
    assert_eq!(find_request("/basic").unwrap().get_header("authorization"), Some(BASIC_CREDENTIALS));
    assert_eq!(find_request("/json").unwrap().get_body_text(), format!("{{\"token\":\"{SECRET}\"}}"));
    assert_eq!(find_request("/form").unwrap().get_body_text(), format!("token={SECRET}"));
    assert!(find_request("/multipart").unwrap().get_body_text().contains(&format!("\r\n\r\n{SECRET}\r\n--")));
}

#[test]
fn fetch_obeys_the_lane() {
    assert_client_obeys_lane("fetch", &[]);
}

#[test]
fn xml_http_request_obeys_the_lane() {
    assert_client_obeys_lane("xml-http-request", &[]);
}

#[test]
fn node_http_obeys_the_lane() {
    assert_client_obeys_lane("node-http", &[]);
}

#[test]
fn axios_obeys_the_lane() {
    assert_client_obeys_lane("axios", &["axios"]);
}

#[test]
fn superagent_obeys_the_lane() {
    assert_client_obeys_lane("superagent", &["superagent"]);
}
