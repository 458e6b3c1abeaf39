//! `tapgate build`, with the real compilers.

mod c;
mod command;
mod inputs;
mod rust;

use crate::support::{CommandOutput, Project, check_prerequisite, find_program, get_repository_root};

fn create_suite() -> Project {
    Project::new("[lanes.none]")
}

fn add_row(project: &Project, id: &str, source: &str) {
    project.append_to_registry(&format!("[scenarios.{id}]\nsource = {source:?}\nlane = 'none'"));
}

fn replace_in_file(project: &Project, file: &str, old_text: &str, new_text: &str) {
    assert!(project.read_file(file).contains(old_text), "no {old_text:?} in {file}");
    project.write_file(file, project.read_file(file).replace(old_text, new_text));
}

/// Runs tapgate in an environment that has no compiler.
fn run_without_tools(project: &Project, arguments: &[&str]) -> CommandOutput {
    let mut command = project.build_command(arguments);
    project.wait_for_output(
        command.env("PATH", "/nowhere").env_remove("TAPGATE_CC").env_remove("WASI_SDK_PATH").spawn().unwrap(),
    )
}

fn has_zig() -> bool {
    check_prerequisite("zig", find_program("zig").is_some())
}

/// Returns the code blocks of `language` in a page under docs/.
fn read_doc_examples(page: &str, language: &str) -> Vec<String> {
    let page = std::fs::read_to_string(get_repository_root().join("docs").join(page)).unwrap();
    page.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split("```").next().unwrap().into()).collect()
}

#[test]
fn sdk_overwrites_only_an_earlier_sdk() {
    let project = Project::empty();
    for (sdk, file) in [("rust", "wit/world.wit"), ("c", "tapgate.h"), ("wit", "world.wit")] {
        project.run_tapgate(&["build", "--sdk", sdk, sdk]).assert_exit_code(0);
        project.run_tapgate(&["build", "--sdk", sdk, sdk]).assert_exit_code(0);
        assert!(project.resolve_path(sdk).join(file).exists());
    }
    project.write_file("mine/scenario.c", "mine");
    project
        .run_tapgate(&["build", "--sdk", "c", "mine"])
        .assert_exit_code(2)
        .assert_output_contains("error[build-unwritable]: mine contains other files");
    assert_eq!(project.read_file("mine/scenario.c"), "mine");
    project
        .run_tapgate(&["build", "--sdk", "rst", "x"])
        .assert_exit_code(2)
        .assert_output_contains("did you mean `rust`?");
}
