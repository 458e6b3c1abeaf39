//! The ways in which a test could end green without having run and passed.

use super::*;

/// Returns a suite whose lane grants only `/ok`.
fn create_restricted_project() -> (Project, Server) {
    let (project, server) = create_project();
    let registry = server.format_registry().replace("{ surface = \"api\" }", "{ surface = 'api', paths = ['/ok'] }");
    project.write_file("registry.toml", registry);
    (project, server)
}

#[test]
fn a_test_needs_an_assertion_a_check_or_a_host_call_of_its_own() {
    let (project, _server) = create_project();
    let body = format!(
        "import {{ readFileSync }} from 'node:fs'; {DEFINE_GET}
        expect(1).toBe(1); check.ok(true);
        test('only at import', () => {{}});
        test('assertion', {PASS});
        test('after an assertion', () => {{}});
        test('check', () => {{ check.ok(true); }});
        test('host call', () => {{ get('/'); }});
        test('local calls', () => {{ readFileSync('scenarios/t.test.js'); console.log(Date.now(), context.unique('a')); }});"
    );
    let output = project.add_test_file("t", "runtime", &body).run_suite(&[]).assert_exit_code(1);
    let expected = [
        "not ok t > only at import",
        "ok t > assertion",
        "not ok t > after an assertion",
        "ok t > check",
        "ok t > host call",
        "not ok t > local calls",
    ];
    assert_results(&output, &expected);
    output
        .assert_case_failed("t > local calls", "no assertion and no host call")
        .assert_case_failed("t > after an assertion", "scenarios/t.test.js:6");
}

#[test]
fn a_row_can_allow_tests_without_assertions() {
    let (project, _server) = create_project();
    let body = "test('valid', () => { JSON.parse('1'); }); test('invalid', () => { JSON.parse('{'); });";
    project.add_test_file("t", "runtime", body).append_to_registry("allow_no_assertions = true");
    assert_results(&project.run_suite(&[]).assert_exit_code(1), &["ok t > valid", "not ok t > invalid"]);
}

#[test]
fn a_denial_fails_a_test_that_catches_it_expects_to_fail_or_skips() {
    let (project, server) = create_restricted_project();
    let body = format!(
        "const deny = () => {{ try {{ http.surface('api').get('/forbidden'); }} catch {{}} }};
        test('caught', () => {{ deny(); expect(1).toBe(1); }});
        test.fails('expected failure', () => {{ deny(); expect(1).toBe(2); }});
        test('skipped', (t) => {{ deny(); t.skip(); }});
        describe('shared', () => {{ beforeAll(deny); test('first', {PASS}); }});
        test('unaffected', {PASS});"
    );
    let mut output = project.add_test_file("t", "runtime", &body).run_suite(&["--retries", "2"]).assert_exit_code(1);
    for title in ["caught", "expected failure", "skipped", "shared > first"] {
        output = output.assert_case_failed(&format!("t > {title}"), "denied: GET");
    }
    let output = output.assert_case_passed("t > unaffected");
    assert_eq!(output.read_events("case-started").len(), 5);
    assert_eq!(list_targets(&server), [""; 0]);
}

#[test]
fn an_unread_server_error_fails_the_test_that_received_it() {
    let (project, _server) = create_project();
    let body = format!(
        "{DEFINE_GET} let earlier;
        test('unread', () => {{ earlier = get('/error'); }});
        test('reads an earlier one', () => {{ get('/error'); expect(earlier.status).toBe(500); }});
        test('read', () => expect(get('/error').status).toBe(500));
        test('skipped', (t) => {{ get('/error'); t.skip(); }});
        test('last', {PASS});"
    );
    let output = project.add_test_file("t", "runtime", &body).run_suite(&[]).assert_exit_code(1);
    output
        .assert_case_failed("t > unread", "returned 500")
        .assert_case_failed("t > reads an earlier one", "returned 500")
        .assert_case_passed("t > read")
        .assert_case_failed("t > skipped", "returned 500")
        .assert_case_passed("t > last");
}

#[test]
fn a_failed_check_or_hook_fails_its_test() {
    let (project, _server) = create_project();
    let body = format!(
        "test('check', () => {{ check.equal(1, 2); expect(1).toBe(1); }});
        test('next', {PASS});
        describe('group', () => {{ afterAll(() => {{ throw new Error('teardown broke'); }}); test('last', {PASS}); }});"
    );
    let output = project.add_test_file("t", "runtime", &body).run_suite(&[]).assert_exit_code(1);
    assert_results(&output, &["not ok t > check", "ok t > next", "not ok t > group > last"]);
}

#[test]
fn a_failed_teardown_of_the_adapter_fails_the_last_test_even_if_it_is_skipped() {
    let (project, _server) = create_project();
    let adapter = include_str!("../run/adapter.py").replace(
        r#""result": result}"#,
        r#"**({"error": {"code": 1, "message": "rows remain"}} if request["method"] == "teardown" else {"result": result})}"#,
    );
    project.append_to_registry("[app]\nadapter = ['python3', 'adapter.py']").write_file("adapter.py", adapter);
    project.add_test_file("t", "runtime", &format!("test('first', {PASS}); test.skip('last', {PASS});"));
    let output = project.run_suite(&["--retries", "1"]).assert_exit_code(1);
    output.assert_case_passed("t > first").assert_case_failed("t > last", "rows remain");
}

#[test]
fn skipped_tests_alone_are_not_green() {
    let (project, _server) = create_project();
    project.add_test_file(
        "t",
        "runtime",
        &format!("test.skip('one', {PASS}); test.todo('two'); test('three', {PASS});"),
    );
    project.run_suite(&[]).assert_exit_code(0).assert_output_contains("2 skipped");
    project.run_suite(&["--grep", "one|two"]).assert_exit_code(3).assert_output_contains("every case was skipped");
    let output = project.run_suite(&["--no-skips"]).assert_exit_code(1);
    assert_results(&output, &["not ok t > one", "not ok t > two", "ok t > three"]);
}
