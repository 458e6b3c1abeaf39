//! `tapgate init` in a project that has tests.

mod javascript;
mod python;

use serde_json::Value;

use crate::support::Project;

fn create_project(files: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    for (path, contents) in files {
        project.write_file(path, contents);
    }
    project
}

fn read_registry(project: &Project) -> Value {
    toml::from_str(&project.read_file("registry.toml")).unwrap()
}

fn list_sources(registry: &Value) -> Vec<&str> {
    registry["scenarios"].as_object().unwrap().values().map(|row| row["source"].as_str().unwrap()).collect()
}
