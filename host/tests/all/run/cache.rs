//! Damage to the compile cache.

use std::fs;

use crate::support::Project;

#[test]
fn damaged_compiled_file_is_rebuilt() {
    let project = Project::new("[lanes.a]");
    project.add_scenario("passes", "a", "check.ok(true);");
    let run_with_own_cache =
        || project.run_suite_with_env(&[], &[("TAPGATE_CACHE_DIR", "../cache")]).assert_exit_code(0);
    run_with_own_cache();
    let mut entries =
        fs::read_dir(project.resolve_path("../cache/compiled")).unwrap().map(|entry| entry.unwrap().path());
    let path = entries.find(|path| path.extension().is_some_and(|extension| extension == "cwasm")).unwrap();
    let original_bytes = fs::read(&path).unwrap();
    let length = original_bytes.len();

    // Both ranges leave the headers intact, so that wasmtime itself would accept the file.
    for damaged_range in [length / 20..length / 3, length / 4..length / 4 + 1] {
        // This run records a successful verification, which the damage must invalidate.
        run_with_own_cache();
        let mut damaged_bytes = original_bytes.clone();
        damaged_bytes[damaged_range].iter_mut().for_each(|byte| *byte = !*byte);
        fs::write(&path, damaged_bytes).unwrap();
        run_with_own_cache();
        assert!(fs::read(&path).unwrap() == original_bytes, "the damaged file was not replaced");
    }
}

/// Without `python3`, the attempt to prepare the engine fails at once, with a message that names it.
#[test]
fn damaged_python_engine_is_prepared_again() {
    let project = Project::new("[lanes.a]\n[scenarios.passes]\nsource = 'scenarios/passes.py'\nlane = 'a'");
    project.write_file("scenarios/passes.py", "def run(): assert True");
    let run_without_python = || {
        let output = project.run_suite_with_env(&[], &[("TAPGATE_CACHE_DIR", "../cache"), ("PATH", "/nonexistent")]);
        output.assert_exit_code(3).assert_output_contains("cannot prepare the Python engine")
    };
    let stderr = run_without_python().stderr;
    let key = stderr.split_once("tapgate-python-").unwrap().1.split_once(".wasm").unwrap().0;
    let engine_stem = format!("../cache/python/engine-{key}/tapgate-python-{key}");
    project
        .write_file(&format!("{engine_stem}.wasm"), "damaged")
        .write_file(&format!("{engine_stem}.sha256"), "0".repeat(64));

    run_without_python();
    assert!(!project.resolve_path(&format!("{engine_stem}.wasm")).exists());
}
