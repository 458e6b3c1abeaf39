//! Preparing and locating the engine.

use std::fs;
use std::process::Command;

use super::{add_scenario, create_project};
use crate::support::{get_binary_path, wait_until};

#[test]
fn missing_python_is_reported_with_a_remedy() {
    let project = create_project();
    add_scenario(&project, "passes", "def run(): assert True\n");
    let without_python = [("PATH", "/nonexistent"), ("TAPGATE_CACHE_DIR", "../cache")];
    project
        .run_suite_with_env(&[], &without_python)
        .assert_exit_code(3)
        .assert_output_contains("error[python-engine]: cannot prepare the Python engine")
        .assert_output_contains("release archive");
}

/// This is one test and it does not compile the engine, since preparing and compiling each take many seconds.
#[test]
fn concurrent_runs_prepare_one_engine_and_an_installed_engine_takes_precedence() {
    let project = create_project();
    add_scenario(&project, "passes", "def run(): assert True\n");
    let marker = project.resolve_path("../ran-natively");
    for module in ["pip", "venv", "sitecustomize", "componentize_py", "tapgate_engine"] {
        project.write_file(&format!("{module}.py"), format!("open({marker:?}, 'w')\n"));
    }
    let start_check = || {
        let mut check = project.build_command(&["check"]);
        check
            .env("TAPGATE_CACHE_DIR", project.resolve_path("../cache"))
            .env("PYTHONPATH", project.get_suite_directory())
            .spawn()
            .unwrap()
    };
    let find_engine_name = || {
        let entries = fs::read_dir(project.resolve_path("../cache/python")).into_iter().flatten().flatten();
        let engines = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("engine-"));
        let mut names =
            engines.flat_map(|directory| fs::read_dir(directory.path()).unwrap()).map(|file| file.unwrap().file_name());
        names.find(|name| name.to_string_lossy().ends_with(".wasm"))
    };
    let children = [start_check(), start_check()];
    wait_until("the engine is prepared", || find_engine_name().is_some());
    let stderr = children.map(|mut child| {
        child.kill().unwrap();
        project.wait_for_output(child).stderr
    });
    assert_eq!(stderr.concat().matches("preparing the Python engine").count(), 1, "{stderr:?}");
    assert!(!marker.exists());

    project.write_file(&format!("../release/share/tapgate/{}", find_engine_name().unwrap().display()), "not an engine");
    let installed = project.resolve_path("../release/bin/tapgate");
    fs::create_dir(installed.parent().unwrap()).unwrap();
    // Another process copies it, since a file that this process has open for writing cannot be executed.
    assert!(Command::new("cp").arg(get_binary_path()).arg(&installed).status().unwrap().success());
    let mut check = Command::new(installed);
    check
        .arg("check")
        .current_dir(project.get_suite_directory())
        .env("TAPGATE_CACHE_DIR", project.resolve_path("../cache"));
    let output = check.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        stderr.starts_with("tapgate: compiling the Python engine") && stderr.contains("does not compile"),
        "{stderr}"
    );

    let mut files = walkdir::WalkDir::new(project.resolve_path("../cache/python")).max_depth(2).into_iter().flatten();
    let engine_name = find_engine_name().unwrap();
    let cached_engine = files.find(|file| file.file_name() == engine_name).unwrap();
    fs::write(cached_engine.path(), "corrupt").unwrap();
    let without_python = [("PATH", "/nonexistent"), ("TAPGATE_CACHE_DIR", "../cache")];
    project
        .run_suite_with_env(&[], &without_python)
        .assert_exit_code(3)
        .assert_output_contains("preparing the Python engine");
}
