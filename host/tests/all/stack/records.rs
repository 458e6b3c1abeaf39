//! The application's log records in the reports, and the gate's settings.

use super::{AppFixture, assert_gate_fails, read_gate_report};

const TRACEBACK: &str = "Traceback+(most+recent+call+last):%0A++File+%22app.py%22,+line+7,+in+bill%0AKeyError:+sku%0A";

#[test]
fn a_failed_case_shows_the_exception_in_every_report() {
    let fixture = AppFixture::with_log_file(&[], "");
    fixture.add_scenario(
        "bill",
        "runtime",
        &format!("check.status(http.surface('api').get('/log?text={TRACEBACK}'), 201);"),
    );
    let output = fixture.run_suite(&[]).assert_exit_code(1).assert_case_failed("bill", "KeyError: sku");
    let junit = output.read_report_file("junit.xml");
    assert!(junit.split("<testcase").nth(1).unwrap().contains("KeyError: sku"), "{junit}");
    assert!(output.read_report_file("cases/bill/scenario.tap").contains("#   KeyError: sku"));
    assert!(output.read_report_file("report.html").split("id=\"events\"").nth(1).unwrap().contains("KeyError: sku"));
    let terminal = fixture.run_suite(&["--format", "terminal"]).stdout;
    assert!(terminal.split("fatal gate").next().unwrap().contains("KeyError: sku"), "{terminal}");
}

#[test]
fn error_is_listed_in_every_report_and_fails_only_at_level_error() {
    let fixture =
        AppFixture::with_log_file(&[], "").add_request_scenario("a", &["/log?text=ERROR+payment+declined%0A"]);
    let output = fixture
        .run_suite(&["--format", "terminal"])
        .assert_exit_code(0)
        .assert_output_contains("logged 1 error")
        .assert_output_contains("ERROR payment declined");
    for file in ["run.tap", "junit.xml", "report.html"] {
        assert!(output.read_report_file(file).contains("ERROR payment declined"), "{file}");
    }
    fixture.write_file("strict.toml", "[gate]\nlevel = 'error'");
    assert_gate_fails(fixture.run_suite(&["--overlay", "strict.toml"]), "fatal")
        .assert_output_contains("ERROR payment declined");
}

#[test]
fn the_stored_log_is_redacted_and_survives_a_merge() {
    let fixture = AppFixture::with_running_app(&[], "[gate]\nfiles = ['app.log']\n[secrets.key]\nenv = 'KEY'");
    let fixture = fixture.add_request_scenario("a", &["/log?text=loaded+correct-horse-battery%0A"]);
    for index in 1..=2 {
        let arguments = ["run", "--shard", &format!("{index}/2"), "--report-dir", &format!("../{index}")];
        fixture
            .wait_for_output(fixture.build_command(&arguments).env("KEY", "correct-horse-battery").spawn().unwrap())
            .assert_exit_code(0);
    }
    let merged = fixture.run_tapgate(&["report", "--report-dir", "../report", "../1", "../2"]).assert_exit_code(0);
    let stored_log = merged.read_report_file(read_gate_report(&merged)["sources"][0]["path"].as_str().unwrap());
    assert!(stored_log.contains("loaded [secret:key]\n"), "{stored_log}");
}

#[test]
fn required_entry_without_a_hit_fails_a_run_and_a_merge() {
    let fixture =
        AppFixture::with_log_file(&[], "allow = [{ pattern = 'broker down', reason = 'provoked', required = true }]");
    let fixture = fixture.add_request_scenario("clean", &["/a"]);
    assert_gate_fails(fixture.run_suite(&[]), "incomplete").assert_output_contains("`broker down` is `required`");
    let run_shards = |fixture: &AppFixture| {
        for index in 1..=2 {
            fixture
                .run_tapgate(&["run", "--shard", &format!("{index}/2"), "--report-dir", &format!("../{index}")])
                .assert_exit_code(0);
        }
        fixture.run_tapgate(&["report", "--report-dir", "../report", "../1", "../2"])
    };
    run_shards(&fixture).assert_exit_code(1).assert_output_contains("`broker down` is `required`");
    run_shards(&fixture.add_request_scenario("provoke", &["/log?text=FATAL+broker+down%0A"])).assert_exit_code(0);
}

/// Starts an application whose SIGTERM handler runs `handler` and exits.
fn create_fixture_with_sigterm_handler(setup: &str, handler: &str) -> AppFixture {
    let fixture = AppFixture::with_start_command("exec python3 stopping.py", "").add_request_scenario("a", &["/a"]);
    let script = format!(
        "import os, signal, sys\n{setup}\ndef stop(*_):\n    {handler}\n    os._exit(0)\n\
         signal.signal(signal.SIGTERM, stop)\nimport app\n"
    );
    fixture.write_file("stopping.py", script);
    fixture
}

#[test]
fn the_window_closes_after_the_application_has_stopped() {
    let fixture = create_fixture_with_sigterm_handler("", "print('FATAL 3 orders were not saved', file=sys.stderr)");
    assert_gate_fails(fixture.run_suite(&[]), "fatal").assert_output_contains("3 orders were not saved");
    let fixture = create_fixture_with_sigterm_handler(
        "buffer = open(2, 'wb', 9999)\nbuffer.write(b'FATAL buffered\\n')",
        "buffer.flush()",
    );
    assert_gate_fails(fixture.run_suite(&[]), "fatal").assert_output_contains("FATAL buffered");
    let fixture = create_fixture_with_sigterm_handler("", "os.kill(os.getpid(), signal.SIGSEGV)");
    assert_gate_fails(fixture.run_suite(&[]), "fatal")
        .assert_output_contains("killed by signal 11 while it was being stopped");
}

#[test]
fn the_interruption_that_the_stop_causes_is_benign() {
    let output = create_fixture_with_sigterm_handler("", "raise KeyboardInterrupt").run_suite(&[]).assert_exit_code(0);
    assert!(
        output
            .read_report_file(read_gate_report(&output)["sources"][0]["path"].as_str().unwrap())
            .contains("KeyboardInterrupt")
    );
}

#[test]
fn a_stop_that_returns_early_is_awaited() {
    let start = "python3 app.py --log app.log --delay-exit >/dev/null 2>&1 &";
    let fixture = AppFixture::with_start_command(
        start,
        "stop = ['sh', '-c', 'kill $(cat app.pid)']\n[gate]\nfiles = ['app.log']",
    );
    let fixture = fixture.add_request_scenario("a", &["/a"]);
    fixture.run_suite(&[]).assert_exit_code(0);
    assert!(std::net::TcpStream::connect(fixture.read_file("address")).is_err());
}

#[test]
fn settle_defaults_to_two_seconds_in_ci() {
    let fixture = AppFixture::with_log_file(&[], "")
        .add_request_scenario("a", &["/log-later?delay=1&text=FATAL+a+second+later%0A"]);
    let output = assert_gate_fails(fixture.run_suite_with_env(&[], &[("CI", "true")]), "fatal")
        .assert_output_contains("a second later");
    let effective: serde_json::Value = serde_json::from_str(&output.read_report_file("effective.json")).unwrap();
    assert_eq!(effective["gate"]["settle"], "2s");
}

#[test]
fn during_makes_its_scenario_exclusive() {
    let fixture = AppFixture::with_log_file(
        &[],
        "allow = [{ pattern = 'broker down', during = ['provoke'], reason = 'provoked' }]",
    );
    let request = "check.status(http.surface('api').get('/log?text=FATAL+broker+down%0A'), 200);";
    let sleep = "await new Promise((resolve) => setTimeout(resolve, 500));";
    fixture.add_scenario("provoke", "runtime", &format!("{sleep} {request} {sleep}")).add_scenario(
        "concurrent",
        "runtime",
        request,
    );
    let report = read_gate_report(&assert_gate_fails(fixture.run_suite(&["--jobs", "2"]), "fatal"));
    assert_eq!((&report["fatal_lines"], &report["allowances"][0]["hits"]), (&1.into(), &1.into()));
}

#[test]
fn an_overlay_adds_patterns_and_a_dropped_file_is_in_the_verdict() {
    let fixture =
        AppFixture::with_running_app(&[], "[gate]\nfiles = ['app.log', 'worker.log']\npatterns = ['outbox stalled']");
    let fixture = fixture
        .add_request_scenario("clean", &["/a"])
        .add_request_scenario("both", &["/log?text=outbox+stalled%0Aqueue+full%0A"]);
    fixture.write_file("local.toml", "[gate]\nfiles = ['app.log']\npatterns = ['queue full']");
    fixture
        .run_suite(&["--overlay", "local.toml", "clean"])
        .assert_exit_code(0)
        .assert_output_contains("clean; an overlay dropped worker.log from the gate");
    let output = assert_gate_fails(fixture.run_suite(&["--overlay", "local.toml", "both"]), "fatal");
    assert_eq!(read_gate_report(&output)["fatal_lines"], 2);
}
