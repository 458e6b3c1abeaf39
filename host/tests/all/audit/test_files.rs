//! What the audit shows about test files and `env`.

use serde_json::{Value, json};

use super::parse_json;
use crate::support::Project;

const REGISTRY: &str = r#"
roots = ["tests"]
gate.off = "no application"
surfaces.api.url = "http://127.0.0.1:8080"
secrets.token = { env = "TOKEN", surfaces = ["api"] }
lanes.runtime = { http = [{ surface = "api" }], secrets = ["token"] }
"#;
const ROW: &str = r#"
[scenarios.api]
source = "tests/test_*.py"
lane = "runtime"
env = { MODE = "ci", BASE_URL = { surface = "api" }, API_KEY = { secret = "token" } }
"#;

fn create_project() -> Project {
    let project = Project::new(&format!("{REGISTRY}{ROW}"));
    project.write_file("pytest.ini", "[pytest]\n");
    project.write_file("tests/test_a.py", "def test_a():\n    assert True\n");
    project.write_file("tests/test_b.py", "def test_b():\n    assert True\n");
    project
}

/// Returns the changes from `base_registry` to the project's registry, by key.
fn compare_with(project: &Project, base_registry: &str) -> Value {
    project.write_file("base.toml", base_registry);
    let mut report = parse_json(project.run_tapgate(&["audit", "--format", "json", "--against", "base.toml"]));
    let changes = report["changes"].as_array_mut().unwrap().drain(..);
    changes.map(|change| (change["key"].as_str().unwrap().to_owned(), change)).collect()
}

#[test]
fn table_shows_file_access_and_variables() {
    let output = create_project().run_tapgate(&["audit"]).assert_exit_code(0);
    let text = output.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in [
        "api reads tests, pytest.ini writes a private /tmp in memory (128MiB, 100000 entries)",
        "scenarios.api.env.MODE \"ci\"",
        "scenarios.api.env.BASE_URL the URL of the surface api",
        "scenarios.api.env.API_KEY the placeholder of the secret token",
    ] {
        assert!(text.contains(expected), "no {expected:?} in:\n{}", output.stdout);
    }
}

#[test]
fn hash_covers_every_matched_file_and_a_scenario_has_no_file_access() {
    let project = create_project();
    project.write_file("tests/plain.py", "def run():\n    pass\n");
    project.append_to_registry("[scenarios.plain]\nsource = 'tests/plain.py'\nlane = 'runtime'");
    let read_rows = || parse_json(project.run_tapgate(&["audit", "--format", "json"]))["scenarios"].take();
    let rows = read_rows();
    assert_eq!(rows["api"]["file_access"]["read"], json!(["tests", "pytest.ini"]));
    assert_eq!(rows["plain"].get("file_access"), None);
    project.write_file("tests/test_b.py", "def test_b():\n    assert False\n");
    assert_ne!(read_rows()["api"]["hash"], rows["api"]["hash"]);
}

#[test]
fn diff_lists_the_access_of_a_new_row() {
    let changes = compare_with(&create_project(), REGISTRY);
    assert!(changes["scenarios.api"]["note"].as_str().unwrap().starts_with("reads tests, pytest.ini; writes"));
    assert_eq!(changes["scenarios.api.env.API_KEY"]["after"], "the placeholder of the secret token");
}

#[test]
fn diff_widens_only_for_a_configuration_file_outside_roots() {
    let base_registry = format!("{REGISTRY}{ROW}").replace("\"ci\"", "\"local\"");
    for (config, expected_effect) in [("tests/pytest.ini", "noted"), (".env", "widened"), ("tests/../.env", "widened")]
    {
        let project = create_project();
        project.append_to_registry(&format!("config = '{config}'\nserial = true"));
        let changes = compare_with(&project, &base_registry);
        assert_eq!(changes["scenarios.api.config"]["effect"], expected_effect, "{changes}");
        assert_eq!(changes["scenarios.api.serial"]["effect"], "noted");
        assert_eq!(changes["scenarios.api.env.MODE"]["effect"], "noted");
    }
}
