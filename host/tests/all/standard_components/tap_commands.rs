use super::{add_command_row, create_command_project};
use crate::support::{Project, check_prerequisite, find_program};

fn create_project(rows: &[(&str, &str, &str)]) -> Project {
    let project = create_command_project("[lanes.runtime]");
    for (id, tap, other_variables) in rows {
        add_command_row(&project, id, &format!("TAP = {}{other_variables}", serde_json::json!(tap)));
    }
    project
}

#[test]
fn points_become_cases() {
    let tap = "\u{feff}TAP version 14\r\nok 1 - creates \\# one\r\n  ---\r\n  note: |\r\n    not ok 9\r\n  ...\r\n\
               okay then\r\nok 2 - later # SKIP no stock\r\nnot ok 3 planned # TODO refunds\r\nok\r\n1..4\r\n";
    let output = create_project(&[("shop", tap, ", EXIT = '0'")])
        .run_suite(&[])
        .assert_exit_code(0)
        .assert_case_passed("shop")
        .assert_case_passed(r"shop > creates \# one")
        .assert_case_passed("shop > test 4");
    assert!(output.get_tap_point("shop > later").ends_with("# SKIP no stock"));
    assert!(output.get_tap_point("shop > planned").ends_with("# SKIP to do: refunds"));
    assert!(output.read_report_file("junit.xml").contains("test 4"));
}

#[test]
fn failed_point_fails_the_run_despite_exit_status_zero() {
    let flat = "1..3\nok 1 - first\nnot ok 2 - total\n  ---\n  got: 41\n# at line 7\nnot ok 3 - third # SKIP\n";
    let nested = "1..1\n# Subtest: parent\n    not ok 1 - child\n    1..1\nok 1 - parent\n";
    create_project(&[("flat", flat, ""), ("nested", nested, "")])
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed("flat > first")
        .assert_case_failed("flat > total", "got: 41")
        .assert_case_failed("flat > total", "at line 7")
        .assert_case_failed("flat > third", "third")
        .assert_case_failed("nested > parent", "not ok 1 - child");
}

#[test]
fn incomplete_output_or_abnormal_exit_fails_the_command() {
    let rows = [
        ("silent", "", "", "no TAP plan"),
        ("unplanned", "ok 1\n", "", "no TAP plan"),
        ("short", "1..2\nok 1\n", "", "has 2 tests, and the command printed 1"),
        ("replanned", "1..1\nok 1\n1..1\n", "", "more than one TAP plan"),
        ("repeated", "1..2\nok 1\nok 1\n", "", "number 1 is repeated"),
        ("orphan", "1..1\nok 1\n    not ok 1\n", "", "no parent test"),
        ("bailed", "1..1\nok 1\nBail out! no database\n", "", "no database"),
        ("empty", "1..0\n", "", "no-checks"),
        ("status", "1..1\nok 1\n", ", EXIT = '3'", "non-zero status"),
        ("skipped-status", "1..0 # SKIP no database\n", ", EXIT = '3'", "non-zero status"),
        ("panicked", "1..1\nok 1\n", ", EXIT = 'panic'", "the command gave up"),
    ];
    let project = create_project(&rows.map(|(id, tap, variables, _)| (id, tap, variables)));
    let output = project.run_suite(&[]).assert_exit_code(1);
    rows.iter().fold(output, |output, (id, _, _, expected)| output.assert_case_failed(id, expected));
}

#[test]
fn empty_plan_with_a_reason_is_a_skip() {
    let project = create_project(&[("idle", "1..0 # Skipped: no database\n", ""), ("busy", "1..1\nok\n", "")]);
    let output = project.run_suite(&[]).assert_exit_code(0);
    assert!(output.get_tap_point("idle").ends_with("# SKIP no database"));
    project.run_suite(&["--no-skips"]).assert_exit_code(1);
}

#[test]
fn build_wraps_a_preview_1_command() {
    if !check_prerequisite("zig", find_program("zig").is_some()) {
        return;
    }
    let project = Project::new(
        "[lanes.none]\n[scenarios.sums]\nsource = 'scenarios/sums.wasm'\nlane = 'none'\n\
         build = ['zig', 'cc', '--target=wasm32-wasi', '-Oz', 'scenarios/sums.c', '-o', 'scenarios/sums.wasm']",
    );
    let source = "#include <stdio.h>\nint main(void) { printf(\"1..1\\nok 1 - %d\\n\", 2 + 2); return 0; }\n";
    project.write_file("scenarios/sums.c", source);
    project.run_suite(&["--build"]).assert_exit_code(0).assert_case_passed("sums > 4");
}
