//! The virtual filesystem of a test file, and the environment of every guest.

mod environment;
mod roots;
mod temporary;

use crate::support::{CommandOutput, Project};

/// Creates a suite whose one row runs the pytest file `source`. `header` precedes the tables of the registry.
fn create_pytest_project(header: &str, source: &str) -> Project {
    let project = Project::new(&format!("{header}\n[scenarios.files]\nsource = 'tests/test_files.py'\nlane = 'l'\n"));
    project.write_file("tests/test_files.py", source);
    project
}

/// Asserts that the run is green, and that each test function of `source` passed.
#[track_caller]
fn assert_all_passed(output: CommandOutput, source: &str) -> CommandOutput {
    let output = output.assert_exit_code(0);
    let outcomes = output.read_events("case-finished");
    assert!(outcomes.len() >= source.matches("def test_").count(), "{}", output.stdout);
    assert!(outcomes.iter().all(|event| event["outcome"] == "passed"), "{}", output.stdout);
    output
}
