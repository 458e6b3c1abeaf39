//! `prove`, junitparser and libxml2 reach the same verdict as the exit code.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};

use super::support::*;
use crate::support::{CommandOutput, get_repository_root};

/// Asserts that every report agrees with `exit_code`. `cases` lists whether the `scenario.tap` of each case passes.
#[track_caller]
fn assert_verdict(output: CommandOutput, exit_code: i32, cases: &[(&str, bool)]) -> CommandOutput {
    let output = output.assert_exit_code(exit_code);
    assert_eq!(output.stdout, output.read_report_file("run.tap"));
    assert_reports_agree(&output.report_directory, exit_code);
    for (case, should_pass) in cases {
        assert_validator_result(
            *should_pass,
            "prove",
            &["--exec", "cat"],
            &output.report_directory.join(format!("cases/{case}/scenario.tap")),
        );
    }
    assert!(output.read_report_file("events.jsonl").lines().last().unwrap().contains("run-finished"));
    output
}

#[test]
fn a_passing_run_is_green() {
    let shop = ShopFixture::with_scenarios(&["passes", "skips"]);
    let output = assert_verdict(shop.run_suite(&[]), 0, &[("passes", true), ("skips", true)]);
    assert_eq!(
        list_test_points(&output.stdout),
        ["ok 1 - passes", "ok 2 - skips # SKIP not today \\# TODO", "ok 3 - fatal gate: clean"]
    );
    let effective: serde_json::Value = serde_json::from_str(&output.read_report_file("effective.json")).unwrap();
    assert!(effective["surfaces"]["api"]["url"].as_str().unwrap().starts_with(&shop.server.url));
}

#[test]
fn the_effective_registry_contains_no_secret() {
    let shop = ShopFixture::with_scenarios(&["passes"]);
    shop.project.append_to_registry(
        "[variants.one]\nparams = { pass = 'hunter\"2\\é-hunter' }\n[secrets.token]\nenv = \"TOKEN\"",
    );
    let effective = shop
        .project
        .run_suite_with_env(&[], &[("TOKEN", "hunter\"2\\é-hunter")])
        .assert_exit_code(0)
        .read_report_file("effective.json");
    assert!(effective.contains("\"pass\": \"[secret:token]\"") && !effective.contains("hunter"), "{effective}");
}

#[test]
fn a_failed_point_has_the_values_and_the_position() {
    let output = assert_verdict(
        ShopFixture::with_scenarios(&["fails", "passes"]).run_suite(&[]),
        1,
        &[("fails", false), ("passes", true)],
    );
    let point = output.get_tap_point("fails");
    for fragment in [
        "message: \"sums add up\"",
        "expected: \"3\"",
        "actual: \"2\"",
        "at: \"scenarios/fails.ts:3",
        "cases/fails/scenario.tap",
    ] {
        assert!(point.contains(fragment), "no {fragment} in\n{point}");
    }
}

#[test]
fn a_gate_failure_names_the_request() {
    let shop = ShopFixture::with_scenarios(&["passes", "fatal"]);
    let output = assert_verdict(shop.run_suite(&[]), 1, &[("fatal", true)]).assert_case_passed("fatal");
    let output = output
        .assert_output_contains("not ok 3 - fatal gate: 1 fatal line")
        .assert_output_contains("from: \"fatal: GET http://127.0.0.1");
    assert!(
        output
            .read_report_file("junit.xml")
            .contains("<failure type=\"gate\" message=\"1 fatal line\">FATAL outbox stalled")
    );
}

#[test]
fn a_run_with_only_skipped_cases_is_not_green() {
    let shop = ShopFixture::with_scenarios(&["skips"]);
    assert_verdict(shop.run_suite(&[]), 3, &[("skips", true)])
        .assert_output_contains("Bail out! unverified: no case passed");
    assert_verdict(shop.run_suite(&["--no-skips"]), 1, &[("skips", false)]);
}

#[test]
fn flaky_keeps_every_attempt() {
    let shop = ShopFixture::with_scenarios(&["flaky"]);
    let output = assert_verdict(shop.run_suite(&["--retries", "2"]), 0, &[("flaky", true)])
        .assert_output_contains("outcome: flaky");
    assert!(output.read_report_file("cases/flaky/attempt-1.tap").contains("warming up"));
    assert!(output.read_report_file("junit.xml").contains("<flakyFailure"));
    assert_eq!(output.read_events("case-started").len(), 2);

    let shop = ShopFixture::with_scenarios(&["flaky"]);
    let strict_output = shop.run_suite(&["--retries", "2", "--no-flaky"]);
    assert_verdict(strict_output, 1, &[("flaky", false)]).assert_case_failed("flaky", "--no-flaky");
}

#[test]
fn untrusted_text_is_escaped() {
    let output = assert_verdict(ShopFixture::with_scenarios(&["hostile"]).run_suite(&[]), 1, &[("hostile", false)]);
    assert_eq!(list_test_points(&output.stdout).len(), 2);
    assert!(
        !output.get_combined_output().contains(['\u{1b}', '\u{7}', '\0'])
            && !output.get_combined_output().contains("##[")
    );
    assert!(!output.get_combined_output().lines().any(|line| line.trim_start().starts_with("::")));
}

#[test]
fn a_registry_error_replaces_an_earlier_green_report() {
    let shop = ShopFixture::with_scenarios(&["passes"]);
    shop.run_suite(&[]).assert_exit_code(0);
    shop.project.append_to_registry("lnae = \"runtime\"");
    let output = assert_verdict(shop.run_suite(&[]), 2, &[]).assert_output_contains("Bail out! error: ");
    assert!(
        !output.report_directory.join("cases").exists() && !output.report_directory.join("effective.json").exists()
    );
    for report in [
        output.stderr.clone(),
        output.read_report_file("run.tap"),
        output.read_report_file("junit.xml"),
        output.read_report_file("report.html"),
    ] {
        assert!(report.contains("unknown key `lnae`"), "{report}");
        assert!(report.contains("error[registry-"), "{report}");
    }
}

#[test]
fn a_setup_failure_appears_in_every_report() {
    let setup_failures = [
        ("[app]\nadapter = ['sh', '-c', 'echo no database >&2; exit 1']", 3, "no database"),
        (
            "[app]\nhealth_timeout = '1s'\n[surfaces.db]\nurl = 'http://127.0.0.1:1'\nhealth_command = ['false']",
            3,
            "is not healthy",
        ),
        (
            "[app]\nstart = ['sh', '-c', 'echo port in use; exit 1']\n[surfaces.db]\nurl = 'http://127.0.0.1:1'\nhealth_command = ['false']",
            3,
            "port in use",
        ),
        ("[scenarios.gone]\nsource = 'scenarios/gone.ts'\nlane = 'runtime'", 2, "cannot read scenarios/gone.ts"),
    ];
    for (tables, exit_code, cause) in setup_failures {
        let shop = ShopFixture::with_scenarios(&["passes"]);
        let surfaces_key = if tables.contains("surfaces.db") { "surfaces = ['db']" } else { "" };
        shop.project.append_to_registry(surfaces_key).append_to_registry(tables);
        let output = assert_verdict(shop.run_suite(&[]), exit_code, &[]);
        for report in ["run.tap", "junit.xml", "report.html", "events.jsonl"] {
            assert!(
                output.read_report_file(report).contains(cause),
                "no {cause:?} in {report}:\n{}",
                output.read_report_file(report)
            );
        }
        let error_code = output.read_events("problem")[0]["code"].as_str().unwrap().to_owned();
        for report in ["run.tap", "junit.xml", "report.html"] {
            assert!(output.read_report_file(report).contains(&format!("error[{error_code}]: ")), "{report}");
        }
        assert_eq!(shop.count_requests("/passes"), 0);
    }
}

#[test]
fn an_interrupted_run_bails_out() {
    let shop = ShopFixture::with_scenarios(&["passes", "held", "passes-late"]);
    let _response_guard = shop.response_lock.write().unwrap();
    let child = shop.start_blocked_run(&["--jobs", "1"]);
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    let cases = [("passes", true), ("held", false), ("passes-late", false)];
    assert_verdict(shop.project.wait_for_output(child), 143, &cases).assert_output_contains("Bail out! interrupted");
}

#[test]
fn json_streams_the_stored_events() {
    let shop = ShopFixture::with_scenarios(&["passes", "hostile"]);
    let output = shop.run_suite(&["--format", "json"]).assert_exit_code(1);
    let parse_events =
        |text: &str| text.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<serde_json::Value>>();
    let events = parse_events(&output.stdout);
    assert_eq!(events, parse_events(&output.read_report_file("events.jsonl")));
    assert_eq!((&events[0]["type"], &events[0]["format"]), (&"run-started".into(), &1.into()));

    let documentation = fs::read_to_string(get_repository_root().join("docs/reports.md")).unwrap();
    for key in events
        .iter()
        .flat_map(|event| event.as_object().unwrap().keys().map(String::as_str).chain(event["type"].as_str()))
    {
        assert!(documentation.contains(&format!("`{key}`")), "docs/reports.md does not have `{key}`");
    }
}
