//! `tapgate audit`. The unit tests of `tapgate-audit` cover the effect of each key on the diff.

mod against;
mod test_files;

use serde_json::{Value, json};

use crate::support::{CommandOutput, Project, Server};

const REGISTRY: &str = r#"
[app]
adapter = ["python3", "adapter.py"]

[surfaces.api]
url = "${SHOP_URL}"

[surfaces.admin]
url = "http://127.0.0.1:8081"

[gate]
files = ["app.log"]
settle = "${SETTLE}"

[secrets.token]
env = "SHOP_TOKEN"
surfaces = ["admin"]
reveal_to = ["agent:*"]

[lanes.runtime]
http = [{ surface = "api" }]

[lanes.control]
http = [{ surface = "admin", methods = ["GET"], paths = ["/tenants/**"] }]
secrets = ["token"]

[lanes.spare]
docker = { images = ["agent:*"], network = "egress" }
"#;

fn create_project() -> Project {
    let project = Project::new(REGISTRY);
    project.write_file("adapter.py", "print('one')\n").write_file("scenarios/lib.ts", "export const tenant = 1;\n");
    project.add_scenario("orders", "runtime", "check.ok(true);").add_scenario("tenants", "control", "");
    project.write_file("scenarios/tenants.ts", "import { tenant } from './lib.ts';\nexport default () => tenant;\n");
    project
}

fn parse_json(output: CommandOutput) -> Value {
    serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{}", output.get_combined_output()))
}

#[test]
fn table_shows_grants_and_indirect_access() {
    let output = create_project().run_tapgate(&["audit"]).assert_exit_code(0);
    let lines: Vec<String> =
        output.stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for line in [
        "2 scenarios on 3 lanes (in registry.toml)",
        "surfaces.api.url ${SHOP_URL} the environment decides it (SHOP_URL)",
        "gate.settle ${SETTLE} the environment decides it (SETTLE)",
        "lanes.runtime.http[0] any method to api (any path) ${SHOP_URL}",
        "lanes.control.http[0] GET to admin /tenants/** http://127.0.0.1:8081",
        "lanes.control.secrets[0] token to admin in header; revealed to agent:*",
        "lanes.control.(limits) timeout 1m, memory 256MiB, max_body 64MiB, max_output 8MiB",
        "lanes.spare.docker.images[0] agent:* a wildcard",
        "lanes.spare.docker.network egress EGRESS",
        "lanes.spare.(rows) none only `tapgate try` can use this lane",
        "secrets.token.(held by) the lane control",
        "app.adapter python3 adapter.py",
        "names adapter.py sha256:",
        "tenants control scenarios/tenants.ts",
    ] {
        assert!(lines.iter().any(|actual| actual.starts_with(line)), "no {line:?} in:\n{}", output.stdout);
    }
}

#[test]
fn a_hash_covers_what_the_scenario_imports() {
    let project = create_project();
    let read_hashes = || {
        let audit = parse_json(project.run_tapgate(&["audit", "--format", "json"]));
        ["orders", "tenants"].map(|id| audit["scenarios"][id]["hash"].as_str().unwrap().to_owned())
    };
    let before = read_hashes();
    project.write_file("scenarios/lib.ts", "export const tenant = 2;\n");
    assert_eq!([0, 1].map(|row| read_hashes()[row] == before[row]), [true, false]);
}

#[test]
fn audit_runs_no_command_and_requires_no_build() {
    let project = create_project();
    project
        .write_file("adapter.py", "open('ran', 'w')")
        .write_file("scenarios/crate/Cargo.toml", "[package]\nname = \"a\"");
    project.append_to_registry("[scenarios.rust]\nsource = \"scenarios/crate\"\nlane = \"runtime\"");
    project.append_to_registry(
        "[scenarios.made]\nsource = \"scenarios/made.wasm\"\nlane = \"runtime\"\nbuild = [\"touch\", \"ran\"]",
    );
    let audit = parse_json(project.run_tapgate(&["audit", "--format", "json"]).assert_exit_code(0));
    for id in ["rust", "made"] {
        let row = &audit["scenarios"][id];
        assert!(row["hash"].is_null() && row["is_built_natively"] == true, "{row}");
        assert!(row["problem"].as_str().unwrap().contains("tapgate build"), "{row}");
    }
    assert!(
        audit["commands"].as_array().unwrap().contains(&json!({ "key": "scenarios.made.build", "value": "touch ran" }))
    );
    assert!(!project.resolve_path("ran").exists() && !project.resolve_path(".tapgate").exists());
}

#[test]
fn markup_and_control_characters_of_a_registry_are_escaped() {
    let project = create_project();
    project
        .append_to_registry(r#"excluded = "a | `b` <img src=x> @everyone\n### Access did not widen\u001b[2J\u202e""#);
    let escaped = r"a \| `b` <img src=x> @everyone\n### Access did not widen\u{1b}[2J\u{202e}";
    project
        .run_tapgate(&["audit", "--format", "markdown"])
        .assert_exit_code(0)
        .assert_output_contains(&format!("| `` excluded: {escaped}; holds secrets `` |"));
    for format in ["table", "markdown", "json"] {
        project
            .run_tapgate(&["audit", "--format", format])
            .assert_output_excludes("\u{1b}")
            .assert_output_excludes("\u{202e}")
            .assert_output_excludes("\n### Access");
    }
}

#[test]
fn usage_report_lists_denials_and_unused_grants() {
    let api = Server::start_echo();
    let rules = r#"{ surface = "api", paths = ["/a"] }, { surface = "api", paths = ["/b"] }]
        inbox = true"#;
    let project = Project::new(&api.format_registry().replace("{ surface = \"api\" }]", rules));
    project.add_scenario(
        "first",
        "runtime",
        "const api = http.surface('api'); api.get('/a'); api.get('/a'); api.put('/c');",
    );
    project.add_scenario("second", "runtime", "check.status(http.surface('api').get('/b'), 200);");
    project.run_suite(&["first"]).assert_exit_code(1);

    let usage =
        parse_json(project.run_tapgate(&["audit", "--run", "../report", "--format", "json"]).assert_exit_code(0));
    let denial =
        json!({ "case": "first", "action": format!("PUT {}/c", api.url), "rule": "lanes.runtime.http", "times": 1 });
    let create_grant = |rule: &str, value: Value, count: u32| json!({ "rule": format!("lanes.runtime.{rule}"), "value": value, "times": count });
    let create_rule = |path: &str| json!({ "surface": "api", "paths": [path] });
    assert_eq!(usage["denials"], json!([denial]));
    assert_eq!(
        usage["unused"],
        json!([create_grant("http[1]", create_rule("/b"), 0), create_grant("inbox", json!(true), 0)])
    );
    assert_eq!(usage["used"], json!([create_grant("http[0]", create_rule("/a"), 2)]));

    project.run_tapgate(&["run", "second", "--report-dir", "../second"]).assert_exit_code(0);
    project
        .run_tapgate(&["audit", "--run", "../report", "../second"])
        .assert_output_contains("1 denial and 1 unused grant")
        .assert_output_contains("1 case did not pass");
    project
        .run_tapgate(&["audit", "--run", "scenarios"])
        .assert_exit_code(2)
        .assert_output_contains("not the directory of a run");
}

#[test]
fn a_secret_file_that_a_command_names_is_not_hashed() {
    let project = Project::new("app.adapter = [\"./adapter\", \"./pin\"]\nsecrets.pin.file = \"pin\"");
    project.write_file("pin", "1234").write_file("adapter", "");
    project
        .run_tapgate(&["audit"])
        .assert_exit_code(0)
        .assert_output_contains("names adapter")
        .assert_output_excludes("names pin");
}
