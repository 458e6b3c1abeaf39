//! TypeScript scenarios, and the commands that help to write them.

mod http;
mod loading;
mod patterns;
mod runtime;
mod scaffold;
mod watch;

use crate::support::Project;

/// Creates a suite with a lane `runtime` that grants nothing.
fn create_ungranted_project() -> Project {
    Project::new("[lanes.runtime]\n")
}

/// Adds a file with exactly this source, and a row that is named after it.
fn add_source_file(project: &Project, file: &str, source: impl AsRef<[u8]>) {
    let id = file.rsplit_once('.').unwrap().0;
    project.write_file(&format!("scenarios/{file}"), source);
    project.append_to_registry(&format!("[scenarios.{id}]\nsource = \"scenarios/{file}\"\nlane = \"runtime\""));
}
