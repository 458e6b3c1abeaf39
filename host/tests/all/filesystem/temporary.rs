use std::process::Command;

use super::{assert_all_passed, create_pytest_project};
use crate::support::{check_prerequisite, get_repository_root};

const HEADER: &str = "roots = ['tests']\nlanes.l = {}";
const POSIX_TESTS: &str = include_str!("fixtures/temporary.py");

#[test]
fn temporary_directory_has_posix_semantics() {
    assert_all_passed(create_pytest_project(HEADER, POSIX_TESTS).run_suite(&[]), POSIX_TESTS);
}

#[test]
fn expected_semantics_are_those_of_the_host() {
    let pytest = get_repository_root().join(".tools/pytest/bin/pytest");
    if check_prerequisite("pytest", pytest.exists()) {
        let project = create_pytest_project(HEADER, POSIX_TESTS);
        let output = Command::new(pytest).current_dir(project.get_suite_directory()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
}

#[test]
fn each_instance_has_its_own_empty_directory() {
    let source = "import os, pytest
@pytest.mark.parametrize('index', range(3))
def test_creates_a_file(index):
    assert not os.path.exists('/tmp/tapgate-private-marker')
    open('/tmp/tapgate-private-marker', 'x').close()
";
    let project = create_pytest_project(HEADER, source);
    assert_all_passed(project.append_to_registry("parallel = true").run_suite(&[]), source);
    assert!(!std::path::Path::new("/tmp/tapgate-private-marker").exists());
}

#[test]
fn exceeding_a_limit_fails_a_test_that_handles_the_error() {
    let project = create_pytest_project(HEADER, include_str!("fixtures/limits.py"));
    project
        .append_to_registry("parallel = true")
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_failed("files > test_write_past_the_limit", "exceeded its limit of 128MiB")
        .assert_case_failed("files > test_unlinked_open_file_counts", "exceeded its limit of 128MiB")
        .assert_case_failed("files > test_too_many_entries", "exceeded its limit of 100000 entries")
        .assert_case_passed("files > test_removal_releases_capacity");
}
