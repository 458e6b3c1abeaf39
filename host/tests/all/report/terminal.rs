//! The output of `--format terminal`.

use std::io::Read;
use std::process::Stdio;

use super::support::*;
use crate::support::{check_prerequisite, find_program};

#[test]
fn a_failure_is_shown_with_its_details() {
    let output = ShopFixture::with_scenarios(&["fails"]).run_suite(&["--format", "terminal"]).assert_exit_code(1);
    let output = output.assert_output_contains("  │ sums add up\n  │ at        scenarios/fails.ts:3:");
    let output = output.assert_output_contains("  │           check.equal(1 + 1, 3, \"sums add up\");\n");
    let expected_values = "  │ expected  3\n  │ actual    2\n";
    output
        .assert_output_contains(expected_values)
        .assert_output_contains("✓ fatal gate  clean\n\nRED: 1 of 1 case failed\n0 passed, 1 failed in ")
        .assert_output_excludes("\u{1b}");
}

#[test]
fn a_terminal_shows_progress_while_a_case_runs() {
    if !check_prerequisite("script", find_program("script").is_some()) {
        return;
    }
    let shop = ShopFixture::with_scenarios(&["passes", "held", "hostile"]);
    let response_guard = shop.response_lock.write().unwrap();
    let mut command = shop.project.build_wrapper_command(&[
        "script",
        "--quiet",
        "--return",
        "--command",
        "\"$TAPGATE\" run",
        "/dev/null",
    ]);
    let mut child = command.env("TERM", "xterm").env("NO_COLOR", "1").stdin(Stdio::piped()).spawn().unwrap();
    let mut screen = Vec::new();
    let mut stdout = child.stdout.take().unwrap();
    let progress = regex::bytes::Regex::new(r"2/3, 1 failed  \d+s  held").unwrap();
    while !progress.is_match(&screen) {
        let mut chunk = [0; 4096];
        let length = stdout.read(&mut chunk).unwrap();
        assert!(length > 0, "{}", String::from_utf8_lossy(&screen));
        screen.extend(&chunk[..length]);
    }
    drop(response_guard);
    stdout.read_to_end(&mut screen).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    let screen = String::from_utf8(screen).unwrap();
    assert!(
        screen.contains("✓ held") && screen.contains("RED: 1 of 3 cases failed") && !screen.contains("TAP version")
    );
    assert!(!screen.contains("\u{1b}[m") && !screen.contains('\u{7}'), "{screen:?}");
}
