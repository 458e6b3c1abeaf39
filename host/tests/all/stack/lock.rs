use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command};

use rustix::process::Signal;
use serde_json::Value;

use super::{AppFixture, send_signal};
use crate::support::{Project, Server, get_binary_path, wait_until};

fn create_fixture(tables: &str) -> AppFixture {
    AppFixture::with_running_app(&[], &format!("{tables}\n[gate]\nfiles = ['app.log']"))
        .add_request_scenario("blocked", &["/hold"])
        .add_request_scenario("inner", &["/a"])
}

/// Its report directory differs from that of [`Project::run_suite`].
fn spawn_lock_holder(fixture: &AppFixture) -> Child {
    fixture.spawn_blocked_run(&mut fixture.build_command(&["run", "blocked"]))
}

fn list_lease_files(fixture: &AppFixture) -> Vec<PathBuf> {
    let files = fs::read_dir(fixture.get_state_directory().join("locks")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| !path.ends_with("guard")).collect()
}

fn backdate_lease(fixture: &AppFixture, minutes: i64) {
    let path = list_lease_files(fixture).into_iter().find(|path| path.extension().unwrap() == "claim").unwrap();
    let mut lease: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    lease["since"] = (jiff::Timestamp::now() - jiff::SignedDuration::from_mins(minutes)).to_string().into();
    fs::write(path, lease.to_string()).unwrap();
}

/// Creates another suite that shares the fixture's lock directory.
fn create_other_checkout(fixture: &AppFixture, tables: &str) -> (Project, Command) {
    let project = Project::new(&format!("{tables}\n[gate]\noff = 'no log'\n[lanes.none]"));
    project.add_scenario("a", "none", "check.ok(true, 'it ran');");
    let mut command = project.build_run_command(&[]);
    command.env("TAPGATE_STATE_DIR", fixture.get_state_directory());
    (project, command)
}

#[test]
fn one_of_twenty_concurrent_runs_acquires_the_lock() {
    let fixture = create_fixture("");
    let mut runs: Vec<Child> =
        (0..20).map(|_| fixture.build_command(&["run", "blocked", "--keep", "99"]).spawn().unwrap()).collect();
    wait_until("all but one have exited", || runs.iter_mut().filter_map(|run| run.try_wait().unwrap()).count() >= 19);
    fixture.release_blocked_run();
    let mut codes: Vec<i32> = runs.into_iter().map(|run| fixture.wait_for_output(run).exit_code).collect();
    codes.sort_unstable();
    assert_eq!(codes, [vec![0], vec![4; 19]].concat());
    assert_eq!(fixture.read_file("app.log").matches("/hold").count(), 1);
    assert_eq!(list_lease_files(&fixture), [] as [PathBuf; 0]);
}

#[test]
fn overlapping_keys_from_another_checkout_fail_and_name_the_holder() {
    let fixture = create_fixture("[app]\nstack = 'shop'");
    let run = spawn_lock_holder(&fixture);
    let id = list_lease_files(&fixture)[0].file_stem().unwrap().to_str().unwrap().to_owned();
    let same_address = fixture.read_file("address").replace("127.0.0.1", "localhost");
    let other_url = Server::start_echo().url;
    let late_origin_tables = format!("[app]\nstack = 'other'\n[surfaces.a]\nurl_command = ['echo', '{same_address}']");
    for (tables, code) in [
        (format!("[surfaces.a]\nurl = '{other_url}'\n[surfaces.b]\nurl = 'http://{same_address}/v2/'"), 4),
        ("[app]\nstack = 'shop'".into(), 4),
        (late_origin_tables, 4),
        (format!("[app]\nstack = 'other'\n[surfaces.a]\nurl = '{other_url}'"), 0),
    ] {
        let (project, mut command) = create_other_checkout(&fixture, &tables);
        let output = project.wait_for_output(command.spawn().unwrap()).assert_exit_code(code);
        if code == 4 {
            output.assert_output_contains(&format!("run {id}, pid {}, age ", run.id()));
        }
    }
    fixture.release_blocked_run();
    fixture.wait_for_output(run).assert_exit_code(0);
}

#[test]
fn killing_the_holder_releases_the_lock_immediately() {
    let fixture = create_fixture("[app]\nadapter = ['python3', 'adapter.py']");
    let mut run = spawn_lock_holder(&fixture);
    run.kill().unwrap();
    run.wait().unwrap();
    fixture.run_suite(&["inner"]).assert_exit_code(0);
    assert_eq!(list_lease_files(&fixture), [] as [PathBuf; 0]);
}

#[test]
fn child_inherits_the_lease_and_a_stale_token_is_rejected() {
    let fixture = create_fixture("[app]\nadapter = ['python3', 'adapter.py']");
    fixture.add_scenario(
        "outer",
        "runtime",
        "app.call('act', 'run-tapgate'); check.status(http.surface('api').get('/a'), 200);",
    );
    fixture.run_suite_with_env(&["outer"], &[("TAPGATE", get_binary_path().to_str().unwrap())]).assert_exit_code(0);
    assert!(fixture.read_file("inner-report/run.tap").contains("\nok 1 - inner"));

    let run = spawn_lock_holder(&fixture);
    fixture.run_suite_with_env(&["inner"], &[("TAPGATE_CLAIM", &fixture.read_file("token"))]).assert_exit_code(4);
    fixture.release_blocked_run();
    fixture.wait_for_output(run).assert_exit_code(0);
}

#[test]
fn expired_lease_can_be_taken_and_its_owner_is_unverified() {
    let fixture = create_fixture("");
    let run = spawn_lock_holder(&fixture);
    send_signal(&run, Signal::STOP);
    backdate_lease(&fixture, 118);
    let before = fixture.run_suite(&["inner"]);
    backdate_lease(&fixture, 121);
    let after = fixture.run_suite(&["inner"]);
    fixture.release_blocked_run();
    send_signal(&run, Signal::CONT);
    before.assert_exit_code(4).assert_output_contains("error[lock-held]").assert_output_contains("age 1h 58m");
    after.assert_exit_code(0);
    fixture
        .wait_for_output(run)
        .assert_exit_code(3)
        .assert_output_contains("error[lock-lost]")
        .assert_output_contains("lease on the stack is gone");
}

#[test]
fn owner_stops_with_teardown_before_its_lease_expires() {
    let fixture = create_fixture("[app]\nadapter = ['python3', 'adapter.py']");
    let run = spawn_lock_holder(&fixture);
    backdate_lease(&fixture, 116);
    fixture
        .wait_for_output(run)
        .assert_exit_code(3)
        .assert_output_contains("error[lock-expiring]")
        .assert_output_contains("about to expire");
    assert!(fixture.read_file("journal").contains("teardown done"));
}

#[test]
fn wait_for_lock_waits_for_the_holder_or_times_out() {
    let fixture = create_fixture("");
    let run = spawn_lock_holder(&fixture);
    fixture
        .run_suite(&["inner", "--wait-for-lock", "200ms"])
        .assert_exit_code(4)
        .assert_output_contains("error[lock-held]")
        .assert_output_contains("timed out after 200ms");

    let mut waiting =
        fixture.build_run_command(&["inner", "--wait-for-lock", "5m", "--format", "json"]).spawn().unwrap();
    let mut events = BufReader::new(waiting.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(events.any(|event| event.contains("waiting for the lock")));
    assert!(!fixture.read_file("app.log").contains("GET /a"));
    fixture.release_blocked_run();
    fixture.wait_for_output(run).assert_exit_code(0);
    events.for_each(drop);
    fixture.wait_for_output(waiting).assert_exit_code(0);
}
