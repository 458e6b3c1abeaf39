//! Test files for Jest, Vitest, node:test and the `tapgate` module, and how they are loaded.

mod check;
mod configuration;
mod declarations;
mod loading;
mod verdicts;

use crate::support::Project;

/// Creates a project whose row `suite` runs the test files under its only root, `tests`, with no grant.
fn create_project() -> Project {
    let registry = "roots = [\"tests\", \"node_modules\"]\n[lanes.runtime]\n\
                    [scenarios.suite]\nsource = \"tests/**/*.test.*\"\nlane = \"runtime\"\n";
    Project::new(registry)
}
