//! The same test files under their own runner and under tapgate.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use super::{create_suite, list_case_results, list_tap_results};
use crate::support::{Project, check_prerequisite, find_program, get_repository_root};

/// Returns the standard output of `program`, or `None` if it is not installed.
fn run_native_runner(project: &Project, program: &str, args: &[&str]) -> Option<String> {
    let path = find_program(program);
    check_prerequisite(program, path.is_some());
    let output = Command::new(path?).args(args).current_dir(project.get_suite_directory()).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8(output.stdout).unwrap())
}

#[track_caller]
fn assert_same_results(project: &Project, expected: BTreeSet<(&str, bool)>) {
    assert!(expected.iter().filter(|(_, has_passed)| *has_passed).count() > 200, "{expected:?}");
    assert!(expected.iter().filter(|(_, has_passed)| !has_passed).count() > 10, "{expected:?}");
    let output = project.run_suite(&[]).assert_exit_code(1);
    let results = list_case_results(&output, "suite > ").into_iter();
    let actual: BTreeSet<_> =
        results.map(|(name, has_passed)| (name.rsplit(" > ").next().unwrap(), has_passed)).collect();
    let differences: Vec<_> = expected.symmetric_difference(&actual).collect();
    assert!(differences.is_empty(), "{}\nonly under one runner: {differences:#?}", output.get_combined_output());
}

#[test]
fn expect_and_mocks_agree_with_jest() {
    let project = create_suite("jest");
    project.write_file("package.json", "{}");
    let Some(report) = run_native_runner(&project, "jest", &["--json", "--runInBand", "--ci"]) else { return };
    let report: Value = serde_json::from_str(&report).unwrap();
    let files = report["testResults"].as_array().unwrap().iter();
    let tests = files.flat_map(|file| file["assertionResults"].as_array().unwrap());
    assert_same_results(
        &project,
        tests.map(|test| (test["title"].as_str().unwrap(), test["status"] == "passed")).collect(),
    );
}

#[test]
fn assert_and_mocks_agree_with_node() {
    // The `node` on PATH may be too old for these files.
    let node = get_repository_root().join(".tools/bin/node");
    let project = create_suite("node");
    let Some(tap) = run_native_runner(&project, node.to_str().unwrap(), &["--test", "--test-reporter=tap"]) else {
        return;
    };
    assert_same_results(&project, list_tap_results(&tap).into_iter().collect());
}
