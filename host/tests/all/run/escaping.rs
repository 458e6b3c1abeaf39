//! No command's output may hold a CI runner's log command or a bidirectional override.

use crate::support::{CommandOutput, Project};

const UNSAFE_TEXT: &str = "##teamcity[buildStatus] ##[error]x ##vso[task.complete] \u{202e}end";

#[track_caller]
fn assert_escaped(output: &CommandOutput) {
    let text = output.get_combined_output();
    assert!(text.contains("teamcity"), "the text is missing from:\n{text}");
    for sequence in ["##teamcity[", "##[", "##vso[", "\u{202e}"] {
        assert!(!text.contains(sequence), "{sequence:?} is in:\n{text}");
    }
}

#[test]
fn check_names_and_descriptions_are_escaped() {
    let project = Project::new("[lanes.a]");
    let literal = serde_json::json!(UNSAFE_TEXT);
    project.add_scenario("unsafe", "a", &format!("check.ok(false, {literal});"));
    project.append_to_registry(&format!("description = {literal}\nfixtures = 'scenarios'"));
    project.append_to_registry(&format!("[unregistered]\nold = {literal}"));
    for format in ["tap", "json", "terminal"] {
        let output = project.run_suite(&["--format", format]).assert_exit_code(1);
        assert_escaped(&output);
        assert!(!output.read_report_file("junit.xml").contains("##teamcity["));
        assert_escaped(&project.run_tapgate(&["report", "../report", "--format", format]).assert_exit_code(1));
    }
    for arguments in [
        &["list"][..],
        &["list", "--format", "json"],
        &["run", "--dry-run"],
        &["audit"],
        &["audit", "--format", "json"],
        &["audit", "--format", "markdown"],
    ] {
        assert_escaped(&project.run_tapgate(arguments).assert_exit_code(0));
    }
    let listing = project.run_tapgate(&["list", "--format", "json"]).stdout;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&listing).unwrap()[0]["description"], UNSAFE_TEXT);
}

#[test]
fn paths_and_arguments_are_escaped() {
    let project = Project::empty();
    assert_escaped(&project.run_tapgate(&["init", UNSAFE_TEXT]).assert_exit_code(0));
    assert_escaped(&project.run_tapgate(&["check", "--registry", UNSAFE_TEXT]).assert_exit_code(0));
    assert_escaped(&project.run_tapgate(&["build", "--sdk", "wit", &format!("{UNSAFE_TEXT}/wit")]).assert_exit_code(0));
    assert_escaped(&project.run_tapgate(&["list", "--format", UNSAFE_TEXT]).assert_exit_code(2));

    project.write_file("registry.toml", format!("roots = ['{UNSAFE_TEXT}/new']\n[lanes.a]\n"));
    assert_escaped(&project.run_tapgate(&["new", "added"]).assert_exit_code(0));
    let mut doctor = project.build_command(&["doctor"]);
    doctor
        .env("TAPGATE_STATE_DIR", project.resolve_path(UNSAFE_TEXT))
        .env("DOCKER_HOST", "unix:///nonexistent/docker.sock");
    assert_escaped(&project.wait_for_output(doctor.spawn().unwrap()));
}
