//! `--retries` and `--last-failed`, for each test.

use super::*;

#[test]
fn only_the_failed_tests_are_retried() {
    let (project, server) = create_project();
    let body = format!(
        "{DEFINE_GET}
        for (const path of ['/steady', '/flaky-1', '/flaky-2']) test(path, () => expect(get(path).status).toBe(200));
        test('broken', () => expect(get('/broken').status).toBe(201));"
    );
    let output = project.add_test_file("t", "runtime", &body).run_suite(&["--retries", "2"]).assert_exit_code(1);
    assert_results(&output, &["ok t > /steady", "ok t > /flaky-1", "ok t > /flaky-2", "not ok t > broken"]);
    assert!(output.get_tap_point("t > /flaky-1").contains("outcome: flaky"));
    output.assert_case_failed("t > broken", "attempts: 3");
    let attempts =
        [&["/steady", "/flaky-1", "/flaky-2", "/broken"][..], &["/flaky-1", "/flaky-2", "/broken"], &["/broken"]];
    assert_eq!(list_targets(&server), attempts.concat());
}

#[test]
fn a_test_that_skips_on_its_retry_has_failed() {
    let (project, _server) = create_project();
    let body = format!(
        "{DEFINE_GET} test('other', {PASS});
        test('evasive', (t) => {{ if (get('/flaky').status === 200) t.skip(); else expect(1).toBe(2); }});"
    );
    let output = project.add_test_file("t", "runtime", &body).run_suite(&["--retries", "1"]).assert_exit_code(1);
    output.assert_case_failed("t > evasive", "skipped after a failed attempt");
}

#[test]
fn a_retry_does_not_clear_a_failure_that_an_earlier_test_caused() {
    let (project, _server) = create_project();
    let leaking_test = "const leaks = []; test('leaks', () => expect(leaks.push(1)).toBe(1));";
    let hook = "afterAll(() => expect(leaks).toEqual([]));";
    let body = format!(
        "describe('group', () => {{ {leaking_test} test('last', {PASS}); {hook} }});
        {DEFINE_GET} test('later', () => expect(get('/flaky').status).toBe(200));"
    );
    project.add_test_file("hook", "runtime", &body).add_test_file(
        "timer",
        "runtime",
        "let isReady = false;
        test('starts', () => {
          setInterval(() => { if (isReady) { isReady = false; throw new Error('from the interval'); } }, 10).unref();
          expect(1).toBe(1);
        });
        test('waits', async () => {
          isReady = true;
          await new Promise((resolve) => setTimeout(resolve, 100));
          expect(1).toBe(1);
        });",
    );
    let body = format!("test('sets', () => expect(process.exitCode = 1).toBe(1)); test('last', {PASS});");
    project.add_test_file("exit", "runtime", &body);
    add_glob_row(&project, "fixture", "scenarios/test_fixture.py");
    project.write_file(
        "scenarios/test_fixture.py",
        "import pytest\n\
         @pytest.fixture(scope='module')\n\
         def leaks():\n    leaks = []\n    yield leaks\n    assert leaks == []\n\
         def test_leaks(leaks):\n    leaks.append(1)\n    assert leaks\n\
         def test_last(leaks):\n    assert leaks is not None\n",
    );
    project
        .run_suite(&["--retries", "1"])
        .assert_exit_code(1)
        .assert_case_failed("hook > group > last", "afterAll")
        .assert_case_failed("timer > waits", "from the interval")
        .assert_case_failed("fixture > test_last", "error at teardown")
        .assert_case_failed("exit > last", "process.exitCode is 1")
        .assert_output_contains("1 flaky, 4 failed");
}

#[test]
fn a_retry_does_not_clear_a_failure_that_kept_other_tests_from_running() {
    let (project, server) = create_project();
    add_glob_row(&project, "vitest", "scenarios/setup.test.js");
    project.write_file(
        "scenarios/setup.test.js",
        format!(
            "import {{ beforeAll, expect, test }} from 'vitest';
            beforeAll(async () => expect((await fetch('{}/flaky-1')).status).toBe(200));
            test('first', {PASS}); test('second', {FAIL});",
            server.url
        ),
    );
    add_glob_row(&project, "pytest", "scenarios/test_stop.py");
    project.append_to_registry("env = { PYTEST_ADDOPTS = '-x' }").write_file(
        "scenarios/test_stop.py",
        format!(
            "from urllib.request import urlopen\n\
             def test_first():\n    urlopen('{}/flaky-2')\n\
             def test_second():\n    assert False\n",
            server.url
        ),
    );
    project
        .run_suite(&["--retries", "1"])
        .assert_exit_code(1)
        .assert_case_failed("vitest > second", "attempts: 2")
        .assert_case_failed("pytest > test_first", "404");
}

#[test]
fn last_failed_selects_the_failed_tests() {
    let (project, _server) = create_project();
    add_glob_row(&project, "all", "scenarios/*.test.js");
    project.write_test_file("scenarios/a.test.js", &format!("test('good', {PASS}); test('issue #12 > bad', {FAIL});"));
    project.write_test_file("scenarios/b.test.js", &format_passing_tests(&["good"]));
    project.run_suite(&["--repeat", "2"]).assert_exit_code(1);

    project.write_test_file("scenarios/b.test.js", "throw new Error('listed');");
    let output = project.run_suite(&["--last-failed"]).assert_exit_code(1);
    assert_results(&output, &[r"not ok all > scenarios/a.test.js > issue \#12 > bad"]);
}

#[test]
fn last_failed_runs_the_whole_file_if_a_failed_title_is_gone() {
    let (project, _server) = create_project();
    let body = format!("test('good', {PASS}); test(`at ${{Math.random()}}`, {FAIL});");
    project.add_test_file("random", "runtime", &body);
    project.add_test_file("fixed", "runtime", &format!("test('bad', {FAIL});")).run_suite(&[]).assert_exit_code(1);

    project.write_test_file("scenarios/fixed.test.js", &format_passing_tests(&["bad"]));
    project.run_suite(&["--last-failed"]).assert_exit_code(1).assert_output_contains("2 passed, 1 failed");
}
