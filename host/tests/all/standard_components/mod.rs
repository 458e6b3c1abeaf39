//! Components that use standard WASI interfaces, and crates with several tests.

mod rust_tests;
mod tap_commands;
mod wasi_http;

use std::process::Command;
use std::sync::OnceLock;

use crate::support::{Project, get_repository_root};

/// Builds this directory's guests once, and returns the component of one of them.
fn read_guest(file_name: &str) -> Vec<u8> {
    static BUILD: OnceLock<()> = OnceLock::new();
    let target_directory = get_repository_root().join("target/guests");
    BUILD.get_or_init(|| {
        let mut cargo = Command::new("cargo");
        cargo.args(["build", "--locked", "--release", "--target", "wasm32-wasip2"]);
        cargo.args(["--package", "standard-command", "--package", "several-tests"]);
        cargo.current_dir(get_repository_root().join("scenarios-wasm")).env("CARGO_TARGET_DIR", &target_directory);
        let output = cargo.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    });
    std::fs::read(target_directory.join("wasm32-wasip2/release").join(file_name)).unwrap()
}

/// `registry` must declare the lane `runtime`.
fn create_command_project(registry: &str) -> Project {
    let project = Project::new(registry);
    project.write_file("scenarios/command.wasm", read_guest("standard-command.wasm"));
    project
}

fn add_command_row(project: &Project, id: &str, environment: &str) {
    let row =
        format!("[scenarios.{id}]\nsource = 'scenarios/command.wasm'\nlane = 'runtime'\nenv = {{ {environment} }}");
    project.append_to_registry(&row);
}
