//! Runs one language's scenario, once for each part, and normalizes its TAP for comparison.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use serde_json::json;

use crate::support::{
    MockResponse, Project, ReceivedRequest, Server, check_prerequisite, find_program, get_repository_root,
};

/// One function of the scenario, which runs as a case of its own.
pub struct Part {
    pub name: &'static str,
    pub lane: &'static str,
    pub passed_count: usize,
    pub failed_count: usize,
    pub is_in_c: bool,
}

impl Part {
    const fn new(name: &'static str, passed_count: usize, failed_count: usize) -> Self {
        Self { name, lane: "runtime", passed_count, failed_count, is_in_c: true }
    }

    const fn with_lane(self, lane: &'static str) -> Self {
        Self { lane, ..self }
    }

    const fn exclude_c(self) -> Self {
        Self { is_in_c: false, ..self }
    }
}

/// The parts that C lacks come last, so that a part has the same TAP number in every language.
const PARTS: &[Part] = &[
    Part::new("checks", 22, 22),
    Part::new("numbers", 3, 2),
    Part::new("infinite", 0, 2),
    Part::new("must", 1, 1),
    Part::new("steps", 1, 2),
    Part::new("eventually", 3, 2),
    Part::new("unverified", 1, 1),
    Part::new("http", 19, 0),
    Part::new("context", 13, 0),
    Part::new("app", 3, 0),
    Part::new("denial", 1, 1),
    Part::new("uncaught", 1, 1),
    Part::new("skip", 1, 0),
    Part::new("silent", 0, 1),
    Part::new("containers", 10, 2).with_lane("docker"),
    Part::new("browser", 10, 1).with_lane("browser"),
    Part::new("judge", 2, 1).with_lane("judge"),
    Part::new("batch", 3, 0).exclude_c(),
    Part::new("inbox", 3, 0).exclude_c(),
    Part::new("sign", 5, 0).exclude_c(),
    // An attempt in C is a block, which has no result.
    Part::new("results", 5, 4).exclude_c(),
];

/// For a failure that has no `fails: ` in its name, the texts of which its name and its line share one.
const UNNAMED_FAILURE_MARKERS: &[&str] =
    &["404", "ungranted", "uncaught.txt", "the condition holds", "returned 0", "returned []", "made no check"];

/// The parts whose prerequisites this machine has.
pub static AVAILABLE_PARTS: LazyLock<Vec<&Part>> = LazyLock::new(|| {
    let is_available = |part: &&Part| match part.lane {
        "docker" => check_prerequisite("a Docker engine, or busybox for the test image", build_test_image()),
        "browser" => {
            let programs = ["chromium", "chromium-browser", "google-chrome"];
            check_prerequisite("Chromium", programs.into_iter().find_map(find_program).is_some())
        }
        _ => true,
    };
    PARTS.iter().filter(is_available).collect()
});

/// Returns false if there is no engine, or no program to build the image from.
fn build_test_image() -> bool {
    if !Command::new("docker").arg("info").output().is_ok_and(|output| output.status.success()) {
        return false;
    }
    let output = Command::new(get_repository_root().join("docker/test/build.sh")).arg("busybox").output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 3)), "{}", String::from_utf8_lossy(&output.stderr));
    output.status.success()
}

pub fn get_scenario_directory() -> PathBuf {
    get_repository_root().join("host/tests/all/conformance/scenarios")
}

fn handle_application_request(request: &ReceivedRequest) -> MockResponse {
    match request.target.split('?').next().unwrap() {
        "/echo" => MockResponse::echo(request).with_header("x-kind", "echo"),
        "/big" => MockResponse::new(200, "[9007199254740993, 18446744073709551617, 0.1]"),
        "/login" => MockResponse::redirect(302, "/echo").with_header("set-cookie", "jar=full"),
        "/private" if request.get_header("authorization") == Some("Basic YW5uOm9wZW4gc2VzYW1l") => {
            MockResponse::new(200, "")
        }
        "/slow" => MockResponse::raw(|_| std::thread::sleep(Duration::from_secs(60))),
        "/form" => MockResponse::new(200, include_str!("scenarios/form.html"))
            .with_header("content-type", "text/html; charset=utf-8"),
        _ => MockResponse::new(404, ""),
    }
}

/// Passes only the subject `Nantes` on the scenarios' criterion, and so fails the host's control request.
fn handle_judge_request(request: &ReceivedRequest) -> MockResponse {
    let body = request.get_body_text();
    let verdict = if body.contains("Nantes") && body.contains("names a city") { "PASS" } else { "FAIL" };
    let vote = json!({ "reason": "mock reason", "verdict": verdict, "confidence": 0.9 }).to_string();
    let choice = json!({ "index": 0, "message": { "role": "assistant", "content": vote }, "finish_reason": "stop" });
    MockResponse::json(200, json!({ "id": "chatcmpl-1", "object": "chat.completion", "choices": [choice] }))
}

/// Returns, for each of `parts`, its point in `run.tap` followed by its `scenario.tap`. `source` is the
/// registry's value, and `source_file` the file that failures must point into.
pub fn collect_tap_reports(source: &str, source_file: &str, parts: &[&Part]) -> Vec<String> {
    let application = Server::start(handle_application_request);
    let judge = Server::start(handle_judge_request);
    let directory = get_scenario_directory();
    let project = Project::new(&format!(
        r#"roots = [{directory:?}]
        app.adapter = ["python3", {adapter:?}]
        secrets.token = {{ env = "TOKEN", surfaces = ["api"], in = ["header", "sign"] }}
        variants.green.params.size = {{ cups = 2 }}
        judge = {{ backend = "openai", model = "mock", endpoint = "{judge_url}" }}
        {registry}
        app = ["echo", "refuse", "notify"]
        secrets = ["token"]
        inbox = true
        [lanes.docker]
        timeout = "4m"
        docker = {{ images = ["tapgate-test/*"] }}
        [lanes.browser]
        timeout = "3m"
        browser = ["api"]
        [lanes.judge]
        judge = true"#,
        adapter = directory.join("adapter.py"),
        judge_url = judge.url,
        registry = application.format_registry(),
    ));
    let source = directory.join(source);
    let fixtures = directory.join("fixtures");
    for Part { name, lane, .. } in parts {
        project.append_to_registry(&format!(
            "[scenarios.{name}]\nsource = {source:?}\nfixtures = {fixtures:?}\nlane = '{lane}'\n\
             applies_to = ['green']\nparams.part = '{name}'"
        ));
    }
    let output = project.run_suite_with_env(&["--build", "*"], &[("TOKEN", "open sesame")]).assert_exit_code(1);
    let read_report = |Part { name, .. }: &&Part| {
        let point = output.get_tap_point(&format!("green/{name}"));
        let tap = format!("{point}\n{}", output.read_report_file(format!("cases/green/{name}/scenario.tap")));
        assert_failure_positions(&tap, source_file);
        normalize_tap(&tap)
    };
    parts.iter().map(read_report).collect()
}

/// Asserts that each failure points at the line of `source_file` that caused it.
fn assert_failure_positions(tap: &str, source_file: &str) {
    let source = std::fs::read_to_string(get_scenario_directory().join(source_file)).unwrap();
    let position = Regex::new(&format!(r"(?m)^  at: .*/scenarios/{}:(\d+)", regex::escape(source_file))).unwrap();
    let case_tap = tap.split_once("TAP version").unwrap().1;
    for point in case_tap.split("\nnot ok ").skip(1).filter(|_| !case_tap.contains("green/silent")) {
        let captures = position.captures(point).unwrap_or_else(|| panic!("no position in {source_file}:\n{point}"));
        let line = source.lines().nth(captures[1].parse::<usize>().unwrap() - 1).unwrap();
        let name = point.lines().next().unwrap();
        let marker = UNNAMED_FAILURE_MARKERS.iter().copied().find(|marker| name.contains(marker));
        let expected = name.split(": ").nth(1).filter(|_| name.contains("fails: ")).or(marker).expect(name);
        assert!(line.contains(expected), "{source_file}: `{name}` points at `{line}`");
    }
}

/// Replaces what differs between runs or languages, such as ports, durations and positions.
fn normalize_tap(tap: &str) -> String {
    // Each language has its own message for a number that JSON cannot represent. The verdicts must agree.
    if tap.contains("green/infinite") {
        let points = tap.lines().filter(|line| !line.starts_with(' '));
        return points.map(|line| format!("{}\n", line.split(" - ").next().unwrap())).collect();
    }
    let volatile_patterns = [
        // The two requests of the batch finish in either order.
        r"# GET \S+ -> (200 .*\n# GET \S+/absent -> 404|404 .*\n# GET \S+/echo -> 200) .*",
        r"(?m)\bat: .*$",
        r"127\.0\.0\.1:\d+",
        r"\b[\d.]+ ?(µs|ms|s)\b",
        r"at attempt \d+",
        r"details: .*",
        r"[0-9a-f]{32}(-[0-9a-f]{16})?",
    ];
    Regex::new(&volatile_patterns.join("|")).unwrap().replace_all(tap, "…").into()
}
