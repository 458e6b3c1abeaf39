//! What a failure reports, and the tests that pytest passes but tapgate must not.

use super::{create_single_file_project, format_case_name};
use crate::support::{MockResponse, Project, Server};

const PRELUDE: &str = "import os, pytest, unittest\nfrom tapgate import *\nasync def later(): pass\n\
                       def assert_all(items):\n    for item in items: assert item\n";

/// The name of a test, its body, the expected column and fragments of the expected report.
const FAILING_TESTS: &[(&str, &str, &str, &[&str])] = &[
    ("comparison", "assert {'a': 1} == {'a': 20}", ":5", &["Differing items", "expected: \"{'a': 20}\""]),
    ("unittest", "unittest.TestCase().assertEqual(1, 20)", ":5", &["1 != 20", "expected: \"20\""]),
    ("exception", "x = {}['sku']", ":9", &["KeyError: 'sku'"]),
    ("output", "print('printed' + ' text'); assert 0", ":33", &["Captured stdout call", "printed text"]),
    ("forgotten_await", "later(); assert True", "", &["never awaited"]),
    ("soft_check", "check.equal(1, 2, 'sums'); assert True", ":5", &["sums"]),
    ("hard_check", "must.equal(1, 2, 'sums')", ":5", &["sums"]),
    ("denial", "with pytest.raises(Error): app.call('org')", ":32", &["denied"]),
    ("poll", "check.eventually(lambda: assert_all([0]), timeout=0.05)", "-", &["assert 0"]),
    ("no_assertion", "pass", "-", &["assertion"]),
    ("empty_helper", "assert_all([])", "-", &["assertion"]),
    ("process", "import subprocess; subprocess.run(['true'])", ":24", &["does not offer processes"]),
    ("native_library", "import ctypes", ":5", &["does not offer this part of the standard library"]),
    ("read_only", "open('tests/new.txt', 'w')", ":5", &["tests/new.txt", "write to `tmp_path`"]),
];

#[test]
fn failures_have_an_explanation_and_a_position() {
    let tests = FAILING_TESTS.iter().map(|(name, body, ..)| format!("def test_{name}():\n    {body}\n"));
    let project = create_single_file_project(&format!("{PRELUDE}{}", tests.collect::<String>()));
    let output = project.run_suite(&[]).assert_exit_code(1);
    for (index, (name, _, column, fragments)) in FAILING_TESTS.iter().enumerate() {
        let point = output.get_tap_point(&format_case_name(&format!("test_{name}")));
        let position = format!("tests/test_a.py:{}{column}", PRELUDE.lines().count() + 2 * index + 2);
        assert!(point.starts_with("not ok") && (*column == "-" || point.contains(&position)), "{position}\n{point}");
        assert!(fragments.iter().all(|fragment| point.contains(fragment)), "{fragments:?}\n{point}");
    }
}

#[test]
fn sdk_works_in_a_test_file() {
    let tests = "def test_skip(): context.skip('not today')\n\
                 def test_check(): check.equal(1, 1)\n\
                 def test_poll():\n    values = [1, 0]\n    must.eventually(lambda: assert_all([values.pop()]))\n";
    create_single_file_project(&format!("{PRELUDE}{tests}"))
        .run_suite(&[])
        .assert_exit_code(0)
        .assert_output_contains("test_skip # SKIP not today")
        .assert_case_passed(&format_case_name("test_check"))
        .assert_case_passed(&format_case_name("test_poll"));
}

#[test]
fn call_of_an_assertion_library_counts_but_its_own_assert_statement_does_not() {
    let source = "import matchers\ndef test_matcher(): matchers.assert_that(1).bit_length()\n\
                  def test_other(): matchers.convert(1)\n";
    let library = "def assert_that(value): return value\ndef convert(value): assert value\n";
    create_single_file_project(source)
        .write_file("site-packages/matchers.py", library)
        .run_suite(&[])
        .assert_case_passed(&format_case_name("test_matcher"))
        .assert_case_failed(&format_case_name("test_other"), "no assertion");
}

#[test]
fn coroutine_that_is_kept_and_never_awaited_fails() {
    let project = create_single_file_project(&format!("{PRELUDE}def test_a():\n    os.kept = later()\n    assert 1\n"));
    project.run_suite(&[]).assert_exit_code(1).assert_case_failed(&format_case_name("test_a"), "never awaited");
}

#[test]
fn early_end_of_the_session_is_never_green() {
    for (statement, options, expected_failure, expected_reason) in [
        ("pytest.exit('enough', returncode=0)", "", "enough", "not run: Exit: enough"),
        ("raise KeyboardInterrupt", "", "KeyboardInterrupt", "not run: KeyboardInterrupt"),
        ("assert 1 == 2", "-x", "assert 1 == 2", "not run: stopping after 1 failures"),
    ] {
        let source = format!("import pytest\ndef test_a():\n    {statement}\ndef test_b(): assert True\n");
        create_single_file_project(&source)
            .write_file("pytest.ini", format!("[pytest]\naddopts = {options}\n"))
            .run_suite(&[])
            .assert_exit_code(1)
            .assert_case_failed(&format_case_name("test_a"), expected_failure)
            .assert_output_contains(&format!("test_b # SKIP {expected_reason}"));
    }
}

#[test]
fn hook_that_fails_or_bypasses_the_session_is_never_green() {
    for (conftest, expected) in [
        ("def pytest_sessionfinish(session): session.exitstatus = 1", "exit status 1"),
        ("def pytest_sessionfinish(session): raise ValueError('late')", "late"),
        ("def pytest_runtestloop(session): return True", "pytest stopped"),
        ("def pytest_runtest_protocol(item): return True", "did not call the test"),
    ] {
        create_single_file_project("def test_a(): assert True\n")
            .write_file("tests/conftest.py", conftest)
            .run_suite(&[])
            .assert_exit_code(1)
            .assert_case_failed(&format_case_name("test_a"), expected);
    }
}

#[test]
fn collection_error_stops_the_run_with_its_position() {
    for (path, source, expected) in [
        ("tests/test_a.py", "def test_a():\n    x = (1,\n", "SyntaxError"),
        ("tests/test_a.py", "def test_a(): pass\nimport nowhere\n", "No module named 'nowhere'"),
        ("tests/conftest.py", "x = 1\nraise ValueError('broken')\n", "ValueError: broken"),
    ] {
        create_single_file_project("def test_a(): assert True\n")
            .write_file(path, source)
            .run_suite(&[])
            .assert_exit_code(2)
            .assert_output_contains(&format!("{path}:2"))
            .assert_output_contains(expected);
    }
}

#[test]
fn masked_value_is_not_abbreviated_into_visible_fragments() {
    let token = format!("{}0123456789", "zqxjkvwy".repeat(40));
    let body = serde_json::json!({ "access_token": token });
    let server = Server::start(move |_| MockResponse::json(200, body.clone()));
    let project = Project::new(&format!(
        "{}[scenarios.t]\nsource = 'scenarios/test_a.py'\nlane = 'runtime'\n",
        server.format_registry()
    ));
    let source = "import unittest\nfrom tapgate import http\n\
                  def get_token(): return http.surface('api').get('/').json()['access_token']\n\
                  def test_text(): assert get_token() == 'other'\n\
                  def test_dictionary(): assert {'a': get_token()} == {'a': 'other'}\n\
                  def test_unittest(): unittest.TestCase().assertEqual([get_token()], ['other'])\n";
    let output = project.write_file("scenarios/test_a.py", source).run_suite(&[]).assert_exit_code(1);
    output.assert_output_contains("[masked]").assert_output_excludes("zqxjkvwy");
}
