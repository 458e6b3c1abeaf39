//! Containers, on a real engine. A test inspects and removes only the objects that have its own labels.

/// Returns from the test if no engine is available.
macro_rules! require_engine {
    () => {
        if !super::has_engine() {
            return;
        }
    };
}

mod cleanup;
mod engine;
mod exit_codes;
mod files;
mod gate;
mod grants;
mod network;
mod proxy;
mod pulling;
mod running;
mod test_files;
mod variants;
mod write_limits;

use std::process::Command;
use std::sync::OnceLock;

use crate::support::{CommandOutput, Project, check_prerequisite, get_repository_root};

const BUSYBOX: &str = "tapgate-test/busybox";

/// The first call also builds the test images.
fn has_engine() -> bool {
    static IS_AVAILABLE: OnceLock<bool> = OnceLock::new();
    let build_images = || {
        if !Command::new("docker").arg("info").output().is_ok_and(|output| output.status.success()) {
            return false;
        }
        let build_output = Command::new(get_repository_root().join("docker/test/build.sh")).output().unwrap();
        assert!(matches!(build_output.status.code(), Some(0 | 3)), "{}", String::from_utf8_lossy(&build_output.stderr));
        build_output.status.success()
    };
    check_prerequisite("a Docker engine, or a program for the test images", *IS_AVAILABLE.get_or_init(build_images))
}

#[track_caller]
fn run_docker(args: &[&str]) -> String {
    let output = Command::new("docker").args(args).output().unwrap();
    assert!(output.status.success(), "docker {args:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().into()
}

/// Returns a lane that may run every test image. `extra_keys` continues its `docker` table.
fn format_lane(name: &str, extra_keys: &str) -> String {
    format!("[lanes.{name}]\ntimeout = \"4m\"\ndocker = {{ images = [\"tapgate-test/*\"]{extra_keys} }}\n")
}

/// Creates a suite whose last table is the lane `pod`, so that a test can append keys to it.
fn create_suite() -> Project {
    Project::new(&format!("[gate]\nsettle = \"0s\"\n{}", format_lane("pod", "")))
}

/// Adds a scenario whose `body` can call the helper functions below.
fn add_docker_scenario<'a>(project: &'a Project, id: &str, lane: &str, body: &str) -> &'a Project {
    let helpers = format!(
        r#"const image = "{BUSYBOX}";
        const runShell = (script, options = {{}}) => docker.run({{ image, command: ["sh", "-c", script], ...options }});
        const startIdle = (options = {{}}) => docker.start({{ image, command: ["sleep", "600"], ...options }});
        const startWeb = (options = {{}}) => docker.start({{ image: "tapgate-test/web", ready: {{ log: "listening" }}, ...options }});
        const captureError = (action) => {{ try {{ action(); }} catch (error) {{ return `${{error.code}}: ${{error.message}}`; }} return "no error"; }};"#
    );
    project.add_scenario(id, lane, &format!("{helpers}\n{body}"))
}

/// Runs one scenario, which must pass and leave no object on the engine.
#[track_caller]
fn assert_scenario_passes(project: &Project, lane: &str, body: &str) -> CommandOutput {
    let output = add_docker_scenario(project, "it", lane, body).run_suite(&[]).assert_exit_code(0);
    assert_eq!(list_leftover_objects(project), [""; 0]);
    output
}

/// Lists the containers, volumes and networks that the project's runs have on the engine.
fn list_leftover_objects(project: &Project) -> Vec<String> {
    let Ok(id) = std::fs::read_to_string(project.get_state_directory().join("containers/installation")) else {
        return Vec::new();
    };
    let filter = format!("label=tapgate.installation={id}");
    let listings: [&[&str]; 3] = [
        &["ps", "--all", "--format", "{{.Names}}"],
        &["volume", "ls", "--format", "{{.Name}}"],
        &["network", "ls", "--format", "{{.Name}}"],
    ];
    let names = listings.map(|listing| run_docker(&[listing, &["--filter", &filter]].concat()));
    names.iter().flat_map(|names| names.lines()).map(String::from).collect()
}

/// Returns the text of every report of a run.
fn read_all_reports(output: &CommandOutput) -> String {
    let files = walkdir::WalkDir::new(&output.report_directory)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files.map(|entry| output.read_report_file(entry.path())).chain([output.get_combined_output()]).collect()
}
