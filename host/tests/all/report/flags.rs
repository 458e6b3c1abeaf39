//! The flags for retries, repetition, retention and locking, and their effect on the reports.

use std::fs;
use std::io::{BufRead, BufReader};

use super::support::*;
use crate::support::{MockResponse, Project, Server, wait_until};

#[test]
fn a_retry_clears_no_denial_and_no_fatal_line() {
    let shop = ShopFixture::with_scenarios(&["denied", "fails", "fatal"]);
    let output =
        shop.run_suite(&["--retries", "2", "denied"]).assert_exit_code(1).assert_case_failed("denied", "denial");
    assert_eq!(output.read_events("case-started").len(), 1);
    shop.run_suite(&["--retries", "2", "fatal"]).assert_exit_code(1).assert_case_passed("fatal");
    let output =
        shop.run_suite(&["--retries", "2", "fails"]).assert_exit_code(1).assert_case_failed("fails", "attempts: 3");
    assert_eq!(output.read_report_file("junit.xml").matches("<rerunFailure").count(), 2);
}

#[test]
fn a_retry_clears_no_failed_teardown() {
    const ADAPTER: &str = r#"#!/usr/bin/env python3
import json, sys
failed = False
for line in sys.stdin:
    call = json.loads(line)
    reply = {"result": {"capabilities": [], "excluded": {}}}
    if call["method"] == "teardown" and not failed:
        failed, reply = True, {"error": {"code": 1, "message": "the tenant is stuck"}}
    print(json.dumps({"jsonrpc": "2.0", "id": call["id"], **reply}), flush=True)
"#;
    let shop = ShopFixture::with_scenarios(&["passes"]);
    shop.project.write_executable("adapter", ADAPTER).append_to_registry("[app]\nadapter = [\"./adapter\"]");
    shop.run_suite(&["--retries", "2"]).assert_exit_code(1).assert_case_failed("passes", "the tenant is stuck");
}

#[test]
fn last_failed_selects_the_failures_of_a_repeated_run() {
    let shop = ShopFixture::with_scenarios(&["passes", "flaky"]);
    shop.project
        .run_tapgate(&["run", "--last-failed"])
        .assert_exit_code(2)
        .assert_output_contains("error[last-failed-no-cases]")
        .assert_output_contains("no earlier run");
    let output = shop.project.run_tapgate(&["run", "--repeat", "2"]).assert_exit_code(1);
    assert_eq!(
        list_test_points(&output.stdout)[..4],
        ["ok 1 - passes\\#1", "not ok 2 - flaky\\#1", "ok 3 - passes\\#2", "ok 4 - flaky\\#2"]
    );

    shop.project.run_tapgate(&["run", "no-such-row"]).assert_exit_code(2);
    let output = shop.project.run_tapgate(&["run", "--last-failed"]).assert_exit_code(0);
    assert_eq!(list_test_points(&output.stdout), ["ok 1 - flaky", "ok 2 - fatal gate: clean"]);
    shop.project.run_tapgate(&["run", "--last-failed"]).assert_exit_code(2).assert_output_contains("no case failed");
}

#[test]
fn last_failed_reads_a_report_directory_before_replacing_it() {
    let shop = ShopFixture::with_scenarios(&["passes", "flaky"]);
    shop.run_suite(&[]).assert_exit_code(1);
    shop.run_suite(&["--last-failed"])
        .assert_exit_code(0)
        .assert_case_passed("flaky")
        .assert_output_excludes("- passes");
}

#[test]
fn fail_fast_reports_the_rest_as_not_run() {
    let shop = ShopFixture::with_scenarios(&["fails", "passes"]);
    let output = shop.run_suite(&["--fail-fast", "--jobs", "1"]).assert_exit_code(1);
    assert_eq!(output.get_tap_point("passes"), "not ok 2 - passes # SKIP not finished: --fail-fast");
    assert_reports_agree(&output.report_directory, 1);
}

#[test]
fn output_files_are_listed_in_scenario_tap_and_the_page() {
    let shop = ShopFixture::with_scenarios(&[]);
    let write_statements =
        r#"context.writeOut("deep/said.txt", "in the page"); context.writeOut("a.bin", "only linked");"#;
    shop.project.add_scenario("writes", "runtime", &format!("{write_statements}\n{}", format_scenario_body("passes")));
    let output = shop.run_suite(&[]).assert_exit_code(0);
    assert!(
        output
            .read_report_file("cases/writes/scenario.tap")
            .contains("# out/deep/said.txt: cases/writes/out/deep/said.txt")
    );
    let page = output.read_report_file("report.html");
    assert!(page.contains("in the page") && page.contains("cases/writes/out/a.bin") && !page.contains("only linked"));
}

#[test]
fn keep_prunes_the_oldest_runs() {
    let shop = ShopFixture::with_scenarios(&["passes"]);
    for _ in 0..3 {
        shop.project.run_tapgate(&["run", "--keep", "2"]).assert_exit_code(0);
    }
    assert_eq!(fs::read_dir(shop.project.resolve_path(".tapgate/runs")).unwrap().count(), 2);
    assert_reports_agree(&shop.project.resolve_path(".tapgate/latest"), 0);
    wait_until("the trash is empty", || {
        fs::read_dir(shop.project.resolve_path(".tapgate/trash")).unwrap().count() == 0
    });
}

#[test]
fn a_concurrent_run_fails_or_waits_without_modifying_active_reports() {
    let shop = ShopFixture::with_scenarios(&["passes", "held"]);
    let response_guard = shop.response_lock.write().unwrap();
    let first_run = shop.start_blocked_run(&[]);
    shop.run_suite(&["passes"]).assert_exit_code(4).assert_output_contains(&format!("pid {}", first_run.id()));
    shop.project.run_tapgate(&["run", "passes", "--report-dir", "../refused"]).assert_exit_code(4);
    assert_reports_agree(&shop.project.resolve_path("../refused"), 4);

    let mut waiting_run = shop.project.build_command(&["run", "passes", "--wait-for-lock", "2m"]).spawn().unwrap();
    let mut notice = String::new();
    BufReader::new(waiting_run.stderr.as_mut().unwrap()).read_line(&mut notice).unwrap();
    assert!(notice.contains("waiting"), "{notice}");
    drop(response_guard);
    let first_run = shop.project.wait_for_output(first_run).assert_exit_code(0);
    assert_eq!(first_run.stdout, first_run.read_report_file("run.tap"));
    shop.project.wait_for_output(waiting_run).assert_exit_code(0);
}

#[test]
fn an_invalid_flag_replaces_an_earlier_green_report() {
    let shop = ShopFixture::with_scenarios(&["passes"]);
    for invalid_args in [
        &["run", "--shard", "0/3", "--report-dir", "../report"][..],
        &["try", "elsewhere", "--fromat", "tap", "--report-dir=../report"],
    ] {
        shop.run_suite(&[]).assert_exit_code(0);
        shop.run_suite(&["--help"]).assert_exit_code(0);
        shop.project
            .run_tapgate(&["report", "../report/", "--report-dir", "../report", "--fromat"])
            .assert_exit_code(2);
        shop.project.run_tapgate(&["report", "--report-dir", "../report"]).assert_exit_code(2);
        shop.project
            .run_tapgate(&["report", "../report/events.jsonl", "--report-dir", "../report"])
            .assert_exit_code(2);
        assert!(shop.project.read_file("../report/run.tap").contains("# green"));
        let output = shop.project.run_tapgate(invalid_args).assert_exit_code(2);
        let error_count = output.stderr.matches("error: ").count() + output.stderr.matches("error[").count();
        assert_eq!((output.stdout.as_str(), error_count), ("", 1), "{}", output.stderr);
        assert_reports_agree(&output.report_directory, 2);
    }
    shop.project
        .run_tapgate(&["run", "--nope", "--report-dir", "scenarios"])
        .assert_exit_code(2)
        .assert_output_contains("--nope");
    assert_eq!(fs::read_dir(shop.project.resolve_path("scenarios")).unwrap().count(), 1);
}

#[test]
fn a_long_response_is_complete_only_in_scenario_tap() {
    let server =
        Server::start(|_| MockResponse::new(200, (1..=100).map(|line| format!("<p>{line}</p>\n")).collect::<String>()));
    let project = Project::new(&server.format_registry());
    let output = project
        .add_scenario("a", "runtime", "http.surface('api').get('/').nothing();")
        .run_suite(&[])
        .assert_exit_code(1);
    assert!(output.read_report_file("cases/a/scenario.tap").contains("<p>100</p>"));
    output
        .assert_output_contains("<p>13</p>")
        .assert_output_excludes("<p>14</p>")
        .assert_output_contains("more are under `details`");
}
