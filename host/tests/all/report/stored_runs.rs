//! `tapgate report` on a run directory that tapgate 0.1.0 stored. The files in `format-1` must not be edited.

use std::fs;
use std::path::PathBuf;

use super::support::*;
use crate::support::{Project, get_repository_root};

fn get_fixture_directory() -> PathBuf {
    get_repository_root().join("host/tests/all/report/format-1")
}

fn read_fixture_file(name: &str) -> String {
    fs::read_to_string(get_fixture_directory().join(name)).unwrap()
}

#[test]
fn a_stored_run_of_format_1_is_reported_unchanged() {
    let project = Project::empty();
    let fixture_directory = get_fixture_directory();
    let output = project
        .run_tapgate(&["report", fixture_directory.to_str().unwrap(), "--report-dir", "fixture"])
        .assert_exit_code(1);
    assert_eq!(output.stdout, read_fixture_file("run.tap"));
    assert_reports_agree(&project.resolve_path("fixture"), 1);

    // The events that belong to no case are created again by `tapgate report`.
    let list_case_events = |events: &str| {
        events.lines().filter(|line| line.contains(r#","case":"#)).map(str::to_owned).collect::<Vec<_>>()
    };
    let stored_events = list_case_events(&read_fixture_file("events.jsonl"));
    assert!(!stored_events.is_empty());
    assert_eq!(list_case_events(&project.read_file("fixture/events.jsonl")), stored_events);
}

/// tapgate 0.1.0 also stored an `excerpt` for a log source, and errors without a `code`. The fixture has neither.
#[test]
fn a_stored_excerpt_and_an_error_without_a_code_are_reported() {
    const ERROR_EVENT: &str = r#"{"type":"problem","kind":"unverified","message":"the stack did not stop","us":0}"#;
    let events = read_fixture_file("events.jsonl")
        .replace(r#""bytes":1334"#, r#""bytes":1334,"excerpt":"FATAL outbox stalled\n  at flush""#)
        .replace(r#"{"type":"run-finished""#, &format!("{ERROR_EVENT}\n{{\"type\":\"run-finished\""));
    let project = Project::empty();
    project.write_file("../stored/events.jsonl", events);
    let output = project
        .run_tapgate(&["report", "../stored", "--report-dir", "../report"])
        .assert_exit_code(1)
        .assert_output_contains("from a fatal line on:\n# | FATAL outbox stalled\n# |   at flush\n")
        .assert_output_contains("# error: the stack did not stop\n");
    assert_reports_agree(&output.report_directory, 1);
}
