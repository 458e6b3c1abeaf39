use super::create_pytest_project;
use crate::support::Project;

const SECRET_HEADER: &str = "roots = ['tests']\nsecrets.token.env = 'TAPGATE_TEST_TOKEN'\nlanes.l.secrets = ['token']";
const SECRET_TEST: &str = "import os\nTOKEN = os.environ['TOKEN']\ndef test_token():\n    assert TOKEN\n";

fn create_secret_project(header: &str) -> Project {
    let project = create_pytest_project(header, SECRET_TEST);
    project.append_to_registry("env.TOKEN = { secret = 'token' }");
    project
}

#[test]
fn scenario_has_exactly_the_variables_of_its_row() {
    let registry = "gate.off = 'no application'
surfaces.api.url = 'http://127.0.0.1:9/v1/'
secrets.token.env = 'TAPGATE_TEST_TOKEN'
lanes.l.secrets = ['token']";
    let variables = "env = { MODE = 'größe = 1', EMPTY = '', URL = { surface = 'api' }, TOKEN = { secret = 'token' } }";
    let expected =
        r#"{ "MODE": "größe = 1", "EMPTY": "", "URL": "http://127.0.0.1:9/v1", "TOKEN": context.secret("token") }"#;
    let project = Project::new(registry);
    project.add_scenario("script", "l", &format!("check.equal({{ ...process.env }}, {expected});"));
    project.append_to_registry(variables);
    project.write_file(
        "scenarios/python.py",
        format!(
            "import os\nfrom tapgate import check, context\ndef run():\n    check.equal(dict(os.environ), {expected})\n"
        ),
    );
    project.append_to_registry(&format!("[scenarios.python]\nsource = 'scenarios/python.py'\nlane = 'l'\n{variables}"));
    let output = project.run_suite_with_env(&[], &[("TAPGATE_TEST_TOKEN", "value-of-the-token")]);
    output.assert_exit_code(0).assert_case_passed("script").assert_case_passed("python");
}

#[test]
fn unset_secret_leaves_tests_listed_and_unverified() {
    let project = create_secret_project(SECRET_HEADER);
    project.run_tapgate(&["list"]).assert_exit_code(0).assert_output_contains("test_token");
    project.run_suite(&[]).assert_exit_code(3).assert_output_contains("TAPGATE_TEST_TOKEN is not set");
}

#[test]
fn unset_secret_skips_tests_under_skip_if_missing() {
    let output = create_secret_project(&format!("{SECRET_HEADER}\nlanes.l.skip_if_missing = true")).run_suite(&[]);
    assert!(output.get_tap_point("files > test_token").contains("# SKIP the secret `token` is missing"));
}

#[test]
fn secret_counts_as_a_used_grant() {
    let project = create_secret_project(SECRET_HEADER);
    project.run_suite_with_env(&[], &[("TAPGATE_TEST_TOKEN", "value-of-the-token")]).assert_exit_code(0);
    project.run_tapgate(&["audit", "--run", "../report"]).assert_exit_code(0).assert_output_contains("0 unused grants");
}
