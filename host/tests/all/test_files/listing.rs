//! Listing the tests of a file, in the sandbox and with no grant.

use super::*;
use crate::run::add_adapter;

#[test]
fn the_errors_of_all_files_are_reported_before_the_stack_starts() {
    let (project, server) = create_project();
    let project = add_adapter(project);
    project
        .add_test_file("good", "runtime", &format!("{DEFINE_GET} test('one', () => get('/good'));"))
        .add_test_file("throws", "runtime", &format!("test('one', {PASS});\nthrow new Error('broken import');"))
        .add_test_file("syntax", "runtime", "test('one', () => {")
        .add_test_file("empty", "runtime", "")
        .add_test_file("group", "runtime", "describe('group', () => { throw new Error('broken group'); });");
    for command in ["run", "list", "check"] {
        project
            .run_tapgate(&[command])
            .assert_exit_code(2)
            .assert_output_contains("scenarios/throws.test.js:3:")
            .assert_output_contains("broken import")
            .assert_output_contains("scenarios/syntax.test.js:")
            .assert_output_contains("scenarios/empty.test.js declares no test")
            .assert_output_contains("broken group");
    }
    assert_eq!(server.get_connection_count(), 0);
    assert!(!project.resolve_path("calls.log").exists());
}

#[test]
fn a_host_call_at_import_time_is_refused_even_if_it_is_granted_and_caught() {
    for call in ["http.surface('api').get('/')", "await fetch(process.env.API)", "context.writeOut('a.txt', 'a')"] {
        let (project, server) = create_project();
        project.add_test_file("early", "runtime", &format!("try {{ {call}; }} catch {{}}\ntest('one', {PASS});"));
        project.append_to_registry("env = { API = { surface = 'api' } }");
        project
            .run_suite(&[])
            .assert_exit_code(2)
            .assert_output_contains("scenarios/early.test.js")
            .assert_output_contains("no grant while its tests are listed");
        assert_eq!(server.get_connection_count(), 0, "{call}");
    }
}

#[test]
fn a_file_can_read_its_environment_and_create_clients_while_it_is_listed() {
    let (project, server) = create_project();
    project.write_file("scenarios/paths.json", r#"["/a", "/b"]"#);
    let body = "import { readFileSync } from 'node:fs';
        const api = http.surface('api');
        for (const path of JSON.parse(readFileSync('scenarios/paths.json', 'utf8'))) {
          test(`${process.env.MODE} ${path}`, () => { check.status(api.get(path), 200); });
        }";
    project.add_test_file("data", "runtime", body).append_to_registry("env = { MODE = 'ci' }");
    assert_results(&project.run_suite(&[]).assert_exit_code(0), &["ok data > ci /a", "ok data > ci /b"]);
    assert_eq!(list_targets(&server), ["/a", "/b"]);
}

#[test]
fn listing_is_bounded_in_time_and_memory() {
    let (project, _server) = create_project();
    project.append_to_registry("memory = '64MiB'");
    project.add_test_file("endless", "runtime", "for (;;);").append_to_registry("timeout = '1s'");
    project.add_test_file("huge", "runtime", "const list = []; for (;;) list.push(new Uint8Array(1 << 24).fill(1));");
    project
        .run_tapgate(&["list"])
        .assert_exit_code(2)
        .assert_output_contains("scenarios/endless.test.js: timed out after 10s")
        .assert_output_contains("the lane's `memory`");
}

#[test]
fn a_focused_test_is_refused_in_ci() {
    let (project, _server) = create_project();
    project.add_test_file("focus", "runtime", &format!("test('other', {FAIL});\ntest.only('mine', {PASS});"));
    let output = project.run_suite(&[]).assert_exit_code(0).assert_case_passed("focus > mine");
    assert!(output.get_tap_point("focus > other").contains("# SKIP"));
    for args in [&[][..], &["--grep", "other"]] {
        let output = project.run_suite_with_env(args, &[("CI", "true")]).assert_exit_code(2);
        output.assert_output_contains("scenarios/focus.test.js:3").assert_output_contains("`mine` is focused");
    }
}

#[test]
fn titles_and_errors_are_redacted() {
    const TOKEN: &str = "s3cr3t-value-0123456789";
    let (project, _server) = create_project();
    project.append_to_registry("secrets = ['token']\n[secrets.token]\nenv = 'TOKEN'\nsurfaces = ['api']");
    let body = format!("test(`literal {TOKEN}`, {PASS}); test(`placeholder ${{process.env.TOKEN}}`, {PASS});");
    project.add_test_file("titles", "runtime", &body).append_to_registry("env = { TOKEN = { secret = 'token' } }");
    project.add_test_file("error", "runtime", &format!("throw new Error('leaked {TOKEN}');"));
    let run_command =
        |args: &[&str]| project.wait_for_output(project.build_command(args).env("TOKEN", TOKEN).spawn().unwrap());
    for (args, exit_code) in [(&["list", "titles"], 0), (&["list", "error"], 2), (&["check", "error"], 2)] {
        run_command(args)
            .assert_exit_code(exit_code)
            .assert_output_excludes(TOKEN)
            .assert_output_excludes("tapgatesecret");
    }
    let output = project.run_suite_with_env(&["titles"], &[("TOKEN", TOKEN)]).assert_exit_code(0);
    for entry in walkdir::WalkDir::new(&output.report_directory).into_iter().flatten() {
        let contents = std::fs::read_to_string(entry.path()).unwrap_or_default();
        assert!(!format!("{}{contents}", entry.path().display()).contains("s3cr3t"), "{}", entry.path().display());
    }

    // An unset secret does not keep the tests from being listed, and none of them can pass.
    assert_eq!(list_case_names(&project, &["titles"]).len(), 2);
    project.run_suite(&["titles"]).assert_exit_code(3).assert_output_contains("2 of 2 cases could not be verified");
}

#[test]
fn a_secret_in_a_module_reaches_neither_the_test_nor_a_syntax_error() {
    const TOKEN: &str = "s3cr3t-t0ken-value";
    let (project, _server) = create_project();
    project.append_to_registry("secrets = ['token']\n[secrets.token]\nenv = 'TOKEN'\nsurfaces = ['api']");
    project.write_file("scenarios/settings.json", format!(r#"{{ "key": "{TOKEN}" }}"#));
    let body = "import settings from './settings.json';
        test('placeholder', () => expect(settings.key).toBe(process.env.TOKEN));";
    project.add_test_file("import", "runtime", body).append_to_registry("env = { TOKEN = { secret = 'token' } }");
    project.run_suite_with_env(&[], &[("TOKEN", TOKEN)]).assert_exit_code(0);

    project.add_test_file("syntax", "runtime", &format!("const text = '{TOKEN}' +;"));
    for command in ["list", "check"] {
        project
            .wait_for_output(project.build_command(&[command]).env("TOKEN", TOKEN).spawn().unwrap())
            .assert_exit_code(2)
            .assert_output_contains("const text = '[secret:token]'")
            .assert_output_excludes(TOKEN);
    }
}

#[test]
fn rows_and_files_that_the_selection_cannot_match_are_not_listed() {
    let (project, _server) = create_project();
    add_glob_row(&project, "all", "scenarios/all/*.js");
    project.write_test_file("scenarios/all/good.test.js", &format_passing_tests(&["one"]));
    project.write_test_file("scenarios/all/bad.test.js", "throw new Error('listed');");
    project.add_test_file("other", "runtime", "throw new Error('listed');");
    project.add_test_file("off", "runtime", "throw new Error('listed');").append_to_registry("excluded = 'not ready'");
    for filter in ["scenarios/all/good.test.js", "all > scenarios/all/good.test.js > one"] {
        let output = project.run_suite(&[filter, "of*"]).assert_exit_code(0);
        assert_results(&output, &["ok all > scenarios/all/good.test.js > one", "ok off # SKIP not ready"]);
    }
}

#[test]
fn a_title_may_differ_between_listing_and_running() {
    let (project, server) = create_project();
    let body = format!(
        "{DEFINE_GET} test('fixed', () => {{ get('/fixed'); }});
        for (const name of ['a', 'b']) test(`${{name}} ${{Math.random()}}`, () => {{ get(`/${{name}}`); }});"
    );
    project.add_test_file("random", "runtime", &body);
    assert_eq!(list_results(&project.run_suite(&["--grep", "^b "]).assert_exit_code(0)).len(), 1);
    assert_eq!(list_targets(&server), ["/b"]);
}

#[test]
fn a_different_number_of_tests_at_run_time_fails_every_test_of_the_file() {
    for (condition, counts) in
        [("isListing", "was 2 when the file was listed and 1"), ("!isListing", "was 1 when the file was listed and 2")]
    {
        let (project, _server) = create_project();
        project.write_file("scenarios/phase.txt", "listing");
        // The adapter starts after the tests have been listed, and before they run.
        project.append_to_registry(
            "[app]\nadapter = ['sh', '-c', 'echo running > scenarios/phase.txt; exec python3 adapter.py']",
        );
        project.write_file("adapter.py", include_str!("../run/adapter.py"));
        let body = format!(
            "import {{ readFileSync }} from 'node:fs';
            const isListing = readFileSync('scenarios/phase.txt', 'utf8') === 'listing';
            test('always', {PASS}); if ({condition}) test('sometimes', {PASS});"
        );
        project.add_test_file("unstable", "runtime", &body);
        let output = project.run_suite(&[]).assert_exit_code(1).assert_case_failed("unstable > always", counts);
        assert!(list_results(&output).iter().all(|result| result.starts_with("not ok")));
    }
}

#[test]
fn try_runs_a_test_file_without_a_row() {
    let (project, _server) = create_project();
    project.write_test_file("../loose.test.js", &format!("test('one', {PASS}); test('two', {FAIL});"));
    let output = project.run_tapgate(&["try", "../loose.test.js"]).assert_exit_code(1);
    assert_results(&output, &["ok loose.test > one", "not ok loose.test > two"]);
    project.run_tapgate(&["try", "../loose.test.js", "--grep", "one"]).assert_exit_code(0);
}
