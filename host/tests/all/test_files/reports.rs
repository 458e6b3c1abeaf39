//! A test in each report.

use serde_json::Value;

use super::*;
use crate::report::support::assert_reports_agree;

fn list_planned_cases(output: &CommandOutput) -> Vec<Value> {
    output.read_events("planned")[0]["cases"].as_array().unwrap().clone()
}

#[test]
fn any_title_gets_one_test_point_and_its_own_directory() {
    let (project, _server) = create_project();
    let long_title = "é".repeat(50_000);
    let titles = [
        "same",
        "same",
        "SAME",
        "",
        "..",
        "../../escape",
        "/etc/passwd",
        "a # SKIP b",
        "a\nok 99 - forged\n",
        "::error ::x \u{1b}[m\0 ]]> </script>",
        "日本語",
        &long_title,
    ];
    project.add_test_file("t", "runtime", &(format_passing_tests(&titles) + &format!("test('x # TODO', {FAIL});")));
    let output = project.run_suite(&[]).assert_exit_code(1).assert_output_contains("12 passed, 1 failed");
    assert_eq!(list_results(&output).len(), 13);
    assert_reports_agree(&output.report_directory, 1);
    let cases = list_planned_cases(&output);
    let directories: HashSet<String> =
        cases.iter().map(|case| case["directory"].as_str().unwrap().to_lowercase()).collect();
    assert_eq!(directories.len(), 13);
    assert_eq!(std::fs::read_dir(output.report_directory.join("cases/t")).unwrap().count(), 13);
    assert_eq!(cases[8]["titles"][0], titles[8]);

    let stored = project.run_tapgate(&["report", "../report", "--report-dir", "../again"]).assert_exit_code(1);
    assert_eq!(list_results(&stored), list_results(&output));
}

#[test]
fn output_and_files_belong_to_the_test_that_wrote_them() {
    let (project, _server) = create_project();
    let source = "import pytest
from tapgate import context

@pytest.mark.parametrize('title', ['first', 'second'])
def test_output(title, capsys):
    with capsys.disabled():
        print(f'printed by {title}', end='', flush=True)
    context.write_out(f'{title}.txt', title)
    assert title
";
    add_glob_row(&project, "t", "scenarios/test_output.py");
    let output = project.write_file("scenarios/test_output.py", source).run_suite(&[]).assert_exit_code(0);
    let attachments = output.read_events("attachment");
    for (id, title) in ["first", "second"].into_iter().enumerate() {
        let paths = attachments.iter().filter(|event| event["case"] == id).map(|event| event["path"].as_str().unwrap());
        let contents: Vec<String> = paths.map(|path| output.read_report_file(path)).collect();
        assert_eq!(contents, [format!("printed by {title}"), title.into()]);
    }
}

#[test]
fn each_format_names_the_test_and_its_position() {
    let (project, _server) = create_project();
    add_glob_row(&project, "api", "scenarios/*.test.js");
    let body = format!(
        "describe('orders', () => {{\ntest('total', {FAIL});\ntest('empty', () => {{}});
        test('list', () => {{ expect(1).toBe(1); expect(2).toBe(2); }});\n}});"
    );
    project.write_test_file("scenarios/a.test.js", &body);
    let workspace = project.get_suite_directory().canonicalize().unwrap();
    let environment = [("GITHUB_ACTIONS", "true"), ("GITHUB_WORKSPACE", workspace.to_str().unwrap())];
    let output = project
        .run_suite_with_env(&["--format", "terminal"], &environment)
        .assert_exit_code(1)
        .assert_output_contains("api > scenarios/a.test.js > orders > total")
        .assert_output_contains("test('total', () => expect(1).toBe(2));")
        .assert_output_contains("2 checks")
        .assert_output_contains("::error file=scenarios/a.test.js,line=3,")
        .assert_output_contains("::error file=scenarios/a.test.js,line=4,");
    let junit = output.read_report_file("junit.xml");
    assert!(junit.contains(r#"name="orders &gt; total" classname="api &gt; scenarios/a.test.js""#), "{junit}");
    let case = &list_planned_cases(&output)[2];
    assert_eq!((&case["source"], &case["at"]["line"]), (&"scenarios/a.test.js".into(), &5.into()));
    let details = output.read_report_file(format!("cases/{}/scenario.tap", case["directory"].as_str().unwrap()));
    assert!(details.contains("ok 1 - 2 assertions passed"), "{details}");
    assert_eq!(output.read_events("run-started")[0]["format"], 1);
}

#[test]
fn ten_thousand_tests_run_and_are_reported() {
    let (project, _server) = create_project();
    let body = "for (let index = 0; index < 10_000; index++) test('same', () => expect(index).not.toBe(9_999));";
    let output = project.add_test_file("t", "runtime", body).run_suite(&[]).assert_exit_code(1);
    assert_eq!(list_results(&output).last().unwrap(), "not ok t > same");
    output.assert_output_contains("9999 passed, 1 failed");
}
