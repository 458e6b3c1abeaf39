//! Each file in `differential/` must have the same results under Node.js and under tapgate.

use std::process::Command;

use super::fixtures::{add_test_file, answer_request, copy_fixture, install_packages};
use crate::support::{Project, Server, check_prerequisite, find_free_port, get_repository_root};

fn compare_with_node(name: &str, packages: &[&str]) {
    let node = get_repository_root().join(".tools/bin/node");
    let server = Server::start(answer_request);
    let closed_url = format!("http://127.0.0.1:{}", find_free_port());
    let rules = format!("{{ surface = \"api\" }}, {{ url = \"{closed_url}\" }}]");
    let project = Project::new(&server.format_registry().replace("{ surface = \"api\" }]", &rules));
    if !check_prerequisite("Node.js", node.exists()) || !install_packages(&project, packages) {
        return;
    }
    copy_fixture(&project, "differential/harness.mjs");
    copy_fixture(&project, &format!("differential/{name}.mjs"));
    let imports = format!("import {{ evaluateCases }} from './harness.mjs'; import {{ cases }} from './{name}.mjs';");

    // Some libraries leave a connection open, which would keep Node.js running.
    let script =
        format!("{imports} process.stdout.write(await evaluateCases(cases, '{}'), () => process.exit());", server.url);
    let mut command = Command::new(node);
    command.args(["--input-type=module", "--eval", &script]).current_dir(project.resolve_path("scenarios"));
    command.env_clear().env("LANG", "en_US.UTF-8").env("TZ", "UTC").env("CLOSED_URL", &closed_url);
    let reference = command.output().unwrap();
    assert!(reference.status.success(), "{}", String::from_utf8_lossy(&reference.stderr));
    let expected = String::from_utf8(reference.stdout).unwrap();

    let body = "context.writeOut('results', await evaluateCases(cases, base)); assert.ok(true);";
    add_test_file(&project, "compared", &format!("import {{ context }} from 'tapgate'; {imports}"), body);
    project.append_to_registry(&format!("env.CLOSED_URL = \"{closed_url}\""));
    let output = project.run_suite(&[]).assert_exit_code(0);
    let mut files = walkdir::WalkDir::new(output.report_directory.join("cases")).into_iter().flatten();
    let actual = output.read_report_file(files.find(|entry| entry.file_name() == "results").unwrap().path());

    let pairs = expected.lines().zip(actual.lines()).filter(|(expected, actual)| expected != actual);
    let differences: Vec<_> =
        pairs.map(|(expected, actual)| format!("node:    {expected}\ntapgate: {actual}")).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
    assert_eq!(actual.lines().count(), expected.lines().count());
}

#[test]
fn promises_timers_and_events_match_node() {
    compare_with_node("scheduling", &[]);
}

#[test]
fn streams_match_node() {
    compare_with_node("streams", &[]);
}

#[test]
fn requests_responses_and_forms_match_node() {
    compare_with_node("messages", &[]);
}

#[test]
fn fetch_matches_node() {
    compare_with_node("fetch", &[]);
}

#[test]
fn locale_methods_match_node() {
    compare_with_node("locales", &[]);
}

#[test]
fn node_http_matches_node() {
    compare_with_node("node-http", &[]);
}

#[test]
fn axios_matches_node() {
    compare_with_node("axios", &["axios"]);
}

#[test]
fn other_packages_match_node() {
    compare_with_node("packages", &["graphql", "node-fetch", "superagent", "supertest"]);
}
