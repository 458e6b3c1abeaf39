//! pytest files, on the real engine.

mod check;
mod comparison;
mod configuration;
mod failures;
mod imports;

use std::path::PathBuf;

use crate::support::{Project, check_prerequisite, get_repository_root};

/// The row `t` names every test file under `tests`. Text that is appended to the registry belongs to that row.
fn create_project(roots: &[&str]) -> Project {
    let row = "[scenarios.t]\nsource = 'tests/**/test_*.py'\nlane = 'runtime'";
    Project::new(&format!("version = 1\nroots = {roots:?}\n[lanes.runtime]\n{row}\n"))
}

/// Creates a project whose only test file is `tests/test_a.py`.
fn create_single_file_project(source: &str) -> Project {
    let project = create_project(&["."]);
    project.write_file("tests/test_a.py", source);
    project
}

/// Returns the name of the case of a test in `tests/test_a.py`.
fn format_case_name(title: &str) -> String {
    format!("t > tests/test_a.py > {title}")
}

/// Returns the virtual environment that `.ci/setup/python.sh` creates.
fn find_environment() -> Option<PathBuf> {
    let environment = get_repository_root().join(".tools/pytest").canonicalize().ok();
    check_prerequisite("the environment .tools/pytest", environment.is_some());
    environment
}

fn create_project_with_environment() -> Option<Project> {
    Some(create_project(&[".", find_environment()?.to_str()?]))
}
