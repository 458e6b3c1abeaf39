//! Configuration files, options and the files that pytest does not collect.

use std::os::unix::fs::symlink;

use super::{create_project, create_project_with_environment, create_single_file_project, format_case_name};

const SELECTED_AND_DESELECTED: &str = "def test_kept(): assert True\ndef test_dropped(): assert False\n";

#[test]
fn each_configuration_file_applies_from_outside_roots() {
    for (name, contents) in [
        ("pytest.ini", "\u{feff}[pytest]\r\naddopts = -k kept\r\n"),
        ("pytest.toml", "[pytest]\naddopts = ['-k', 'kept']\n"),
        ("pyproject.toml", "\u{feff}[tool.pytest.ini_options]\r\naddopts = '-k kept'\r\n"),
        ("tox.ini", "[pytest]\naddopts = -k kept\n"),
        ("setup.cfg", "[tool:pytest]\naddopts = -k kept\n"),
    ] {
        let project = create_project(&["tests"]);
        project.write_file("tests/test_a.py", SELECTED_AND_DESELECTED).write_file("tests/tox.ini", "[tox]\n");
        project.write_file(name, contents).run_suite(&[]).assert_exit_code(0).assert_output_excludes("test_dropped");
    }
}

#[test]
fn config_of_the_row_takes_precedence() {
    let project = create_single_file_project(SELECTED_AND_DESELECTED);
    project.write_file("pytest.ini", "[pytest]\naddopts = -k dropped\n");
    project.append_to_registry("config = 'other.ini'").run_suite(&[]).assert_exit_code(2);
    project.write_file("other.ini", "[pytest]\naddopts = -k kept\n").run_suite(&[]).assert_exit_code(0);
}

#[test]
fn configuration_file_cannot_be_a_link_to_a_hidden_file() {
    let project = create_project(&["tests"]);
    project.write_file("tests/test_a.py", SELECTED_AND_DESELECTED).write_file("private.ini", "[pytest]\n");
    symlink("../private.ini", project.resolve_path("tests/pytest.ini")).unwrap();
    project.run_suite(&[]).assert_exit_code(2).assert_output_contains("tests/pytest.ini leads out of `roots`");
}

#[test]
fn conftest_outside_roots_is_an_error_until_it_is_a_root() {
    for (roots, exit_code, expected) in
        [(&["tests"][..], 2, "add \"conftest.py\" to `roots`"), (&["tests", "conftest.py"], 1, "from conftest")]
    {
        let project = create_project(roots);
        project.write_file("tests/test_a.py", "def test_a(): assert True\n");
        project.write_file("conftest.py", "def pytest_runtest_setup(): raise ValueError('from conftest')\n");
        project.run_suite(&[]).assert_exit_code(exit_code).assert_output_contains(expected);
    }
}

#[test]
fn file_that_pytest_does_not_collect_is_one_skipped_case() {
    let project = create_single_file_project("def test_kept(): assert True\n");
    project.write_file("pytest.ini", "[pytest]\naddopts = -k kept\n");
    project.write_file("tests/conftest.py", "collect_ignore = ['test_ignored.py']\n");
    project.write_file("tests/test_ignored.py", "def test_kept(): print 'Python 2'\n");
    project.write_file("tests/test_deselected.py", "def test_dropped(): assert False\n");
    project.write_file("tests/test_skipped.py", "import pytest\npytest.skip('later', allow_module_level=True)\n");
    project.write_file("tests/optional/conftest.py", "import pytest\npytest.importorskip('nowhere')\n");
    project.write_file("tests/optional/test_optional.py", "def test_kept(): assert False\n");
    for key in ["", "serial = true"] {
        let output = project.append_to_registry(key).run_suite(&[]).assert_exit_code(0);
        output
            .assert_case_passed(&format_case_name("test_kept"))
            .assert_output_contains("test_ignored.py > (module) # SKIP pytest's configuration ignores")
            .assert_output_contains("test_deselected.py > (module) # SKIP pytest's options deselect")
            .assert_output_contains("test_skipped.py > (module) # SKIP later")
            .assert_output_contains("test_optional.py > (module) # SKIP could not import 'nowhere'");
    }
}

#[test]
fn session_fixture_is_shared_only_by_a_serial_row() {
    let project = create_single_file_project("def test_a(names):\n    names.append('a')\n    assert names\n");
    project.write_file("tests/test_b.py", "def test_b(names): assert names == ['a']\n");
    project
        .write_file("tests/conftest.py", "import pytest\n@pytest.fixture(scope='session')\ndef names(): return []\n");
    project.run_suite(&[]).assert_exit_code(1);
    project.append_to_registry("serial = true").run_suite(&[]).assert_exit_code(0);
}

#[test]
fn teardown_fails_the_last_selected_test() {
    let source = "import pytest\n@pytest.fixture(scope='module', autouse=True)\ndef resource():\n    yield\n    \
                  raise ValueError('leak')\ndef test_first(): assert True\ndef test_second(): assert True\n";
    let output = create_single_file_project(source).run_suite(&["--grep", "test_first"]).assert_exit_code(1);
    output.assert_case_failed(&format_case_name("test_first"), "error at teardown: ValueError: leak");
}

#[test]
fn unsupported_option_fails_by_name() {
    let Some(project) = create_project_with_environment() else { return };
    project.write_file("tests/test_a.py", "def test_a(): assert True\n");
    for option in ["--pdb", "--collect-only", "--no-such-option", "--cov"] {
        project.write_file("pytest.ini", format!("[pytest]\naddopts = {option} -n auto\n"));
        project.run_suite(&[]).assert_exit_code(2).assert_output_contains(option);
    }
    project.append_to_registry("env = { PYTEST_ADDOPTS = '--no-cov' }").run_suite(&[]).assert_exit_code(0);
}

#[test]
fn host_enforces_the_timeout_of_pytest_timeout() {
    let Some(project) = create_project_with_environment() else { return };
    let source = "import pytest\n@pytest.mark.timeout(0.2)\ndef test_spin():\n    while True: pass\n\
                  def test_next(): assert True\n";
    let output = project.write_file("tests/test_a.py", source).run_suite(&[]).assert_exit_code(1);
    output.assert_case_failed(&format_case_name("test_spin"), "200").assert_case_passed(&format_case_name("test_next"));
}

#[test]
fn log_file_and_junit_report_are_stored_with_the_run() {
    let project =
        create_single_file_project("import logging\ndef test_a():\n    logging.error('logged')\n    assert 1\n");
    project.write_file("pytest.ini", "[pytest]\nlog_file = logs/pytest.log\naddopts = --junitxml=junit-a.xml\n");
    project.run_suite(&[]).assert_exit_code(0);
    let read_stored_file = |name: &str| {
        let mut entries = walkdir::WalkDir::new(project.resolve_path("..")).into_iter().flatten();
        std::fs::read_to_string(entries.find(|entry| entry.path().ends_with(name)).unwrap().path()).unwrap()
    };
    assert!(read_stored_file("out/pytest.log").contains("logged"));
    assert!(read_stored_file("out/junit-a.xml").contains("name=\"test_a\""));
}
