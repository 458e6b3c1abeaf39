//! One suite in four languages. Rust's TAP is compared with the expected counts and with the names
//! of its checks, and every other language's TAP is compared with Rust's.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::suite::{AVAILABLE_PARTS, Part, collect_tap_reports, get_scenario_directory};
use crate::support::{Project, check_prerequisite, find_program};

/// The TAP of each part, by its name.
static RUST_REPORTS: LazyLock<BTreeMap<&str, String>> = LazyLock::new(|| {
    let reports = collect_tap_reports("rust", "rust/scenario.rs", &AVAILABLE_PARTS);
    AVAILABLE_PARTS.iter().map(|part| part.name).zip(reports).collect()
});

fn assert_matches_rust(source_file: &str, parts: &[&Part]) {
    let mut differences = String::new();
    for (part, actual) in parts.iter().zip(collect_tap_reports(source_file, source_file, parts)) {
        let diff = similar::TextDiff::from_lines(&RUST_REPORTS[part.name], &actual);
        differences += &diff.unified_diff().header("rust", source_file).to_string();
    }
    assert!(differences.is_empty(), "{differences}");
}

#[test]
fn rust_results_match_the_check_names() {
    for part in AVAILABLE_PARTS.iter() {
        let tap = &RUST_REPORTS[part.name];
        let list_points =
            |prefix| tap.split_once("TAP version").unwrap().1.lines().filter(move |line| line.starts_with(prefix));
        assert_eq!(list_points("ok ").count(), part.passed_count, "{tap}");
        assert_eq!(list_points("not ok ").count(), part.failed_count, "{tap}");
        assert!(list_points("ok ").all(|line| !line.contains("fails: ") && !line.contains("never")), "{tap}");
        assert_eq!(tap.starts_with("not ok"), part.failed_count > 0, "{tap}");
    }
}

#[test]
fn rust_fails_vacuous_checks_at_their_lines() {
    // This builds the component.
    LazyLock::force(&RUST_REPORTS);
    let directory = get_scenario_directory();
    let source = directory.join("rust");
    let project = Project::new(&format!(
        "roots = [{directory:?}]\n[lanes.none]\n[scenarios.vacuous]\nsource = {source:?}\nlane = 'none'\nparams.part = 'vacuous'"
    ));
    let failures = project.run_suite(&["vacuous"]).assert_exit_code(1).read_events("failure");
    let lines = include_str!("scenarios/rust/vacuous.rs").lines().zip(1..).skip(1);
    let expected: Vec<_> =
        lines.filter_map(|(line, number)| Some((number, line.split_once("// fails: ")?.1))).collect();
    assert_eq!(failures.len(), expected.len(), "{failures:#?}");
    for (failure, (line_number, text)) in failures.iter().zip(expected) {
        assert!(failure["at"]["line"] == line_number && failure.to_string().contains(text), "{text}: {failure}");
    }
}

#[test]
fn typescript_matches_rust() {
    assert_matches_rust("scenario.ts", &AVAILABLE_PARTS);
}

#[test]
fn python_matches_rust() {
    assert_matches_rust("scenario.py", &AVAILABLE_PARTS);
}

#[test]
fn c_matches_rust() {
    if check_prerequisite("zig", find_program("zig").is_some()) {
        let parts: Vec<_> = AVAILABLE_PARTS.iter().copied().filter(|part| part.is_in_c).collect();
        assert_matches_rust("scenario.c", &parts);
    }
}
