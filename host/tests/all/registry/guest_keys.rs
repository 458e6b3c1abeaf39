//! The row keys `env`, `config`, `parallel` and `serial`.

use serde_json::{Value, json};

use super::{PASSING_SCENARIO, REGISTRY};
use crate::support::Project;

const TABLES: &str = "\n[secrets.token]\nenv = 'TOKEN'\n[variants.v]\nimage = 'busybox'\n";

#[test]
fn invalid_value_is_reported_at_its_key() {
    for (keys, code, expected) in [
        ("env = { PORT = 80 }", "invalid-type", "env.PORT: invalid type: integer `80`, expected a string in quotes"),
        ("env = { A = ['x'] }", "invalid-type", "env.A: invalid type: list, expected a string in quotes"),
        ("env = ['A=x']", "invalid-type", "env: invalid type: array, expected a table"),
        ("env.A = { secrte = 'token' }", "unknown-key", "did you mean `secret`?"),
        ("env.A = { secret = 1 }", "invalid-type", "env.A.secret: invalid type: integer `1`, expected a string"),
        ("env.A = {}", "invalid-value", "exactly one of the keys `surface` and `secret`"),
        ("env.A = { secret = 'token', surface = 'api' }", "invalid-value", "exactly one of the keys"),
        ("env.A = { surface = 'api' }", "unknown-name", "there is no surface `api`"),
        ("env.A = { secret = 'tokn' }", "unknown-name", "did you mean `token`?"),
        ("env.A = { secret = 'token' }", "exceeds-lane", "add \"token\" to `secrets` under [lanes.l]"),
        ("env.'A=B' = 'x'", "invalid-name", "\"A=B\" is not a valid variable name"),
        ("env.'' = 'x'", "invalid-name", "\"\" is not a valid variable name"),
        ("env.1A = 'x'", "invalid-name", "\"1A\" is not a valid variable name"),
        ("env.A = \"\\u0000\"", "invalid-value", "contains a NUL character"),
        ("env.A = '${HOME}'", "invalid-binding", "do not bind"),
        ("env.TZ = 'Europe/Paris'", "invalid-value", "local time zone is always UTC"),
        ("config = ''", "invalid-value", "is not the path of a file"),
        ("config = '*.ini'", "invalid-value", "is not the path of a file"),
        ("serial = true\nparallel = true", "conflicting-keys", "both `parallel` and `serial` are set"),
    ] {
        Project::new(&format!("{REGISTRY}{keys}{TABLES}"))
            .run_tapgate(&["check"])
            .assert_exit_code(2)
            .assert_output_contains(&format!("error[registry-{code}]"))
            .assert_output_contains("registry.toml:5:")
            .assert_output_contains(expected);
    }
}

#[test]
fn command_row_rejects_each_key() {
    let row =
        "[scenarios.c]\ncommand = ['true']\nlane = 'l'\nenv.A = 'x'\nconfig = 'a.ini'\nparallel = true\nserial = true";
    let mut output = Project::new(&format!("[lanes.l]\ndocker = {{}}\n{row}{TABLES}")).run_tapgate(&["check"]);
    for key in ["env", "config", "parallel", "serial"] {
        output = output.assert_output_contains(&format!("`{key}` applies only to a row with `source`"));
    }
    output.assert_exit_code(2);
}

#[test]
fn effective_configuration_has_only_the_keys_that_are_set() {
    let project = Project::new(REGISTRY);
    project.write_file("scenarios/s.ts", PASSING_SCENARIO);
    let read_row = || {
        let text = project.run_suite(&[]).assert_exit_code(0).read_report_file("effective.json");
        serde_json::from_str::<Value>(&text).unwrap()["scenarios"]["s"].take()
    };
    let row = read_row();
    assert_eq!(row["lane"], "l");
    assert!(["env", "config", "parallel", "serial"].iter().all(|key| row.get(key).is_none()), "{row}");
    project.append_to_registry("env.MODE = 'ci'");
    assert_eq!(read_row()["env"], json!({ "MODE": "ci" }));
}

#[test]
fn schema_accepts_only_the_three_forms_of_a_value() {
    let schema = Project::empty().run_tapgate(&["generate", "schema"]).assert_exit_code(0).stdout;
    let validator = jsonschema::validator_for(&serde_json::from_str(&schema).unwrap()).unwrap();
    let is_valid = |value: Value| validator.is_valid(&json!({ "scenarios": { "s": { "env": { "A": value } } } }));
    assert!([json!("x"), json!({ "surface": "x" }), json!({ "secret": "x" })].into_iter().all(is_valid));
    assert!(![json!(1), json!({}), json!({ "surface": "x", "secret": "x" })].into_iter().any(is_valid));
}
