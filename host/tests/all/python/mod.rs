//! Python scenarios, on the real engine.

mod engine;
mod failures;
mod loading;

use crate::support::{MockResponse, Project, Server};

fn create_project() -> Project {
    Project::new("version = 1\n[lanes.runtime]\n")
}

fn add_row(project: &Project, id: &str, source: &str) {
    project.append_to_registry(&format!("[scenarios.{id}]\nsource = \"{source}\"\nlane = \"runtime\""));
}

fn add_scenario(project: &Project, id: &str, source: impl AsRef<[u8]>) {
    project.write_file(&format!("scenarios/{id}.py"), source);
    add_row(project, id, &format!("scenarios/{id}.py"));
}

#[test]
fn standard_library_works_and_random_numbers_differ() {
    let project = create_project();
    add_scenario(&project, "library", include_str!("passing/library.py"));
    let read_random_numbers = || {
        let output = project.run_suite(&[]).assert_exit_code(0);
        assert_eq!(output.read_report_file("cases/library/stdout"), "no final newline");
        output.read_report_file("cases/library/out/random.txt")
    };
    let first = read_random_numbers();
    let second = read_random_numbers();
    assert_eq!(first.lines().zip(second.lines()).filter(|(first, second)| first != second).count(), 3);
}

#[test]
fn every_check_can_pass() {
    let project = create_project();
    add_scenario(&project, "checks", include_str!("passing/checks.py"));
    assert!(
        project.run_suite(&[]).assert_exit_code(0).read_report_file("cases/checks/scenario.tap").contains("signatures")
    );
}

#[test]
fn attempt_is_retried_until_its_result_is_truthy_unless_it_returns_nothing() {
    let project = create_project();
    add_scenario(&project, "attempts", include_str!("passing/attempt_results.py"));
    project.run_suite(&[]).assert_exit_code(0);
}

#[test]
fn logging_a_response_does_not_read_its_status() {
    let server = Server::start(|_| MockResponse::new(500, "down"));
    let project = Project::new(&server.format_registry());
    let source = "from tapgate import *\ndef run():\n    assert True\n    log.info(http.surface('api').get('/'))\n";
    add_scenario(&project, "python", source);
    project.add_scenario("typescript", "runtime", "check.ok(true); console.log(http.surface('api').get('/'));");
    project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_failed("python", "returned 500")
        .assert_case_failed("typescript", "returned 500");
}

#[test]
fn delivery_cannot_be_compared_with_text() {
    let project = Project::new(&format!("{}inbox = true\n", Server::start_echo().format_registry()));
    project.write_file("adapter.py", include_str!("../conformance/scenarios/adapter.py"));
    project.append_to_registry("app = ['notify']\n[app]\nadapter = ['python3', 'adapter.py']");
    let source = "from tapgate import *\ndef run():\n    app.call('notify', inbox.url())\n    \
                  assert must.eventually(inbox.receive) != 'text'\n";
    add_scenario(&project, "compared", source);
    project.run_suite(&[]).assert_exit_code(1).assert_case_failed("compared", "a delivery is never equal to");
}

#[test]
fn request_cannot_be_repeated_after_its_client_changed() {
    let server = Server::start_echo();
    let project = Project::new(&server.format_registry());
    let source = "from tapgate import *\ndef run():\n    api = http.surface('api')\n    prepared = api.prepare('GET', '/')\n    \
                  api.set_header('x-user', 'bob')\n    http.all([prepared, prepared])\n";
    add_scenario(&project, "repeated", source);
    project.run_suite(&[]).assert_exit_code(1).assert_case_failed("repeated", "prepare it again");
}

#[test]
fn request_options_are_sent() {
    let server = Server::start(|request| match request.target.as_str() {
        "/moved" => MockResponse::redirect(302, "/here"),
        _ => MockResponse::echo(request).with_header("x-twice", "a").with_header("x-twice", "b"),
    });
    let project = Project::new(&format!("{}inbox = true\n", server.format_registry()));
    add_scenario(&project, "requests", include_str!("passing/requests_and_fixtures.py"));
    project
        .write_file("scenarios/data/note.txt", "thé")
        .append_to_registry("fixtures = \"scenarios/data\"\nparams = { sizes = [1, 2] }");
    project.run_suite(&[]).assert_exit_code(0);
}

#[test]
fn attribute_of_another_http_library_suggests_the_equivalent() {
    let server = Server::start_echo();
    let project = Project::new(&server.format_registry());
    add_scenario(&project, "habit", "from tapgate import http\ndef run(): http.surface('api').get('/').status_code\n");
    project.run_suite(&[]).assert_exit_code(1).assert_case_failed("habit", "use `status`");
}

#[test]
fn attempt_that_only_returns_a_response_fails() {
    let server = Server::start(|_| MockResponse::new(500, "down"));
    let project = Project::new(&server.format_registry());
    let poll_call = "must.eventually(lambda: http.surface('api').get('/'), timeout=0.05)";
    add_scenario(&project, "waits", format!("from tapgate import *\ndef run():\n    assert True\n    {poll_call}\n"));
    project.run_suite(&[]).assert_exit_code(1).assert_case_failed("waits", "neither true nor false");
}

#[test]
fn assert_statement_detects_an_echoed_secret() {
    let server = Server::start(MockResponse::echo);
    let secret = "secrets = ['key']\n[secrets.key]\nenv = 'KEY'\nsurfaces = ['api']\n";
    let project = Project::new(&format!("{}{secret}", server.format_registry()));
    let prelude = "from tapgate import *\ndef run():\n    key = context.secret('key')\n    \
                   echo = http.surface('api').get('/', headers={'x-key': key})\n";
    for (id, test) in [
        ("text", "key not in echo.text()"),
        ("bytes", "key.encode() not in echo.bytes()"),
        ("found", "key in echo.text()"),
    ] {
        add_scenario(&project, id, format!("{prelude}    assert {test}\n"));
    }
    let output = project.run_suite_with_env(&[], &[("KEY", "correct-horse")]).assert_exit_code(1);
    output.assert_case_failed("text", "is false").assert_case_failed("bytes", "is false").assert_case_passed("found");
}

#[test]
fn skip_ends_the_case() {
    let project = create_project();
    add_scenario(&project, "passes", "def run(): assert True\n");
    add_scenario(
        &project,
        "skips",
        "from tapgate import context\ndef run():\n    context.skip('not today')\n    assert False\n",
    );
    project.run_suite(&[]).assert_exit_code(0).assert_output_contains("# SKIP not today");
}

#[test]
fn infinite_loop_times_out() {
    let project = create_project();
    add_scenario(&project, "spins", "def run():\n    assert True\n    while True: pass\n");
    project
        .append_to_registry("timeout = \"1s\"")
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_failed("spins", "timed out");
}
