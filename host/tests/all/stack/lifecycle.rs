use std::os::unix::process::CommandExt;

use rustix::process::{Pid, Signal, kill_process_group};

use super::{AppFixture, LANE, assert_gate_fails};
use crate::support::{Project, find_free_port, wait_until};

const PID_FILES: [&str; 3] = ["app.pid", "child.pid", "daemon.pid"];
const DETACH: &str = "python3 app.py --log app.log > /dev/null 2>&1 &";
const STOP: &str = "stop = ['sh', '-c', 'echo stopping; kill $(cat app.pid); rm address']\n[gate]\nfiles = ['app.log']";

#[test]
fn started_application_is_gated_on_its_output_and_terminated_with_its_descendants() {
    let fixture = AppFixture::with_start_command("python3 app.py --children", "")
        .add_request_scenario("clean", &["/a"])
        .add_request_scenario("fatal", &["/log?text=FATAL%0A"]);
    fixture.run_suite(&["clean"]).assert_exit_code(0);
    assert_eq!(PID_FILES.map(|pid| fixture.is_alive(pid)), [false; 3]);
    assert_gate_fails(fixture.run_suite(&["fatal"]), "fatal");
}

#[test]
fn window_opens_at_launch_even_if_the_application_truncates_its_log() {
    for (options, verdict) in [("--banner FATAL", 1), ("--fresh --banner FATAL", 1), ("--fresh", 0), ("", 0)] {
        let fixture = AppFixture::with_start_command(
            &format!("python3 app.py --log app.log {options}"),
            "[gate]\nfiles = ['app.log']",
        );
        fixture.write_file("app.log", "FATAL last week\n");
        fixture
            .add_request_scenario("a", &["/a"])
            .run_suite(&[])
            .assert_exit_code(verdict)
            .assert_case_passed("a")
            .assert_output_excludes("last week");
    }
}

#[test]
fn startup_banner_does_not_count_as_log_growth() {
    let fixture = AppFixture::with_start_command("echo starting; python3 app.py --log app.log", "")
        .add_request_scenario("a", &["/a"]);
    assert_gate_fails(fixture.run_suite(&[]), "incomplete").assert_output_contains("wrong log");
}

#[test]
fn a_start_that_fails_shows_its_output_and_its_fatal_lines() {
    let run = |start: &str, app_keys: &str| {
        AppFixture::with_start_command(start, app_keys).add_request_scenario("a", &["/a"]).run_suite(&[])
    };
    run("echo port in use >&2; exit 5", "")
        .assert_exit_code(3)
        .assert_output_contains("error[application-exited]")
        .assert_output_contains("exited with status 5")
        .assert_output_contains("port in use");
    run("printf 'FATAL no config'; exit 1", "").assert_exit_code(1).assert_output_contains("FATAL no config");
    run("echo FATAL no disk > app.log; exit 1", "[gate]\nfiles = ['app.log']")
        .assert_exit_code(1)
        .assert_output_contains("FATAL no disk");
    run("echo migrating; sleep 600", "start_timeout = '1s'")
        .assert_exit_code(3)
        .assert_output_contains("error[surface-unhealthy]")
        .assert_output_contains("`api` is not healthy")
        .assert_output_contains("migrating");
}

#[test]
fn application_exit_ends_the_run() {
    let fixture = AppFixture::with_start_command("exec python3 app.py --children", "");
    fixture.add_scenario(
        "a",
        "runtime",
        "try { http.surface('api').get('/die'); } catch {}\ncheck.ok(true, 'went on');",
    );
    fixture
        .run_suite(&[])
        .assert_exit_code(3)
        .assert_output_contains("error[application-exited]")
        .assert_output_contains("the application exited with status 9")
        .assert_output_contains("out of memory");
    assert_eq!(PID_FILES.map(|pid| fixture.is_alive(pid)), [false; 3]);
}

#[test]
fn sigkill_terminates_all_processes_and_the_next_run_does_not_attach_to_orphans() {
    let fixture = AppFixture::with_start_command(
        "exec python3 app.py --children --delay-exit",
        "adapter = ['python3', 'adapter.py']",
    );
    let fixture = fixture.add_request_scenario("blocked", &["/hold"]).add_request_scenario("next", &["/a"]);
    let mut run = fixture.spawn_blocked_run(&mut fixture.build_run_command(&["blocked"]));
    let pids = [PID_FILES[0], PID_FILES[1], PID_FILES[2], "adapter.pid"]
        .map(|pid| (format!("first-{pid}"), fixture.read_file(pid)));
    run.kill().unwrap();
    run.wait().unwrap();
    fixture.run_suite(&["next"]).assert_exit_code(0);
    for (name, pid) in pids {
        fixture.write_file(&name, pid);
        assert!(!fixture.is_alive(&name), "{name}");
    }
}

#[test]
fn sigint_keeps_the_application_and_the_adapter_running_for_teardown() {
    let fixture = AppFixture::with_start_command("python3 app.py", "adapter = ['python3', 'adapter.py']")
        .add_request_scenario("blocked", &["/hold"]);
    let run = fixture.spawn_blocked_run(fixture.build_run_command(&[]).process_group(0));
    kill_process_group(Pid::from_child(&run), Signal::INT).unwrap();
    fixture.wait_for_output(run).assert_exit_code(130);
    // The teardown succeeds only if the application answered it.
    assert!(fixture.read_file("journal").contains("teardown done"));
    assert!(!fixture.is_alive("app.pid") && !fixture.is_alive("adapter.pid"));
}

#[test]
fn stop_command_runs_for_a_detached_application_even_after_sigkill() {
    let fixture = AppFixture::with_start_command(DETACH, STOP)
        .add_request_scenario("a", &["/a"])
        .add_request_scenario("blocked", &["/hold"]);
    fixture.run_suite(&["a"]).assert_exit_code(0);
    assert!(!fixture.resolve_path("address").exists());
    let mut run = fixture.spawn_blocked_run(&mut fixture.build_run_command(&["blocked"]));
    run.kill().unwrap();
    run.wait().unwrap();
    wait_until("it is stopped", || !fixture.is_alive("app.pid") && !fixture.resolve_path("address").exists());
}

#[test]
fn failed_stop_command_is_unverified() {
    let fixture = AppFixture::with_start_command("python3 app.py", "stop = ['sh', '-c', 'echo busy >&2; exit 2']")
        .add_request_scenario("a", &["/a"]);
    fixture
        .run_suite(&[])
        .assert_exit_code(3)
        .assert_output_contains("error[application-stop-failed]")
        .assert_output_contains("`stop` command exited with status 2")
        .assert_output_contains("busy");
    assert!(!fixture.is_alive("app.pid"));
}

#[test]
fn running_application_is_neither_started_nor_stopped_and_requires_a_log_source() {
    let fixture = AppFixture::with_running_app(&[], "[app]\nstart = ['touch', 'ran']\nstop = ['touch', 'ran']")
        .add_request_scenario("a", &["/a"]);
    assert_gate_fails(fixture.run_suite(&[]), "incomplete").assert_output_contains("was up already");
    fixture.append_to_registry("[gate]\nfiles = ['app.log']").run_suite(&[]).assert_exit_code(0);
    assert!(!fixture.resolve_path("ran").exists() && fixture.is_alive("app.pid"));
}

#[test]
fn an_unhealthy_stack_is_unverified_at_the_end_and_at_the_start() {
    let fixture = AppFixture::with_running_app(&[], "[app]\nhealth_timeout = '2s'\n[gate]\nfiles = ['app.log']")
        .add_request_scenario("a", &["/unhealthy"]);
    fixture.run_suite(&[]).assert_exit_code(3).assert_case_passed("a").assert_output_contains("answered 503");
    fixture.run_suite(&[]).assert_exit_code(3).assert_output_contains("answered 503");
    assert_eq!(fixture.read_file("app.log").matches("/unhealthy").count(), 1);
}

#[test]
fn programs_are_relative_to_cwd_and_only_needed_surfaces_must_be_healthy() {
    let fixture = AppFixture::new();
    fixture.write_executable("the shöp/serve", "#!/bin/sh\nexec python3 ../app.py\n");
    fixture.write_executable("the shöp/adapter", "#!/bin/sh\nexec python3 ../adapter.py\n");
    let app = "[app]\nstack = 'shop'\nstart = ['./serve']\nadapter = ['./adapter']\ncwd = 'the shöp'";
    let api = "[surfaces.api]\nurl_command = ['cat', 'address']\nhealth_command = ['test', '-e', 'app.pid']";
    fixture.write_file("registry.toml", format!("{app}\n{api}\n[surfaces.unused]\nurl_command = ['false']\n{LANE}"));
    fixture.add_request_scenario("a", &["/a"]).run_suite(&[]).assert_exit_code(0);
}

#[test]
fn missing_health_path_is_reported_early_and_still_polled() {
    let project = Project::empty();
    let port = find_free_port();
    let app = format!("[app]\nstart = ['python3', '-m', 'http.server', '--bind', '127.0.0.1', '{port}']");
    let api = format!("[surfaces.api]\nurl = 'http://127.0.0.1:{port}'\nhealth = '/booted'");
    project.write_file("registry.toml", format!("{app}\n{api}\n{LANE}")).add_scenario(
        "a",
        "runtime",
        "check.ok(true);",
    );
    let run = project.build_run_command(&[]).spawn().unwrap();
    let events = || std::fs::read_to_string(project.resolve_path("../report/events.jsonl")).unwrap_or_default();
    wait_until("the notice about the health path is emitted", || {
        events().contains("is up, but does not serve this path")
    });
    project.write_file("booted", "").wait_for_output(run).assert_exit_code(0);
}

#[test]
fn similar_output_lines_are_collapsed() {
    let start =
        "echo migrating; for n in $(seq 30); do echo \"12:00:$n no such path\"; echo \"GET /up id=a$n\"; done; exit 1";
    let output =
        AppFixture::with_start_command(start, "").add_request_scenario("a", &["/a"]).run_suite(&[]).assert_exit_code(3);
    output.assert_output_contains(
        "migrating\n  12:00:30 no such path  (and 29 like it)\n  GET /up id=a30  (and 29 like it)",
    );
}
