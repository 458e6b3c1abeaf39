use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::{add_row, create_suite, has_zig, read_doc_examples, replace_in_file};
use crate::support::Project;

const COMPONENT: &[u8] = include_bytes!("../conformance/frozen/wit-0.1.0.wasm");
const STAMP: &str = "scenarios/x/.tapgate/x.wasm.json";
const STORED_COMPONENT: &str = "scenarios/x/.tapgate/x.wasm.wasm";

/// A row whose command copies a component to its `source`, and logs each run.
fn create_copy_project() -> Project {
    let project = create_suite();
    project.write_file("../ready.wasm", COMPONENT).write_file("scenarios/x/notes.txt", "");
    project.write_executable(
        "make-it",
        "#!/bin/sh\necho noise\necho run >> ../runs\ncp ../ready.wasm scenarios/x/x.wasm\n",
    );
    for id in ["x", "twin"] {
        add_row(&project, id, "scenarios/x/x.wasm");
        project.append_to_registry("build = ['./make-it']");
    }
    project
}

#[test]
fn documented_example_for_other_languages_builds() {
    if !has_zig() {
        return;
    }
    let project = Project::new("[lanes.runtime]");
    project.append_to_registry(&read_doc_examples("other-languages.md", "toml")[1]);
    project.write_file("scenarios/sums/scenario.zig", &read_doc_examples("other-languages.md", "zig")[0]);
    project.run_suite(&["sums", "--build"]).assert_exit_code(0);
    replace_in_file(&project, "scenarios/sums/scenario.zig", "== 4", "== 5");
    project.run_suite(&[]).assert_exit_code(2).assert_output_contains("scenario.zig has changed");
    project.run_suite(&["--build"]).assert_exit_code(1).assert_case_failed("sums", "two and two");
}

#[test]
fn command_runs_once_and_only_during_a_build() {
    let project = create_copy_project();
    for command in ["run", "check", "list", "audit"] {
        project.run_tapgate(&[command]);
        assert!(!project.resolve_path("../runs").exists(), "{command} ran it");
    }
    let output = project.run_suite(&["--build"]).assert_exit_code(0);
    assert!(output.stderr.contains("noise") && !output.stdout.contains("noise"));
    project.run_suite(&[]).assert_exit_code(0);
    assert_eq!(project.read_file("../runs"), "run\n");
}

#[test]
fn changed_input_makes_the_output_stale() {
    type Change = fn(&Project);
    let changes: [(Change, &str); 5] = [
        (|project| replace_in_file(project, "make-it", "noise", "din"), "make-it has changed"),
        (|project| replace_in_file(project, "registry.toml", "it']", "it', '-v']"), "another command"),
        (|project| fs::write(project.resolve_path("scenarios/x/new.txt"), "").unwrap(), "scenarios/x has changed"),
        (|project| fs::remove_file(project.resolve_path("scenarios/x/notes.txt")).unwrap(), "has changed"),
        (|project| fs::write(project.resolve_path("scenarios/x/x.wasm"), "").unwrap(), "x.wasm has changed"),
    ];
    for (change, expected_message) in changes {
        let project = create_copy_project();
        project.run_tapgate(&["build"]).assert_exit_code(0);
        change(&project);
        project
            .run_suite(&[])
            .assert_exit_code(2)
            .assert_output_contains(expected_message)
            .assert_output_contains("tapgate build x");
    }
}

#[test]
fn input_modified_during_the_command_is_not_stamped_as_built() {
    let project = create_copy_project();
    let script = project.read_file("make-it");
    project
        .write_file("make-it", script.clone() + "echo once > scenarios/x/notes.txt\n")
        .run_tapgate(&["build"])
        .assert_exit_code(0);
    assert_eq!(project.read_file("../runs"), "run\nrun\n");
    project.run_suite(&[]).assert_exit_code(0);

    project.write_file("make-it", script + "echo again >> scenarios/x/notes.txt\n");
    project
        .run_tapgate(&["build"])
        .assert_exit_code(2)
        .assert_output_contains("error[build-input-changed]: scenarios/x/notes.txt changed during the build");
    project.run_suite(&[]).assert_exit_code(2).assert_output_contains("is stale");
}

#[test]
fn stale_output_that_is_not_overwritten_stays_stale() {
    let project = create_copy_project();
    project.run_tapgate(&["build"]).assert_exit_code(0);
    replace_in_file(&project, "make-it", "x/x.wasm", "x/renamed.wasm");
    project.run_suite(&["--build"]).assert_exit_code(2).assert_output_contains("did not create scenarios/x/x.wasm");
    assert_eq!(fs::read(project.resolve_path("scenarios/x/x.wasm")).unwrap(), COMPONENT);
    project.run_suite(&[]).assert_exit_code(2).assert_output_contains("is stale");
}

#[test]
fn failed_command_and_invalid_output_are_reported() {
    for (script, expected_message) in [
        ("exit 7", "exit status: 7"),
        ("true", "did not create scenarios/x/x.wasm"),
        ("echo text > scenarios/x/x.wasm", "is not WebAssembly"),
        (r"printf '\0asm\1\0\0\0' > scenarios/x/x.wasm", "must export `run`"),
        ("ln -s ../../../ready.wasm scenarios/x/x.wasm", "leads out of `roots`"),
    ] {
        let project = create_copy_project();
        project.write_file("make-it", format!("#!/bin/sh\n{script}\n"));
        project.run_tapgate(&["build"]).assert_exit_code(2).assert_output_contains(expected_message);
    }
}

#[test]
fn symlink_in_the_store_cannot_load_a_component_outside_the_roots() {
    let project = create_copy_project();
    project.run_tapgate(&["build"]).assert_exit_code(0);
    fs::remove_file(project.resolve_path(STORED_COMPONENT)).unwrap();
    symlink(project.resolve_path("../ready.wasm"), project.resolve_path(STORED_COMPONENT)).unwrap();
    project.run_suite(&[]).assert_exit_code(2).assert_output_contains("leads out of `roots`");

    project.run_tapgate(&["build"]).assert_exit_code(0);
    assert!(!project.resolve_path(STORED_COMPONENT).is_symlink());
    fs::rename(project.resolve_path("scenarios/x/.tapgate"), project.resolve_path("../elsewhere")).unwrap();
    symlink(project.resolve_path("../elsewhere"), project.resolve_path("scenarios/x/.tapgate")).unwrap();
    project.run_suite(&[]).assert_exit_code(2).assert_output_contains("leads out");
    project.run_tapgate(&["build"]).assert_exit_code(3).assert_output_contains("it is a symbolic link");
}

#[test]
fn forged_stamp_is_rejected_without_blocking() {
    let project = create_copy_project();
    project.run_tapgate(&["build"]).assert_exit_code(0);
    assert!(std::process::Command::new("mkfifo").arg(project.resolve_path("../pipe")).status().unwrap().success());
    let stamp: Value = serde_json::from_str(&project.read_file(STAMP)).unwrap();
    for (key, value, expected_message) in [
        ("component", json!("../../../ready.wasm"), "not the one that was built"),
        ("inputs", json!({}), "belongs to another source"),
        ("inputs", json!({ "../../../pipe": "0", "x.wasm": stamp["inputs"]["x.wasm"] }), "pipe has changed"),
        ("inputs", json!(7), "not valid"),
    ] {
        let mut forged = stamp.clone();
        forged[key] = value;
        project
            .write_file(STAMP, forged.to_string())
            .run_suite(&[])
            .assert_exit_code(2)
            .assert_output_contains(expected_message);
    }
}

#[test]
fn stale_script_is_regenerated_by_a_command_that_compares_modification_times() {
    let project = create_suite();
    let script = |condition| {
        format!("import {{ check }} from 'tapgate'; export default () => check.ok({condition}, 'it holds');")
    };
    project.write_file("scenarios/g/model.txt", script(true));
    add_row(&project, "g", "scenarios/g/out.js");
    project
        .append_to_registry("build = ['sh', '-c', 'cd scenarios/g; test out.js -nt model.txt || cp model.txt out.js']");
    project.run_suite(&["--build"]).assert_exit_code(0);
    project.write_file("scenarios/g/model.txt", script(false));
    let last_year = std::time::SystemTime::now() - std::time::Duration::from_secs(365 * 86_400);
    fs::File::open(project.resolve_path("scenarios/g/model.txt")).unwrap().set_modified(last_year).unwrap();
    project.run_suite(&[]).assert_exit_code(2).assert_output_contains("is stale");
    project.run_suite(&["--build"]).assert_exit_code(1).assert_case_failed("g", "it holds");
}
