use super::{AppFixture, assert_gate_fails, read_gate_report};

const FATAL: &str = "/log?text=FATAL+down%0A";

#[test]
fn a_fatal_line_from_before_the_window_is_ignored() {
    let fixture = AppFixture::with_log_file(&["--banner", "FATAL last week"], "")
        .add_request_scenario("a", &["/log?text=non-fatal%0A", "/fatalities"]);
    let report = read_gate_report(&fixture.run_suite(&[]).assert_exit_code(0));
    assert_eq!((&report["verdict"], &report["sources"][0]["name"]), (&"clean".into(), &"app.log".into()));
    assert!(report["sources"][0]["bytes"].as_u64() > Some(0));
}

#[test]
fn json_text_and_caught_critical_records_fail_a_passing_run() {
    let lines = [
        r#"/log?text={"level":60,"msg":"pool+gone"}%0A"#,
        "/log?text=[12:00]+%1B[41mFATAL%1B[49m:+disk+gone%0A",
        r#"/log?text={"level":40,"critical":true,"msg":"caught"}%0A"#,
        "/log?text=WARN+CRITICAL+caught+too%0A",
        "/log?text=the+outbox+stalled%0A",
    ];
    let fixture = AppFixture::with_log_file(&[], "patterns = ['outbox stalled']").add_request_scenario("a", &lines);
    let output = assert_gate_fails(fixture.run_suite(&[]), "fatal")
        .assert_output_contains("pool gone")
        .assert_output_contains("FATAL: disk gone");
    assert_eq!(read_gate_report(&output)["fatal_lines"], 5);
}

#[test]
fn split_and_unterminated_lines_are_classified() {
    let fixture = AppFixture::with_running_app(&[], "[gate]\nfiles = ['app.log', 'other.log']")
        .add_request_scenario("a", &["/hold"]);
    fixture.write_file("other.log", "FA");
    let run = fixture.spawn_blocked_run(&mut fixture.build_run_command(&[]));
    let mut other = std::fs::File::options().append(true).open(fixture.resolve_path("other.log")).unwrap();
    std::io::Write::write_all(&mut other, b"TAL with no newline").unwrap();
    fixture.release_blocked_run();
    assert_gate_fails(fixture.wait_for_output(run), "fatal").assert_output_contains("FATAL with no newline");
}

#[test]
fn a_line_logged_after_the_last_response_is_inside_the_window() {
    // Longer than the default, which a loaded machine could overrun.
    let fixture = AppFixture::with_log_file(&[], "settle = '2s'")
        .add_request_scenario("a", &["/log-later?text=FATAL+afterwards%0A"]);
    assert_gate_fails(fixture.run_suite(&[]), "fatal").assert_output_contains("FATAL afterwards");
}

#[test]
fn thread_exception_is_fatal_and_shown_in_the_report() {
    let fixture = AppFixture::with_log_file(&[], "")
        .add_request_scenario("a", &["/log?text=Exception+in+thread+one:%0A++line+7%0AKeyError:+sku%0A"]);
    assert_gate_fails(fixture.run_suite(&[]), "fatal").assert_output_contains("        KeyError: sku");
}

#[test]
fn rotation_loses_nothing() {
    let fixture = AppFixture::with_log_file(&[], "")
        .add_request_scenario("clean", &["/a", "/rotate", "/b"])
        .add_request_scenario("fatal", &[FATAL, "/rotate", FATAL]);
    fixture.run_suite(&["clean"]).assert_exit_code(0);
    assert_eq!(read_gate_report(&assert_gate_fails(fixture.run_suite(&["fatal"]), "fatal"))["fatal_lines"], 2);
}

#[test]
fn truncation_is_incomplete() {
    let fixture = AppFixture::with_log_file(&[], "")
        .add_request_scenario("a", &["/truncate", &format!("/log?text={}%0A", "regrown".repeat(99))]);
    assert_gate_fails(fixture.run_suite(&[]), "incomplete").assert_output_contains("app.log was truncated");
}

#[test]
fn log_without_growth_is_incomplete_unless_quiet_is_set() {
    let fixture =
        AppFixture::with_running_app(&[], "[gate]\nfiles = ['stale.log']").add_request_scenario("a", &[FATAL]);
    fixture.write_file("stale.log", "last year\n").write_file("quiet.toml", "[gate]\nquiet = true");
    assert_gate_fails(fixture.run_suite(&[]), "incomplete").assert_output_contains("wrong log");
    fixture.run_suite(&["--overlay", "quiet.toml"]).assert_exit_code(0);
}

#[test]
fn a_log_of_health_requests_alone_is_the_wrong_log() {
    for options in [&["--health-only"][..], &["--health-only", "--no-ids", "--banner", "up"]] {
        assert_gate_fails(
            AppFixture::with_log_file(options, "").add_request_scenario("a", &["/a"]).run_suite(&[]),
            "incomplete",
        )
        .assert_output_contains("wrong log");
    }
    AppFixture::with_log_file(&["--no-ids"], "settle = '0s'")
        .add_request_scenario("a", &["/healthz"])
        .run_suite(&[])
        .assert_exit_code(0);
}

#[test]
fn missing_or_irregular_file_is_incomplete_even_when_quiet() {
    let fixture =
        AppFixture::with_running_app(&[], "[gate]\nfiles = ['app.log', 'typo.log', 'scenarios']\nquiet = true")
            .add_request_scenario("a", &["/a"]);
    assert_gate_fails(fixture.run_suite(&[]), "incomplete")
        .assert_output_contains("typo.log does not exist")
        .assert_output_contains("not a regular file");
}

#[test]
fn a_log_that_lags_is_read_until_it_shows_the_closing_marker() {
    let fixture = AppFixture::with_log_file(&["--lag", "0.7"], "settle = '0s'")
        .add_request_scenario("clean", &["/a"])
        .add_request_scenario("fatal", &["/a", FATAL]);
    fixture.run_suite(&["clean"]).assert_exit_code(0);
    assert_gate_fails(fixture.run_suite(&["fatal"]), "fatal");
}

#[test]
fn a_logger_that_stalls_is_incomplete() {
    let fixture = AppFixture::with_log_file(&[], "").add_request_scenario("a", &["/stalled", FATAL]);
    assert_gate_fails(fixture.run_suite(&[]), "incomplete").assert_output_contains("not the closing one");
}

#[test]
fn a_log_that_shows_markers_only_sometimes_is_clean() {
    // The first request precedes the window. So with 2, one opening marker shows and the closing one
    // does not; and with 3 in the second run, only the first run's markers are known.
    for every in ["2", "3"] {
        let fixture =
            AppFixture::with_log_file(&["--every", every], "settle = '0s'").add_request_scenario("a", &["/a"]);
        fixture.run_suite(&[]).assert_exit_code(0);
        fixture.run_suite(&[]).assert_exit_code(0);
    }
}

#[test]
fn streaming_command_is_a_source_and_is_terminated() {
    let command = "command = ['sh', '-c', 'echo $$ > tail.pid; exec tail -n 0 -F app.log >&2']";
    let fixture = AppFixture::with_running_app(&[], &format!("[gate]\n{command}"))
        .add_request_scenario("clean", &["/a"])
        .add_request_scenario("fatal", &[FATAL]);
    fixture.run_suite(&["clean"]).assert_exit_code(0);
    assert!(!fixture.is_alive("tail.pid"));
    assert_gate_fails(fixture.run_suite(&["fatal"]), "fatal");
}

#[test]
fn command_that_attaches_late_is_incomplete() {
    let follow = "echo connecting >&2; until [ -e holding ]; do sleep 0.05; done; exec tail -n 1 -F app.log > seen";
    let command = format!("command = ['sh', '-c', ': > seen; tail -F seen & {follow}']");
    let fixture = AppFixture::with_running_app(&[], &format!("[gate]\n{command}"))
        .add_request_scenario("a", &[FATAL, "/hold", "/a"]);
    let run = fixture.spawn_blocked_run(&mut fixture.build_run_command(&[]));
    crate::support::wait_until("the command reads", || fixture.read_file("seen").contains("/hold"));
    fixture.release_blocked_run();
    assert_gate_fails(fixture.wait_for_output(run), "incomplete").assert_output_contains("only after the first case");
}

#[test]
fn started_python_process_has_unbuffered_output() {
    let fixture = AppFixture::with_start_command("exec python3 printing.py", "").add_request_scenario("a", &["/a"]);
    fixture.write_file("printing.py", "print('FATAL but flushed by nobody')\nimport app\n");
    assert_gate_fails(fixture.run_suite_with_env(&[], &[("PYTHONUNBUFFERED", "")]), "fatal")
        .assert_output_contains("flushed by nobody");
}

#[test]
fn output_that_is_left_in_a_buffer_is_incomplete() {
    let perl = r#"print "line $_\n" for 1..1000; print "FATAL\n"; open my $done, ">", "printed"; sleep 600"#;
    // Markers on stderr say nothing about the buffer of stdout.
    for ids in ["--no-ids", ""] {
        let start =
            format!("perl holding.pl & until [ -e printed ]; do sleep 0.1; done; exec python3 app.py {ids} >&2");
        let fixture = AppFixture::with_start_command(&start, "").add_request_scenario("a", &["/a"]);
        fixture.write_file("holding.pl", perl);
        assert_gate_fails(fixture.run_suite(&[]), "incomplete").assert_output_contains("still in a buffer");
    }
}

#[test]
fn a_filter_that_buffers_is_incomplete_as_a_command_and_as_the_writer_of_a_file() {
    let filler = format!("/log?text={}%0A", "x".repeat(5000));
    let filter = "tail -n 0 -F app.log | grep -v healthz";
    for gate in [
        format!("command = ['sh', '-c', '{filter}']"),
        format!("command = ['sh', '-c', '{filter} > kept.log']\nfiles = ['kept.log']"),
    ] {
        let fixture = AppFixture::with_running_app(&[], &format!("[gate]\nsettle = '2s'\n{gate}"))
            .add_request_scenario("a", &[&filler, FATAL]);
        assert_gate_fails(fixture.run_suite(&[]), "incomplete").assert_output_contains("still in a buffer");
    }
}

#[test]
fn command_that_exits_or_cannot_run_is_incomplete() {
    for (command, cause) in [("['cat', 'app.log']", "exited with status 0"), ("['./nothing']", "cannot run ./nothing")]
    {
        let fixture = AppFixture::with_running_app(&[], &format!("[gate]\ncommand = {command}\nquiet = true"))
            .add_request_scenario("a", &["/a"]);
        assert_gate_fails(fixture.run_suite(&[]), "incomplete").assert_output_contains(cause);
    }
}

#[test]
fn allow_entry_applies_only_during_its_scenario() {
    let allow = "allow = [{ pattern = 'down', during = ['provoke'], reason = 'it stops the broker' }]";
    let fixture = AppFixture::with_log_file(&[], allow).add_request_scenario("provoke", &[FATAL]);
    fixture.append_to_registry("exclusive = true");
    let fixture = fixture.add_request_scenario("other", &[FATAL]);
    assert_eq!(read_gate_report(&fixture.run_suite(&["provoke"]).assert_exit_code(0))["allowances"][0]["hits"], 1);
    let report = read_gate_report(&assert_gate_fails(fixture.run_suite(&[]), "fatal"));
    assert_eq!((&report["fatal_lines"], &report["allowances"][0]["hits"]), (&1.into(), &1.into()));
}

#[test]
fn a_fatal_line_names_its_case_and_request() {
    let fixture = AppFixture::with_log_file(&[], "")
        .add_request_scenario("unrelated", &["/a"])
        .add_request_scenario("failing", &["/log?text=FATAL+in+$ID%0A"]);
    let output = assert_gate_fails(fixture.run_suite(&[]), "fatal");
    let line = &output.read_events("gate-line")[0];
    let request = output.read_events("request").into_iter().find(|request| request["id"] == line["request"]).unwrap();
    assert_eq!((&line["cases"], &request["case"]), (&serde_json::json!([1]), &1.into()));
    assert!(request["url"].as_str().unwrap().contains("/log"));
}

#[test]
fn off_reads_nothing_and_shows_its_reason() {
    let fixture =
        AppFixture::with_log_file(&[], "off = 'the vendor keeps the logs'").add_request_scenario("a", &[FATAL]);
    fixture
        .run_suite(&[])
        .assert_exit_code(0)
        .assert_output_contains("# SKIP")
        .assert_output_contains("the vendor keeps the logs");
}

#[test]
fn partial_secret_in_an_unterminated_line_is_not_shown() {
    for before in ["FATAL down ", "FATAL down\nat one\n"] {
        let fixture =
            AppFixture::with_running_app(&[], "[gate]\nfiles = ['app.log', 'other.log']\n[secrets.key]\nenv = 'KEY'");
        let fixture = fixture.add_request_scenario("a", &["/hold"]);
        fixture.write_file("other.log", "");
        let run = fixture.spawn_blocked_run(fixture.build_run_command(&[]).env("KEY", "correct-horse-battery"));
        fixture.write_file("other.log", format!("{before}key=correct-horse-batte"));
        fixture.release_blocked_run();
        assert_gate_fails(fixture.wait_for_output(run), "fatal")
            .assert_output_contains("FATAL down")
            .assert_output_excludes("correct-horse");
    }
}
