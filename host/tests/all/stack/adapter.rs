use serde_json::json;

use super::{AppFixture, assert_gate_fails};
use crate::support::{MockResponse, Project, Server, get_repository_root};

const ADAPTER: &str = "adapter = ['python3', 'adapter.py']";

fn create_fixture(app: &str) -> AppFixture {
    AppFixture::with_running_app(&[], &format!("[app]\n{app}\n[gate]\nfiles = ['app.log']\nsettle = '0s'"))
}

fn create_fixture_with_description(description: &str) -> AppFixture {
    create_fixture(&format!("adapter = ['python3', 'adapter.py', '{description}']"))
}

/// Adds a scenario that calls the adapter with `action`, and passes even if the call fails.
fn add_action_scenario(fixture: AppFixture, action: &str) -> AppFixture {
    fixture.add_scenario(
        action,
        "runtime",
        &format!("try {{ app.call('act', '{action}'); }} catch {{}}\ncheck.ok(true, 'went on');"),
    );
    fixture
}

/// Returns each method that the adapter received, with its outcome.
fn read_journal(fixture: &AppFixture) -> Vec<String> {
    fixture.read_file("journal").lines().map(|line| line.rsplit_once(' ').unwrap().0.into()).collect()
}

#[test]
fn preclean_call_and_teardown_share_one_reference() {
    let fixture = create_fixture(ADAPTER);
    fixture.add_scenario(
        "a",
        "runtime",
        "const big = 'é'.repeat(200000); check.ok(app.call('act', big) === big, 'echoed');",
    );
    fixture.run_suite(&[]).assert_exit_code(0);
    assert_eq!(read_journal(&fixture), ["describe done", "preclean done", "call done", "teardown done"]);
    let journal = fixture.read_file("journal");
    assert_eq!(journal.matches(journal.trim().rsplit(' ').next().unwrap()).count(), 3);
    assert!(!fixture.is_alive("adapter.pid"));
}

#[test]
fn an_error_reaches_the_scenario_and_teardown_follows() {
    let fixture = create_fixture(ADAPTER);
    fixture.add_scenario("a", "runtime", "app.call('act', 'refuse');");
    fixture.run_suite(&[]).assert_exit_code(1).assert_case_failed("a", "no such tenant");
    assert_eq!(read_journal(&fixture)[2..], ["call failed", "teardown done"]);
}

#[test]
fn teardown_waits_for_the_pending_call_of_a_timed_out_case() {
    let fixture = add_action_scenario(create_fixture(ADAPTER), "delay");
    fixture.append_to_registry("timeout = '1500ms'");
    fixture.run_suite(&[]).assert_exit_code(1).assert_case_failed("delay", "timed out");
    assert_eq!(read_journal(&fixture)[2..], ["call done", "teardown done"]);
}

#[test]
fn adapter_exit_is_reported_with_its_stderr() {
    let fixture = create_fixture(ADAPTER);
    fixture.add_scenario("a", "runtime", "app.call('act', 'die');");
    fixture
        .run_suite(&[])
        .assert_exit_code(3)
        .assert_output_contains("error[adapter-exited]")
        .assert_output_contains("the adapter exited with status 7")
        .assert_output_contains("about to die");
}

#[test]
fn hung_adapter_is_unverified_and_terminated() {
    let fixture = add_action_scenario(create_fixture(&format!("{ADAPTER}\nadapter_timeout = '4s'")), "hang");
    fixture
        .run_suite(&[])
        .assert_exit_code(3)
        .assert_output_contains("error[adapter-timeout]")
        .assert_output_contains("did not answer `act` within 4s")
        .assert_output_contains("about to hang");
    assert_eq!(read_journal(&fixture).last().unwrap(), "teardown done");
    assert!(!fixture.is_alive("adapter.pid"));
}

#[test]
fn invalid_stdout_is_unverified_and_teardown_still_runs() {
    let fixture = add_action_scenario(create_fixture(ADAPTER), "pollute-stdout");
    fixture
        .run_suite(&[])
        .assert_exit_code(3)
        .assert_output_contains("error[adapter-protocol-violation]")
        .assert_output_contains("not JSON-RPC")
        .assert_output_contains("connected to the database")
        .assert_output_contains("about to pollute-stdout");
    assert!(read_journal(&fixture).contains(&"teardown done".into()));
}

#[test]
fn failed_handshake_runs_no_case() {
    let fixture = create_fixture("").add_request_scenario("a", &["/a"]);
    for (app, cause) in [
        ("adapter = ['./missing']", "cannot run ./missing"),
        ("adapter = ['adapter.py']", "write \"./adapter.py\""),
        ("adapter = ['./adapter.py']", "chmod +x ./adapter.py"),
        ("adapter = ['sh', '-c', 'echo no database >&2']", "no database"),
        ("adapter = ['sh', '-c', 'echo hello; sleep 600']", "not JSON-RPC"),
        (
            "adapter = ['sleep', '600']\nadapter_timeout = '100ms'",
            "`describe` within 100ms (`adapter_timeout`); it must end",
        ),
        ("adapter = ['cat', '/dev/zero']", "a line of more than 64MiB"),
        ("adapter = ['python3', 'adapter.py', '{\"capabilites\": []}']", "missing field `capabilities`"),
        (
            r#"adapter = ['python3', 'adapter.py', '{"capabilities": [], "excluded": {"a": " "}}']"#,
            "without a written reason",
        ),
        ("adapter = ['true']\ncwd = 'nowhere'", "not a directory"),
    ] {
        fixture.write_file("overlay.toml", format!("[app]\n{app}"));
        fixture.run_suite(&["--overlay", "overlay.toml"]).assert_exit_code(3).assert_output_contains(cause);
    }
    assert!(!fixture.read_file("app.log").contains("GET /a"));
}

#[test]
fn excluded_scenario_is_skipped_with_its_reason_unless_selected() {
    let fixture =
        create_fixture_with_description(r#"{"capabilities": [], "excluded": {"billing": "no payment provider here"}}"#);
    let fixture = fixture.add_request_scenario("a", &["/a"]).add_request_scenario("billing", &["/billing"]);
    fixture.append_to_registry("needs = ['act']");
    assert!(fixture.run_suite(&[]).assert_exit_code(0).get_tap_point("billing").contains("no payment provider here"));
    assert!(!fixture.read_file("app.log").contains("/billing"));
    fixture.run_suite(&["billing"]).assert_exit_code(0).assert_case_passed("billing");
}

#[test]
fn missing_capability_without_an_exclusion_is_drift() {
    let fixture = create_fixture_with_description(r#"{"capabilities": []}"#)
        .add_request_scenario("a", &["/a"])
        .add_request_scenario("billing", &["/billing"]);
    fixture.append_to_registry("needs = ['act']");
    fixture.run_suite(&[]).assert_exit_code(2).assert_output_contains("drift");
    assert_eq!(read_journal(&fixture), ["describe done"]);
}

#[test]
fn mask_applies_to_a_line_logged_before_it_was_added() {
    let fixture = create_fixture(ADAPTER);
    fixture.add_scenario(
        "a",
        "runtime",
        "const token = app.call('act', 'issue-token'); check.ok(token.includes('5ecret'), token);",
    );
    let output = assert_gate_fails(fixture.run_suite(&[]), "fatal")
        .assert_output_contains("cannot store [masked]")
        .assert_output_excludes("5ecret");
    assert!(!output.read_report_file("events.jsonl").contains("5ecret"));
}

#[test]
fn a_secret_in_its_stderr_reaches_neither_the_scenario_nor_a_report() {
    let fixture = create_fixture(ADAPTER);
    fixture.append_to_registry("[secrets.word]\nenv = 'WORD'");
    let seen = "let seen = ''; try { app.call('act', 'refuse'); } catch (error) { seen = error.message; }";
    fixture.add_scenario("a", "runtime", &format!("{seen}\ncheck.matches(seen, 'about .secret:word.', 'hidden');"));
    assert!(
        !fixture
            .run_suite_with_env(&[], &[("WORD", "to refuse")])
            .assert_exit_code(0)
            .read_report_file("events.jsonl")
            .contains("refuse")
    );
}

#[test]
fn documented_example_adapter_works() {
    let manual = std::fs::read_to_string(get_repository_root().join("docs/adapters.md")).unwrap();
    let server = Server::start(|_| MockResponse::json(200, json!({ "token": "t0ken-of-ann" })));
    let project =
        Project::new(&format!("[app]\nadapter = ['python3', 'adapter']\n{}app = ['org']", server.format_registry()));
    project.write_file("adapter", manual.split("```python\n").nth(1).unwrap().split("```").next().unwrap());
    project.add_scenario(
        "a",
        "runtime",
        "check.equal(app.call('org', { name: 'ann' }).headers.authorization, '', 'shown');",
    );
    project.run_suite_with_env(&[], &[("no_proxy", "*")]).assert_exit_code(1).assert_output_contains("Bearer [masked]");
    let methods: Vec<String> = server.list_received_requests().into_iter().map(|request| request.method).collect();
    assert_eq!(methods, ["DELETE", "POST", "DELETE"]);
}
