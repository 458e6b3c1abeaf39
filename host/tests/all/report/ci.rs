//! GitHub Actions, the examples, and the output of `tapgate generate`.

use std::fs;
use std::process::Command;

use super::support::*;
use crate::support::{Project, get_repository_root};

#[test]
fn github_annotations_and_summary_leave_the_tap_unchanged() {
    let shop = ShopFixture::with_scenarios(&["fails", "hostile", "fatal", "flaky"]);
    let workspace = shop.project.resolve_path("..");
    let summary_path = shop.project.resolve_path("../summary.md");
    let environment = [
        ("GITHUB_ACTIONS", "true"),
        ("GITHUB_WORKSPACE", workspace.to_str().unwrap()),
        ("GITHUB_STEP_SUMMARY", summary_path.to_str().unwrap()),
    ];
    let output = shop.project.run_suite_with_env(&["--retries", "1"], &environment).assert_exit_code(1);
    assert_eq!(output.stdout, output.read_report_file("run.tap"));

    let expected_prefixes = [
        "::error title=tapgate%3A red::2 of 4 cases failed; the application logged 1 fatal line",
        "::error title=fatal gate::1 fatal line%0AFATAL outbox stalled",
        "::error file=suite/scenarios/fails.ts,line=3,col=",
        "::error file=suite/scenarios/hostile.ts,line=3,col=",
        "::warning file=suite/scenarios/flaky.ts,line=3,col=",
    ];
    assert_eq!(output.stderr.lines().count(), expected_prefixes.len(), "{}", output.stderr);
    output.stderr.lines().zip(expected_prefixes).for_each(|(line, prefix)| assert!(line.starts_with(prefix), "{line}"));

    let summary = shop.project.read_file("../summary.md");
    assert!(summary.contains("tapgate: red") && summary.contains("sums add up") && summary.contains("&lt;script&gt;"));
    assert!(!summary.contains("<script") && summary.trim().lines().all(|line| line.starts_with('<')), "{summary}");
}

#[test]
fn the_examples_are_valid() {
    let examples = get_repository_root().join("docs/examples");
    assert_validator_result(true, "actionlint", &[], &examples.join("github-actions.yml"));
    assert_validator_result(true, "kubernetes-validate", &["--strict"], &examples.join("kubernetes-job.yaml"));
}

#[test]
fn the_schema_validates_registries() {
    let schema = Project::empty().run_tapgate(&["generate", "schema"]).assert_exit_code(0).stdout;
    assert!(!schema.contains("null"));
    let validator = jsonschema::validator_for(&serde_json::from_str(&schema).unwrap()).unwrap();
    let list_errors = |registry: &str| {
        let registry: serde_json::Value = toml::from_str(registry).unwrap();
        validator.iter_errors(&registry).map(|error| format!("{}: {error}", error.instance_path())).collect::<Vec<_>>()
    };
    let suites = fs::read_dir(get_repository_root().join("scenarios-wasm")).unwrap().map(|entry| entry.unwrap().path());
    let registries = suites
        .chain([get_repository_root().into()])
        .filter_map(|directory| fs::read_to_string(directory.join("registry.toml")).ok());
    let registries: Vec<String> = registries.collect();
    assert!(!registries.is_empty());
    registries.iter().for_each(|registry| assert_eq!(list_errors(registry), [""; 0]));
    assert_eq!(list_errors("[lanes.runtime]\ntimeuot = \"5s\"").len(), 1);
}

#[test]
fn completions_and_manual_pages_follow_the_command_line() {
    let project = Project::empty();
    project.write_file(
        "tapgate.bash",
        project.run_tapgate(&["generate", "completions", "bash"]).assert_exit_code(0).stdout,
    );
    let completion_script = "source tapgate.bash; COMP_WORDS=(tapgate run --sha); COMP_CWORD=2; _tapgate tapgate --sha run; echo $COMPREPLY";
    let output = Command::new("bash")
        .args(["-c", completion_script])
        .current_dir(project.get_suite_directory())
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "--shard\n");

    project.run_tapgate(&["generate", "man"]).assert_exit_code(0).assert_output_contains(".TH tapgate 1");
    project.run_tapgate(&["generate", "man", "man1"]).assert_exit_code(0);
    assert!(project.read_file("man1/tapgate-run.1").contains("last\\-failed"));
}
