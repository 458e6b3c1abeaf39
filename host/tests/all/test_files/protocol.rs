//! A guest that does not follow the order of the `tests` interface.

use super::*;

const DECLARATIONS: &str = "declare:0 declare:1 declare:2";

/// Translates words such as `pass:0`, `end` and `trap` to instructions of `guest.wat`.
fn format_instructions(words: &str) -> String {
    let format_instruction = |word: &str| match word.split_once(':') {
        Some((function, index)) => format!("(call ${function} (i32.const {index}))"),
        None if word == "trap" => "(unreachable)".into(),
        None if word == "return" => "(return)".into(),
        None if word == "repeat" => "(loop $again (call $declare (i32.const 0)) (br $again))".into(),
        None => format!("(call ${word})"),
    };
    words.split_whitespace().map(format_instruction).collect()
}

fn run_guest(declarations: &str, body: &str, args: &[&str]) -> CommandOutput {
    let (project, _server) = create_project();
    let text = include_str!("guest.wat")
        .replace("DECLARATIONS", &format_instructions(declarations))
        .replace("BODY", &format_instructions(body));
    add_glob_row(&project, "t", "scenarios/t.wasm");
    project.write_file("scenarios/t.wasm", wat::parse_str(text).unwrap()).run_suite(args)
}

#[test]
fn a_guest_that_follows_the_order_passes() {
    let output = run_guest(DECLARATIONS, "pass:0 pass:1 pass:2", &[]).assert_exit_code(0);
    assert_results(&output, &["ok t > a", "ok t > b", "ok t > c"]);
}

#[test]
fn every_deviation_fails_a_test() {
    let deviations = [
        ("", "abc", "the test did not run"),
        ("trap", "abc", "unreachable"),
        ("end", "abc", "outside a test"),
        ("pass:7", "abc", "index 7"),
        ("pass:0", "b", "the test did not run"),
        ("pass:0 pass:2", "b", "its framework began a later test"),
        ("pass:0 begin:1", "b", "the test did not end"),
        ("pass:0 begin:1 begin:2", "b", "before the previous test had ended"),
        ("pass:0 begin:1 end pass:2", "b", "no assertion"),
        ("pass:0 pass:0", "b", "out of order"),
        ("pass:0 declare:0", "b", "after `select-tests`"),
        ("pass:0 fail pass:1 pass:2", "b", "stray failure"),
        ("pass:0 pass:1 pass:2 fail", "c", "stray failure"),
        ("pass:0 pass:1 pass:2 trap", "c", "unreachable"),
        ("pass:0 pass:1 pass:2 pass:2", "c", "out of order"),
    ];
    for (body, failed_titles, cause) in deviations {
        let output = run_guest(DECLARATIONS, body, &[]).assert_exit_code(1);
        let format_result =
            |title| format!("{}ok t > {title}", if failed_titles.contains(title) { "not " } else { "" });
        assert_eq!(list_results(&output), ["a", "b", "c"].map(format_result), "{body}");
        output.assert_case_failed(&format!("t > {}", &failed_titles[..1]), cause);
    }
}

#[test]
fn a_retry_does_not_clear_a_failure_outside_a_test() {
    for body in ["pass:0 fail pass:1 pass:2", "pass:0 pass:1 pass:2 fail", "pass:0 pass:1 pass:2 trap"] {
        run_guest(DECLARATIONS, body, &["--retries", "1"]).assert_exit_code(1);
    }
    run_guest(DECLARATIONS, "pass:0 begin:1 fail end pass:2", &["--retries", "1"]).assert_exit_code(0);
}

#[test]
fn an_invalid_collection_is_refused() {
    let collections = [
        ("", "declares no test"),
        ("declare:0 return", "ended before it called `select-tests`"),
        ("declare:0 fail", "stray failure"),
        ("declare:0 pass:0", "before `select-tests`"),
        ("declare:0 trap", "unreachable"),
        ("repeat", "at most 100000 tests"),
    ];
    for (declarations, expected) in collections {
        run_guest(declarations, "", &[]).assert_exit_code(2).assert_output_contains(expected);
    }
}
