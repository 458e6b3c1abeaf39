//! `expect`, `node:assert` and mock functions.

mod differential;
mod scenarios;
mod vitest;

use crate::support::{CommandOutput, Project, get_repository_root};

/// Creates a suite with the files of one directory beside this module, and a row `suite` for its test files.
fn create_suite(directory: &str) -> Project {
    let project = Project::new(&format!(
        "roots = ['tests']\n[lanes.runtime]\ntimeout = '5m'\n\
         [scenarios.suite]\nsource = 'tests/{directory}/*.test.*'\nlane = 'runtime'\n"
    ));
    let fixtures = get_repository_root().join("host/tests/all/javascript_expect");
    let entries = std::fs::read_dir(fixtures.join(directory)).unwrap();
    let files = entries.map(|entry| format!("{directory}/{}", entry.unwrap().file_name().display()));
    for file in files.chain(["values.cjs".into()]) {
        project.write_file(&format!("tests/{file}"), std::fs::read(fixtures.join(&file)).unwrap());
    }
    project
}

/// Returns the name of each TAP point, and whether it passed.
fn list_tap_results(tap: &str) -> Vec<(&str, bool)> {
    let points = tap.lines().filter(|line| line.starts_with("ok ") || line.starts_with("not ok "));
    points.map(|line| (line.split_once(" - ").unwrap().1, line.starts_with("ok "))).collect()
}

/// Returns the results of the cases whose name starts with `prefix`.
fn list_case_results<'a>(output: &'a CommandOutput, prefix: &str) -> Vec<(&'a str, bool)> {
    list_tap_results(&output.stdout).into_iter().filter(|(name, _)| name.starts_with(prefix)).collect()
}
