//! `tapgate scan`, and the validation of the patterns that it shares with a run.

use crate::support::Project;

const TRACEBACK: &str = "Traceback (most recent call last):\n  File \"app.py\", line 7, in bill\nKeyError: 'sku'\n";

#[test]
fn scan_uses_the_default_rules_without_a_registry() {
    let project = Project::empty();
    project
        .write_file("clean.log", "INFO listening\nERROR declined\n")
        .write_file("crash.log", format!("INFO up\n{TRACEBACK}"));
    project
        .run_tapgate(&["scan", "clean.log"])
        .assert_exit_code(0)
        .assert_output_contains("clean.log:2: error")
        .assert_output_contains("0 fatal records, 1 error");
    let output = project.run_tapgate(&["scan", "clean.log", "crash.log"]).assert_exit_code(1);
    output
        .assert_output_contains("crash.log:2: fatal: a Python traceback\n")
        .assert_output_contains("  | KeyError: 'sku'");
    project
        .wait_for_output(
            project.build_wrapper_command(&["sh", "-c", "cat crash.log | $TAPGATE scan -"]).spawn().unwrap(),
        )
        .assert_exit_code(1);
}

#[test]
fn scan_uses_the_rules_and_secrets_of_the_registry() {
    let allow = "allow = [{ pattern = \"KeyError: 'sku'\", reason = 'known' }]";
    let project = Project::new(&format!("[secrets.key]\nfile = 'key'\n[gate]\npatterns = ['stalled']\n{allow}"));
    project.write_file("key", "correct-horse-battery").write_file("known.log", TRACEBACK);
    project
        .write_file("new.log", "INFO stalled on correct-horse-battery\n")
        .write_file("error.log", "ERROR declined\n");
    project.run_tapgate(&["scan", "known.log"]).assert_exit_code(0).assert_output_contains("1 allowed record");
    project.run_tapgate(&["scan", "new.log"]).assert_exit_code(1).assert_output_contains("stalled on [secret:key]");
    project.append_to_registry("level = 'error'").run_tapgate(&["scan", "error.log"]).assert_exit_code(1);
}

#[test]
fn scan_numbers_the_lines_of_a_large_log() {
    let project = Project::empty();
    project.write_file("large.log", format!("{0}FATAL down\n{0}", "INFO served a request\n".repeat(300_000)));
    project.run_tapgate(&["scan", "large.log"]).assert_exit_code(1).assert_output_contains("large.log:300001: fatal");
}

#[test]
fn scan_rejects_a_file_that_it_cannot_read_as_text() {
    let project = Project::empty();
    project.write_file("app.log.gz", b"\x1f\x8b\x08\0\0\0\0\0");
    project.run_tapgate(&["scan", "app.log.gz"]).assert_exit_code(2).assert_output_contains("gzip format");
    project.run_tapgate(&["scan", "missing.log"]).assert_exit_code(2).assert_output_contains("cannot scan missing.log");
    project.run_tapgate(&["scan", "."]).assert_exit_code(2).assert_output_contains("cannot scan .");
}

#[test]
fn invalid_pattern_is_rejected_with_a_correction() {
    for (setting, remedy) in [
        ("patterns = ['/ERROR/']", "write 'ERROR', or '[/]ERROR/'"),
        ("patterns = ['/error/i']", "write '(?i)error'"),
        (r"patterns = ['ERROR\|Traceback']", "write 'ERROR|Traceback'"),
        (r#"patterns = ["ERROR\r"]"#, "write 'ERROR'"),
        (r"patterns = ['ERROR\r']", "write 'ERROR'"),
        ("allow = [{ pattern = 'FATAL', reason = 'known' }]", "name the expected message"),
        ("allow = [{ pattern = '(?i)critical.*', reason = 'known' }]", "name the expected message"),
        ("allow = [{ pattern = 'Traceback', reason = 'known' }]", "name the expected message"),
    ] {
        let project = Project::new(&format!("[gate]\n{setting}"));
        project
            .write_file("app.log", "")
            .run_tapgate(&["scan", "app.log"])
            .assert_exit_code(2)
            .assert_output_contains("registry.toml:2:")
            .assert_output_contains(remedy);
    }
    let project = Project::new("[gate]\npatterns = ['/api/orders/', 'a \\| b', '[/]health/']");
    project.write_file("app.log", "GET /health/\n").run_tapgate(&["scan", "app.log"]).assert_exit_code(1);
}
