//! The host's side of test files: globs, listing, a case for each test, and selection.

mod gate;
mod globs;
mod instances;
mod listing;
mod protocol;
mod reported_cases;
mod reports;
mod retries;
mod selection;
mod verdicts;
mod watch;

use std::collections::HashSet;
use std::sync::Mutex;

use crate::report::support::list_test_points;
use crate::support::{CommandOutput, MockResponse, Project, Server};

/// A test body that passes.
const PASS: &str = "() => expect(1).toBe(1)";
/// A test body that fails.
const FAIL: &str = "() => expect(1).toBe(2)";
/// Defines `get(path)`, which sends a request to the server of `create_project`.
const DEFINE_GET: &str = "const get = (path) => http.surface('api').get(path);";

/// Returns a suite whose last table is the lane `runtime`. The server answers a path that starts with
/// `/error` with 500, and the first request to one that starts with `/flaky` with 404.
fn create_project() -> (Project, Server) {
    let seen_targets = Mutex::new(HashSet::new());
    let server = Server::start(move |request| {
        let is_first = seen_targets.lock().unwrap().insert(request.target.clone());
        match request.target.as_str() {
            target if target.starts_with("/error") => MockResponse::new(500, "failed"),
            target if target.starts_with("/flaky") && is_first => MockResponse::new(404, ""),
            _ => MockResponse::new(200, "fine"),
        }
    });
    (Project::new(&server.format_registry()), server)
}

/// Returns the source of one passing test for each title.
fn format_passing_tests(titles: &[&str]) -> String {
    titles.iter().map(|title| format!("test({}, {PASS});\n", serde_json::json!(title))).collect()
}

fn add_glob_row(project: &Project, id: &str, glob: &str) {
    project.append_to_registry(&format!("[scenarios.{id}]\nsource = '{glob}'\nlane = 'runtime'"));
}

/// Returns the TAP points without their numbers, and without the gate's.
fn list_results(output: &CommandOutput) -> Vec<String> {
    let remove_number = |point: &str| {
        let (result, description) = point.split_once(" - ").unwrap();
        format!("{} {description}", result.rsplit_once(' ').unwrap().0)
    };
    let points = list_test_points(&output.stdout).into_iter();
    points.filter(|point| !point.contains("fatal gate")).map(remove_number).collect()
}

#[track_caller]
fn assert_results(output: &CommandOutput, expected: &[&str]) {
    assert_eq!(list_results(output), expected, "{}", output.get_combined_output());
}

#[track_caller]
fn list_case_names(project: &Project, args: &[&str]) -> Vec<String> {
    let output = project.run_tapgate(&[&["list", "--format", "json"], args].concat()).assert_exit_code(0);
    let cases: Vec<serde_json::Value> = serde_json::from_str(&output.stdout).unwrap();
    cases.iter().map(|case| case["name"].as_str().unwrap().to_owned()).collect()
}

/// Returns the targets of the requests that the server has received, in order.
fn list_targets(server: &Server) -> Vec<String> {
    server.list_received_requests().into_iter().map(|request| request.target).collect()
}

fn run_shard(project: &Project, index: usize, args: &[&str]) -> CommandOutput {
    let shard = format!("{index}/2");
    project.run_tapgate(&[&["run", "--shard", &shard, "--report-dir", &format!("../shard-{index}")], args].concat())
}

fn merge_shards(project: &Project) -> CommandOutput {
    project.run_tapgate(&["report", "../shard-1", "../shard-2", "--report-dir", "../report"])
}
