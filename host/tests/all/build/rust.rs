use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use super::{add_row, create_suite, read_doc_examples, replace_in_file, run_without_tools};
use crate::support::{CommandOutput, Project, get_repository_root};

/// Shares the repository's compiled guest dependencies.
fn run_with_cargo(project: &Project, arguments: &[&str]) -> CommandOutput {
    project.wait_for_output(
        project
            .build_command(arguments)
            .env("CARGO_TARGET_DIR", get_repository_root().join("target/guests"))
            .spawn()
            .unwrap(),
    )
}

/// One test, since each new suite compiles the SDK again.
#[test]
fn new_suite_builds_outside_the_checkout_and_its_copy_runs_without_cargo() {
    let project = create_suite();
    project.append_to_registry("[lanes.runtime]");
    for id in ["first", "second", "manual"] {
        project.run_tapgate(&["new", id, "--lang", "rust", "--lane", "none"]).assert_exit_code(0);
    }
    project
        .write_file("scenarios/Cargo.lock", fs::read(get_repository_root().join("scenarios-wasm/Cargo.lock")).unwrap());
    project.write_file("scenarios/manual/scenario.rs", &read_doc_examples("rust.md", "rust")[0]);
    let helper = "#[track_caller]\npub fn same(a: u8, b: u8) -> bool {\n    tapgate::check::equal(a, b, \"same\")\n}\n";
    let manifest = project.read_file("scenarios/first/Cargo.toml");
    project.write_file("scenarios/my helper é/scenario.rs", helper);
    project.write_file(
        "scenarios/my helper é/Cargo.toml",
        manifest.replace("scenario-first", "helper").replace("cdylib", "lib"),
    );
    project.write_file(
        "scenarios/second/Cargo.toml",
        manifest.replace("first", "second") + "helper.path = '../my helper é'\n",
    );
    let second = "tapgate::scenario!(run);\nfn run() -> tapgate::Result {\n    helper::same(1, 1);\n    print!(\"no newline\");\n    Ok(())\n}\n";
    project.write_file("scenarios/second/scenario.rs", second);

    project
        .run_suite(&["first"])
        .assert_exit_code(2)
        .assert_output_contains("scenarios/first has not been built")
        .assert_output_contains("`tapgate build first`");
    run_without_tools(&project, &["build"]).assert_exit_code(3).assert_output_contains("install Rust");
    let built = run_with_cargo(&project, &["build"]).assert_exit_code(0).assert_output_contains("built 3 sources");
    assert_eq!(built.stderr.matches("Finished").count(), 1, "{}", built.stderr);
    assert_eq!(
        project.run_suite(&["first", "second"]).assert_exit_code(0).read_report_file("cases/second/stdout"),
        "no newline"
    );
    run_without_tools(&project, &["build"]).assert_exit_code(0).assert_output_contains("nothing needs building");

    let copy = Project::empty();
    assert!(
        Command::new("cp")
            .arg("-R")
            .args([project.resolve_path("."), copy.get_suite_directory()])
            .status()
            .unwrap()
            .success()
    );
    run_without_tools(&copy, &["run", "first", "second"]).assert_exit_code(0);
    for input in ["second/scenario.rs", "my helper é/scenario.rs", "my helper é/Cargo.toml", "Cargo.toml", "Cargo.lock"]
        .into_iter()
        .chain(["tapgate-sdk/src/http.rs", "tapgate-sdk/wit/http.wit"])
    {
        let file = format!("scenarios/{input}");
        let original = copy.read_file(&file);
        copy.write_file(&file, original.clone() + "\n")
            .run_suite(&["second"])
            .assert_exit_code(2)
            .assert_output_contains(&format!("stale: {file} has changed"));
        copy.write_file(&file, original);
    }
    copy.write_file("scenarios/my helper é/scenario.rs", "").run_suite(&["first"]).assert_exit_code(0);

    // The modification time is old, so cargo alone would reuse the passing component, and there is no stamp.
    fs::remove_dir_all(project.resolve_path("scenarios/second/.tapgate")).unwrap();
    replace_in_file(&project, "scenarios/second/scenario.rs", "same(1, 1);", "same(1, 2);\n    \"x\".parse::<u8>()?;");
    let file = fs::File::open(project.resolve_path("scenarios/second/scenario.rs")).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let first = "tapgate::scenario!(run);\nfn run() -> tapgate::Result {\n    \
        tapgate::check::eventually(std::time::Duration::ZERO, || Ok(false));\n    \
        tapgate::check::eventually(std::time::Duration::ZERO, || Ok(None::<u8>));\n    panic!(\"spilt\")\n}\n";
    project.write_file("scenarios/first/scenario.rs", first);
    let output = run_with_cargo(&project, &["run", "--build", "first", "second"])
        .assert_exit_code(1)
        .assert_output_excludes("unreachable");
    let output = output
        .assert_case_failed("first", "\"scenarios/first/scenario.rs:3:5")
        .assert_case_failed("first", "panicked: spilt");
    let output = output.assert_case_failed("first", "would pass on `None`");
    let output = output
        .assert_case_failed("first", "scenario.rs:5:5")
        .assert_case_failed("second", "scenarios/second/scenario.rs:3:5");
    output
        .assert_case_failed("second", "invalid digit")
        .assert_case_failed("second", "scenarios/second/scenario.rs:4:5");

    replace_in_file(&project, "scenarios/first/scenario.rs", "panic!", "picnic!");
    let broken = run_with_cargo(&project, &["run", "--build", "first"])
        .assert_exit_code(2)
        .assert_output_contains("cannot build scenarios/first");
    assert!(broken.stderr.contains("picnic") && !broken.stdout.contains("picnic"));
    project.run_suite(&["first"]).assert_exit_code(2).assert_output_contains("is stale");
}

/// Creates two crates that compile quickly because they need no SDK. The component of `top` contains `word`.
fn create_minimal_crates(word: &str) -> Project {
    let project = create_suite();
    let manifest = |name| format!("[package]\nname = '{name}'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n");
    let top = manifest("top") + "crate-type = ['cdylib']\n[dependencies]\nbelow.path = '../below'";
    project.write_file("scenarios/Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['top']");
    project.write_file("scenarios/top/Cargo.toml", top).write_file("scenarios/below/Cargo.toml", manifest("below"));
    project.write_file(
        "scenarios/top/lib.rs",
        "#[unsafe(no_mangle)]\nextern \"C\" fn at() -> *const u8 { below::WORD.as_ptr() }",
    );
    project.write_file("scenarios/below/lib.rs", format!("pub const WORD: &str = {word:?};"));
    add_row(&project, "top", "scenarios/top");
    project
}

#[track_caller]
fn assert_build_contains(project: &Project, target_directory: &Path, word: &str) -> CommandOutput {
    let output = project
        .wait_for_output(project.build_command(&["build"]).env("CARGO_TARGET_DIR", target_directory).spawn().unwrap())
        .assert_exit_code(0);
    assert!(
        project.read_file("scenarios/top/.tapgate/Cargo.toml.wasm").contains(word),
        "{}",
        output.get_combined_output()
    );
    output
}

#[test]
fn checkouts_that_share_a_target_directory_each_get_their_own_code() {
    let first_checkout = create_minimal_crates("our word");
    let second_checkout = create_minimal_crates("their word");
    let shared = first_checkout.resolve_path("../target");
    assert_build_contains(&second_checkout, &shared, "their word");
    assert_build_contains(&first_checkout, &shared, "our word");
    replace_in_file(&second_checkout, "scenarios/top/lib.rs", "at()", "start()");
    assert_build_contains(&second_checkout, &shared, "their word");
    replace_in_file(&second_checkout, "scenarios/top/lib.rs", "start()", "first()");
    assert_build_contains(&second_checkout, &shared, "their word").assert_output_excludes("Compiling below");
}

#[test]
fn undeclared_build_script_input_makes_the_component_stale() {
    let project = create_minimal_crates("");
    let script = r#"fn main() { std::fs::copy("word.txt", std::env::var("OUT_DIR").unwrap() + "/word").unwrap(); }"#;
    let library = r#"pub const WORD: &str = include_str!(concat!(env!("OUT_DIR"), "/word"));"#;
    project.write_file("scenarios/below/build.rs", script).write_file("scenarios/below/lib.rs", library);
    for word in ["first word", "second word"] {
        assert_build_contains(
            project.write_file("scenarios/below/word.txt", word),
            &project.resolve_path("../target"),
            word,
        );
    }
}

/// Depends on where cargo stores a build script's output, and on where it puts `OUT_DIR`.
#[test]
fn build_script_that_declares_its_inputs_depends_on_nothing_else() {
    for build_directory in ["../target", "../intermediate"] {
        let project = create_minimal_crates("");
        let script = r#"fn main() {
            println!("cargo::rerun-if-changed=word.txt");
            std::fs::copy("word.txt", std::env::var("OUT_DIR").unwrap() + "/word").unwrap();
        }"#;
        let library = r#"pub const WORD: &str = include_str!(concat!(env!("OUT_DIR"), "/word"));"#;
        project.write_file("scenarios/below/build.rs", script).write_file("scenarios/below/lib.rs", library);
        let run_build = || {
            let mut command = project.build_command(&["build"]);
            command.env("CARGO_TARGET_DIR", project.resolve_path("../target"));
            command.env("CARGO_BUILD_BUILD_DIR", project.resolve_path(build_directory));
            project.wait_for_output(command.spawn().unwrap()).assert_exit_code(0)
        };
        for word in ["first word", "second word"] {
            project.write_file("scenarios/below/word.txt", word);
            run_build().assert_output_contains("built 1 source");
            assert!(project.read_file("scenarios/top/.tapgate/Cargo.toml.wasm").contains(word));
        }
        fs::remove_dir_all(project.resolve_path(build_directory)).unwrap();
        project.write_file("scenarios/below/notes.txt", "not an input");
        run_build().assert_output_contains("nothing needs building");
    }
}

#[test]
fn lock_file_that_cargo_writes_does_not_leave_a_command_stale() {
    let project = create_minimal_crates("a word");
    project.write_file("model.txt", "export default () => {};").write_file("scenarios/made/keep", "");
    add_row(&project, "made", "scenarios/made/out.js");
    project.append_to_registry("build = ['cp', 'model.txt', 'scenarios/made/out.js']");
    assert_build_contains(&project, &project.resolve_path("../target"), "a word");
    project.run_tapgate(&["run", "--dry-run", "made"]).assert_exit_code(0);
}

#[test]
fn workspace_and_non_cdylib_package_are_rejected() {
    let project = create_suite();
    project.write_file("scenarios/plain/Cargo.toml", "[package]\nname = 'plain'\nedition = '2024'");
    project.write_file("scenarios/plain/src/lib.rs", "");
    project.write_file("scenarios/many/Cargo.toml", "[workspace]\nresolver = '3'");
    add_row(&project, "plain", "scenarios/plain");
    add_row(&project, "many", "scenarios/many");
    project.run_tapgate(&["build", "plain"]).assert_exit_code(2).assert_output_contains("crate-type = [\"cdylib\"]");
    project
        .run_tapgate(&["build", "many"])
        .assert_exit_code(2)
        .assert_output_contains("error[build-crate-type]: scenarios/many is a workspace");
}
