//! Which tests share an instance, and what follows when one ends early.

use std::sync::{Arc, Barrier};

use rustix::process::{Pid, Signal, kill_process};

use super::*;
use crate::run::add_adapter;
use crate::support::wait_until;

/// Defines `report()`, which requests `/REFERENCE/N`, where N counts the calls on this instance.
const DEFINE_REPORT: &str = "const report = () => {
    globalThis.callCount = (globalThis.callCount ?? 0) + 1;
    http.surface('api').get(`/${context.reference}/${callCount}`);
};";

/// Returns the references and the counts that `report()` sent.
fn list_reports(server: &Server) -> (Vec<String>, Vec<u32>) {
    let parse_target = |target: String| {
        let (reference, count) = target[1..].split_once('/').unwrap();
        (reference.to_owned(), count.parse::<u32>().unwrap())
    };
    list_targets(server).into_iter().map(parse_target).unzip()
}

/// Runs two files with two tests each, and returns the number of references, the counts and the adapter's calls.
fn run_two_files(row_keys: &str) -> (usize, Vec<u32>, Vec<String>) {
    let (project, server) = create_project();
    let project = add_adapter(project);
    add_glob_row(&project, "all", "scenarios/*.test.js");
    project.append_to_registry(row_keys);
    for file in ["scenarios/a.test.js", "scenarios/b.test.js"] {
        project.write_test_file(file, &format!("{DEFINE_REPORT} test('one', report); test('two', report);"));
    }
    assert_eq!(list_results(&project.run_suite(&["--jobs", "1"]).assert_exit_code(0)).len(), 4);
    let (references, counts) = list_reports(&server);
    let log = project.read_file("calls.log");
    let calls = log.lines().filter(|line| references.iter().any(|reference| line.contains(reference)));
    let methods = calls.map(|line| line.split(' ').next().unwrap().to_owned()).collect();
    (HashSet::<&String>::from_iter(&references).len(), counts, methods)
}

#[test]
fn an_instance_has_one_reference_preclean_and_teardown() {
    let expectations =
        [("", 2, [1, 2, 1, 2]), ("serial = true", 1, [1, 2, 3, 4]), ("parallel = true", 4, [1, 1, 1, 1])];
    for (row_keys, instance_count, expected_counts) in expectations {
        let (reference_count, counts, methods) = run_two_files(row_keys);
        assert_eq!((reference_count, counts), (instance_count, expected_counts.to_vec()), "{row_keys}");
        assert_eq!(methods, ["preclean", "teardown"].repeat(instance_count), "{row_keys}");
    }
}

#[test]
fn files_overlap_and_so_do_the_tests_of_a_parallel_row() {
    let barrier = Arc::new(Barrier::new(4));
    let server = Server::start(move |_| {
        barrier.wait();
        MockResponse::new(200, "")
    });
    let project = Project::new(&server.format_registry());
    let format_test = |title: &str| format!("test('{title}', () => {{ http.surface('api').get('/'); }});");
    add_glob_row(&project, "files", "scenarios/files/*.js");
    project.write_test_file("scenarios/files/a.test.js", &format_test("one"));
    project.write_test_file("scenarios/files/b.test.js", &format_test("one"));
    project.add_test_file("tests", "runtime", &(format_test("one") + &format_test("two")));
    project.append_to_registry("parallel = true").run_suite(&[]).assert_exit_code(0);
}

#[test]
fn the_remaining_tests_continue_on_a_new_instance() {
    let endings = [
        ("() => { for (;;); }, 300", "the test's own timeout"),
        ("() => new Promise((resolve) => setTimeout(resolve, 600_000))", "timed out after 5s"),
        ("() => { const list = []; for (;;) list.push(new Uint8Array(1 << 24).fill(1)); }", "`memory`"),
        ("() => { for (;;) console.log('x'.repeat(4096)); }", "`max_output`"),
    ];
    for (body, cause) in endings {
        let (project, server) = create_project();
        project.append_to_registry("memory = '64MiB'\nmax_output = '64KiB'\ntimeout = '5s'");
        let tests = format!("test('before', report); test('ends', {body}); test('a', report); test('b', report);");
        let output = project.add_test_file("t", "runtime", &format!("{DEFINE_REPORT} {tests}")).run_suite(&[]);
        assert_results(&output, &["ok t > before", "not ok t > ends", "ok t > a", "ok t > b"]);
        output.assert_exit_code(1).assert_case_failed("t > ends", cause);
        let (references, counts) = list_reports(&server);
        assert_eq!(counts, [1, 1, 2], "{body}");
        assert_eq!(references[0], references[1]);
    }
}

#[test]
fn the_timeout_and_the_output_limit_apply_to_each_test() {
    let (project, _server) = create_project();
    project.append_to_registry("max_output = '64KiB'");
    let body = "for (const title of 'abcde') test(title, async () => {
        console.log(title.repeat(40_000));
        await new Promise((resolve) => setTimeout(resolve, 1000));
        expect(1).toBe(1);
    });
    test('capped', () => new Promise((resolve) => setTimeout(resolve, 600_000)), 900_000);";
    project.add_test_file("t", "runtime", body).append_to_registry("timeout = '4s'");
    let output = project.run_suite(&[]).assert_exit_code(1).assert_case_failed("t > capped", "timed out after 4s");
    output.assert_case_failed("t > capped", "scenarios/t.test.js:7").assert_output_contains("5 passed, 1 failed");
}

#[test]
fn fail_fast_starts_no_further_test() {
    let (project, server) = create_project();
    let body = format!("{DEFINE_REPORT} test('a', report); test('b', {FAIL}); test('c', report); test('d', report);");
    project.add_test_file("t", "runtime", &body).add_test_file("u", "runtime", &body);
    let output = project.run_suite(&["--fail-fast", "--jobs", "1"]).assert_exit_code(1);
    let results = list_results(&output);
    assert_eq!(results[..2], ["ok t > a", "not ok t > b"]);
    assert_eq!(results[2..].iter().filter(|result| result.ends_with("not finished: --fail-fast")).count(), 6);
    assert_eq!(list_targets(&server).len(), 1);
}

#[test]
fn a_signal_cancels_the_remaining_tests_and_tears_down() {
    let (project, server) = create_project();
    let project = add_adapter(project);
    let body = format!(
        "{DEFINE_GET} test('a', {PASS});
        test('b', () => new Promise((resolve) => {{ get('/waiting'); setTimeout(resolve, 600_000); }}));
        test('c', {PASS});"
    );
    let child = project.add_test_file("t", "runtime", &body).build_run_command(&[]).spawn().unwrap();
    wait_until("the second test waits", || !list_targets(&server).is_empty());
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    let output = project.wait_for_output(child).assert_exit_code(143);
    let cancelled = ["b", "c"].map(|title| format!("not ok t > {title} # SKIP not finished: the run ended first"));
    assert_results(&output, &["ok t > a", &cancelled[0], &cancelled[1]]);
    assert_eq!(project.read_file("calls.log").matches("teardown").count(), 1);
}

#[test]
fn the_files_of_a_row_with_a_lock_do_not_overlap() {
    let (project, server) = create_project();
    add_glob_row(&project, "all", "scenarios/*.test.js");
    project.append_to_registry("locks = ['database']");
    for name in ["a", "b"] {
        let body = format!(
            "{DEFINE_GET} test('one', async () => {{ get('/{name}1'); await new Promise((wake) => setTimeout(wake, 300)); }});
            test('two', () => {{ get('/{name}2'); }});"
        );
        project.write_test_file(&format!("scenarios/{name}.test.js"), &body);
    }
    project.run_suite(&[]).assert_exit_code(0);
    assert_eq!(list_targets(&server), ["/a1", "/a2", "/b1", "/b2"]);
}
