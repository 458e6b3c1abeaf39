use super::read_guest;
use crate::support::Project;

fn create_project(row_keys: &str) -> Project {
    let project = Project::new(&format!("[lanes.none]\n[scenarios.crate]\nlane = 'none'\n{row_keys}"));
    project.write_file("scenarios/tests.wasm", read_guest("several_tests.wasm"));
    project
}

#[test]
fn config_is_refused_on_a_test_component() {
    create_project("source = 'scenarios/tests.wasm'\nconfig = 'pytest.ini'")
        .run_suite(&[])
        .assert_exit_code(2)
        .assert_output_contains("scenarios.crate.config: `config` applies to");
}

#[test]
fn each_function_is_a_case() {
    let output = create_project("source = 'scenarios/tests.wasm'")
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed("crate > sets_state")
        .assert_case_failed("crate > fails_a_check", "one is two")
        .assert_case_passed("crate > shares_the_instance")
        .assert_case_failed("crate > returns_an_error", "no stock")
        .assert_case_failed("crate > panics", "out of range")
        .assert_case_passed("crate > runs_on_a_new_instance")
        .assert_case_failed("crate > checks_nothing", "no-checks");
    assert!(output.get_tap_point("crate > skips").ends_with("# SKIP not released"));
}

#[test]
fn grep_selects_one_function() {
    create_project("source = 'scenarios/tests.wasm'")
        .run_suite(&["--grep", "new_instance"])
        .assert_exit_code(0)
        .assert_case_passed("crate > runs_on_a_new_instance")
        .assert_output_excludes("sets_state");
}

#[test]
fn each_component_of_a_serial_row_has_its_own_instance() {
    let project = create_project("source = 'scenarios/*.wasm'\nserial = true");
    project.write_file("scenarios/other.wasm", read_guest("several_tests.wasm"));
    project
        .run_suite(&["--grep", "sets_state"])
        .assert_exit_code(0)
        .assert_case_passed("crate > scenarios/other.wasm > sets_state")
        .assert_case_passed("crate > scenarios/tests.wasm > sets_state");
}
