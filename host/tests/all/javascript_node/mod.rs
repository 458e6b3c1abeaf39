//! The modules and globals of Node.js.

mod differential;
mod guards;
mod jose;
mod secrets;

use std::path::PathBuf;

use crate::support::{Project, check_prerequisite, get_repository_root};

/// Returns a path under `.tools`, which `.ci/setup/node.sh` installs.
fn find_tool(relative_path: &str) -> Option<PathBuf> {
    let path = get_repository_root().join(".tools").join(relative_path);
    check_prerequisite(&format!(".tools/{relative_path}"), path.exists()).then_some(path)
}

/// Creates a suite whose row `node` runs `source` as a test file. `append_to_registry` adds keys to that row.
fn create_project(registry_prefix: &str, source: &str) -> Project {
    let row = "[scenarios.node]\nsource = \"tests/node.test.mjs\"\nlane = \"offline\"";
    let project = Project::new(&format!("roots = [\"tests\"]\n[lanes.offline]\n{registry_prefix}\n{row}"));
    let imports = "import assert from \"node:assert/strict\"; import { test } from \"node:test\";";
    project.write_file("tests/node.test.mjs", format!("{imports}{source}"));
    project
}
