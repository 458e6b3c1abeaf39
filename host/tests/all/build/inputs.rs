//! Which files make the output of a `build` command stale.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use super::{add_row, create_suite};
use crate::support::{Project, check_prerequisite, find_program, wait_until};

const PASSING_SCRIPT: &str = "import { check } from 'tapgate'; export default () => check.ok(true, 'it holds');";

/// A row whose command reads `src/model/main.txt`, without naming it in its arguments.
fn create_project() -> Project {
    let project = create_suite();
    project
        .write_file("src/model/main.txt", PASSING_SCRIPT)
        .write_file("notes.md", "")
        .write_file("scenarios/made/keep", "");
    project.write_executable("generate", "#!/bin/sh\ncp src/model/main.txt scenarios/made/out.js\n");
    add_row(&project, "made", "scenarios/made/out.js");
    project.append_to_registry("build = ['./generate']");
    project
}

fn init_repository(project: &Project, directory: &str) {
    assert!(Command::new("git").arg("init").arg(project.resolve_path(directory)).output().unwrap().status.success());
}

#[track_caller]
fn assert_write_makes_stale(project: &Project, file: &str) {
    project.run_tapgate(&["build"]).assert_exit_code(0);
    project.run_suite(&[]).assert_exit_code(0);
    let contents = fs::read_to_string(project.resolve_path(file)).unwrap_or_default();
    project
        .write_file(file, contents + "\n")
        .run_suite(&[])
        .assert_exit_code(2)
        .assert_output_contains(&format!("is stale: {file} has changed"));
}

#[test]
fn every_project_file_is_an_input_by_default() {
    let project = create_project();
    for file in ["src/model/main.txt", "src/added/new.txt", ".hidden-config", "vendor/library.wasm"] {
        assert_write_makes_stale(&project, file);
    }
    project.run_tapgate(&["build"]).assert_exit_code(0);
    fs::remove_file(project.resolve_path("notes.md")).unwrap();
    project.run_suite(&[]).assert_exit_code(2).assert_output_contains("notes.md has changed");

    // Not every file system accepts such a name.
    let _ = fs::write(project.get_suite_directory().join(OsStr::from_bytes(b"caf\xe9.txt")), "");
    project.run_suite(&["--build"]).assert_exit_code(0);
}

#[test]
fn files_that_git_ignores_are_not_inputs() {
    if !check_prerequisite("git", find_program("git").is_some()) {
        return;
    }
    let project = create_project();
    project.write_file(".gitignore", "/tmp/\n").write_file("nested/file.txt", "");
    init_repository(&project, ".");
    init_repository(&project, "nested");
    for file in ["src/model/main.txt", "target/unignored.txt", "nested/file.txt"] {
        assert_write_makes_stale(&project, file);
    }
    project.run_tapgate(&["build"]).assert_exit_code(0);
    project.write_file("tmp/scratch.txt", "").run_suite(&[]).assert_exit_code(0);
}

#[test]
fn reports_logs_and_other_outputs_are_not_inputs() {
    let project = create_project();
    add_row(&project, "other", "scenarios/other/out.js");
    project.append_to_registry("build = ['cp', 'src/model/main.txt', 'scenarios/other/out.js']");
    project
        .append_to_registry("[gate]\nfiles = ['app.log']\nsettle = '0s'")
        .write_file("app.log", "")
        .write_file("scenarios/other/keep", "");
    project.run_tapgate(&["run", "made", "--build", "--report-dir", "reports"]).assert_exit_code(0);
    project.run_tapgate(&["build", "other"]).assert_exit_code(0);
    project.write_file("app.log", "a line\n").run_tapgate(&["run", "--report-dir", "reports"]).assert_exit_code(0);
}

#[test]
fn file_that_receives_redirected_output_is_not_an_input() {
    let project = create_project();
    project.write_executable("generate", &(project.read_file("generate") + "echo generated\n"));
    let run_redirected = |subcommand: &str, file: &str| {
        let output_file = fs::File::create(project.resolve_path(file)).unwrap();
        let mut command = project.build_command(&[subcommand]);
        let status = command.stderr(output_file.try_clone().unwrap()).stdout(output_file).status().unwrap();
        (status.code(), project.read_file(file))
    };
    for (subcommand, file) in [("build", "build.log"), ("run", "run.tap"), ("run", "run.tap")] {
        let (exit_code, output) = run_redirected(subcommand, file);
        assert_eq!(exit_code, Some(0), "{output}");
    }
    project.write_file("notes.md", "edited");
    let (_, output) = run_redirected("run", "run.tap");
    assert!(output.contains("is stale: notes.md has changed"), "{output}");
}

#[test]
fn inputs_key_narrows_the_default() {
    for pattern in ["src", "src/model/main.txt", "src/**/*.txt", "./s*/model"] {
        let project = create_project();
        project.append_to_registry(&format!("inputs = ['{pattern}']"));
        assert_write_makes_stale(&project, "src/model/main.txt");
        assert_write_makes_stale(&project, "generate");
        project.run_tapgate(&["build"]).assert_exit_code(0);
        project
            .write_file("notes.md", "edited")
            .write_file("scenarios/made/keep", "edited")
            .run_suite(&[])
            .assert_exit_code(0);
    }
}

#[test]
fn invalid_inputs_are_rejected() {
    for (value, expected_error) in
        [("['scr']", "\"scr\" matches no file"), ("[]", "`inputs` is empty"), ("['src/[']", "inputs[0]")]
    {
        create_project()
            .append_to_registry(&format!("inputs = {value}"))
            .run_tapgate(&["build"])
            .assert_exit_code(2)
            .assert_output_contains(expected_error);
    }
    let project = create_suite();
    project.add_scenario("plain", "none", "").append_to_registry("inputs = ['src']");
    project.run_tapgate(&["check"]).assert_exit_code(2).assert_output_contains("`inputs` requires `build`");
}

#[test]
fn audit_shows_and_compares_inputs() {
    let project = create_project();
    project.write_file("before.toml", project.read_file("registry.toml")).append_to_registry("inputs = ['src']");
    project.run_tapgate(&["audit"]).assert_exit_code(0).assert_output_contains("inputs: src");
    project
        .run_tapgate(&["audit", "--against", "before.toml"])
        .assert_exit_code(0)
        .assert_output_contains("scenarios.made.inputs[0]");
}

#[test]
fn watch_rebuilds_after_an_input_changes() {
    let project = create_project();
    let mut child = project.build_run_command(&["--watch", "--build"]).spawn().unwrap();
    let has_verdict = |verdict: &str| {
        fs::read_to_string(project.resolve_path("../report/run.tap")).is_ok_and(|tap| tap.contains(verdict))
    };
    wait_until("the first round is green", || has_verdict("# green"));
    project.write_file("src/model/main.txt", PASSING_SCRIPT.replace("true", "false"));
    wait_until("a later round is red", || has_verdict("# red"));
    child.kill().unwrap();
    child.wait().unwrap();
}
