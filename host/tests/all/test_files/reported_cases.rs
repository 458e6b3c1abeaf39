//! The cases that a command adds to a run, in retries, shards and reports.

use super::*;
use crate::report::support::assert_reports_agree;

const PASSING_TAP: &str = "1..2\nok 1 - one\nok 2 - two # SKIP later\n";
const FAILING_TAP: &str = "1..2\nok 1 - one\nnot ok 2 - two\n";

fn add_command(project: &Project, id: &str, tap: &str) {
    let text = include_str!("command.wat").replace("LENGTH", &tap.len().to_string());
    let component = wat::parse_str(text.replace("TEXT", &tap.replace('\n', r"\n"))).unwrap();
    project.write_file(&format!("scenarios/{id}.wasm"), component);
    add_glob_row(project, id, &format!("scenarios/{id}.wasm"));
}

#[test]
fn only_the_last_attempt_reports_cases_and_the_plan_line_counts_them() {
    let (project, _server) = create_project();
    add_command(&project, "bad", FAILING_TAP);
    let output = project.run_suite(&["--retries", "1"]).assert_exit_code(1).assert_case_failed("bad", "attempts: 2");
    assert_results(&output, &["not ok bad", "ok bad > one", "not ok bad > two"]);
    assert!(output.read_report_file("cases/bad/case-2/scenario.tap").contains("not ok 1"));
    assert_reports_agree(&output.report_directory, 1);

    add_command(&project, "good", PASSING_TAP);
    let output = project.run_suite(&["good"]).assert_exit_code(0).assert_output_contains("\n1..4\n");
    assert_reports_agree(&output.report_directory, 0);
    assert!(!output.report_directory.join("cases/bad").exists());
}

#[test]
fn last_failed_runs_the_command_of_a_failed_case() {
    let (project, _server) = create_project();
    add_command(&project, "bad", FAILING_TAP);
    add_command(&project, "good", PASSING_TAP);
    project.run_suite(&[]).assert_exit_code(1);
    assert_results(&project.run_suite(&["--last-failed"]), &["not ok bad", "ok bad > one", "not ok bad > two"]);

    project.run_suite(&["good", "--no-skips"]).assert_exit_code(1).assert_case_failed("good > two", "--no-skips");
    project.run_suite(&["--last-failed"]).assert_exit_code(0).assert_case_passed("good > one");
}

#[test]
fn a_merge_has_the_reported_cases_of_every_shard() {
    let (project, _server) = create_project();
    for id in ["a", "b", "c", "d", "e"] {
        add_command(&project, id, if id == "e" { FAILING_TAP } else { PASSING_TAP });
    }
    for index in [1, 2] {
        assert!(!list_results(&run_shard(&project, index, &[])).is_empty());
    }
    let merged = merge_shards(&project).assert_exit_code(1).assert_output_contains("2 of 15 cases failed");
    assert_reports_agree(&project.resolve_path("../report"), 1);
    merged.assert_case_failed("e > two", "two").assert_case_passed("a > one");
}
