//! The suites under `suites/`. The title of each test starts with its expected outcome: `passes`, `fails` or `skips`.
//! The text after ` with ` in the title of a failing test must be in its report.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use super::create_project;
use crate::support::{Project, check_prerequisite, find_program, get_repository_root};

const OUTCOMES: [&str; 3] = ["passes", "fails", "skips"];

/// Each test's title, with its outcome.
type Outcomes = BTreeSet<(String, &'static str)>;

fn copy_suite(name: &str) -> Project {
    let project = create_project();
    let directory = get_repository_root().join("host/tests/all/javascript_frameworks/suites").join(name);
    for entry in walkdir::WalkDir::new(&directory).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let path = Path::new("tests").join(entry.path().strip_prefix(&directory).unwrap());
        project.write_file(path.to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    project
}

/// Returns the name and the outcome of a TAP point.
fn parse_tap_point(line: &str) -> Option<(&str, &'static str)> {
    let (status, description) = line.trim_start().split_once(" - ")?;
    let (name, directive) = description.split_once(" # ").unwrap_or((description, ""));
    let outcome = match status.trim_end_matches(|character: char| character.is_ascii_digit()) {
        "ok " | "not ok " if directive.starts_with("SKIP") || directive.starts_with("TODO") => "skips",
        "ok " => "passes",
        "not ok " => "fails",
        _ => return None,
    };
    Some((name, outcome))
}

/// Runs the suite under tapgate, and asserts that it has `test_count` tests with the outcomes that their titles state.
fn verify_suite(project: &Project, test_count: usize) -> Outcomes {
    let output = project.run_suite(&[]).assert_exit_code(1);
    let points = output.stdout.lines().filter_map(parse_tap_point).filter(|(name, _)| name.starts_with("suite > "));
    let points: Vec<_> = points.collect();
    assert_eq!(points.len(), test_count, "{}", output.get_combined_output());
    let mut outcomes = Outcomes::new();
    for (name, outcome) in points {
        let title = name.rsplit(" > ").next().unwrap();
        let point = output.get_tap_point(name);
        assert!(title.starts_with(outcome), "{point}");
        if let Some((_, expected_text)) = title.split_once(" with ").filter(|_| outcome == "fails") {
            let mut details = point.lines().skip(1).filter(|line| !line.trim_start().starts_with("details:"));
            assert!(details.any(|line| line.contains(expected_text)), "{point}");
        }
        outcomes.insert((title.into(), outcome));
    }
    outcomes
}

/// Returns the standard output of a native runner, or `None` if it is not installed.
fn run_natively(project: &Project, argv: &[&str]) -> Option<String> {
    let is_installed = find_program("jest").is_some();
    check_prerequisite("Node.js and Jest from .ci/setup/node.sh", is_installed).then(|| {
        let program = get_repository_root().join(".tools/bin").join(argv[0]);
        let mut command = project.build_wrapper_command(&[&[program.to_str().unwrap()], &argv[1..]].concat());
        String::from_utf8(command.current_dir(project.resolve_path("tests")).output().unwrap().stdout).unwrap()
    })
}

#[test]
fn node_test_files_have_the_verdicts_of_node() {
    let project = copy_suite("node");
    let outcomes = verify_suite(&project, 31);
    let Some(tap) = run_natively(&project, &["node", "--test", "--test-reporter=tap"]) else { return };
    let points = tap.lines().filter_map(parse_tap_point);
    let tests = points.filter(|(title, _)| OUTCOMES.iter().any(|outcome| title.starts_with(outcome)));
    assert_eq!(outcomes, tests.map(|(title, outcome)| (title.into(), outcome)).collect());
}

#[test]
fn jest_files_have_the_verdicts_of_jest() {
    let project = copy_suite("jest");
    let outcomes = verify_suite(&project, 41);
    let Some(json) = run_natively(&project, &["jest", "--json", "--runInBand", "--no-cache"]) else { return };
    let report: Value = serde_json::from_str(&json).unwrap();
    let files = report["testResults"].as_array().unwrap().iter();
    let native_outcomes = files.flat_map(|file| file["assertionResults"].as_array().unwrap()).map(|test| {
        let outcome = match test["status"].as_str().unwrap() {
            "passed" => "passes",
            "failed" => "fails",
            _ => "skips",
        };
        (test["title"].as_str().unwrap().into(), outcome)
    });
    assert_eq!(outcomes, native_outcomes.collect());
}

#[test]
fn vitest_files_have_the_documented_verdicts() {
    verify_suite(&copy_suite("vitest"), 40);
}

#[test]
fn unawaited_work_fails_only_the_test_that_started_it() {
    verify_suite(&copy_suite("asynchronous"), 34);
}

#[test]
fn forgotten_await_in_before_all_fails_the_tests_of_its_group() {
    let project = create_project();
    project.write_file(
        "tests/setup.test.js",
        "const seed = async (isValid) => {
          await new Promise((resolve) => setTimeout(resolve, 300));
          if (!isValid) throw new Error('no stock');
        };
        describe('kept', () => {
          let seeding;
          beforeAll(() => { seeding = seed(true); });
          test('passes', async () => expect(await seeding).toBeUndefined());
        });
        describe('forgotten', () => {
          beforeAll(() => { seed(false); });
          test('fails with no stock', () => expect(1).toBe(1));
        });",
    );
    verify_suite(&project, 2);
}
