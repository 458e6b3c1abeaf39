//! The gate on a third-party server and its own logs.

use super::{AppFixture, LANE, assert_gate_fails, read_gate_report};
use crate::support::{check_prerequisite, find_free_port, find_program};

/// `access_log` holds the arguments of that directive. A request for `/pipe` makes nginx log at `crit`.
fn create_fixture(daemon: bool, access_log: &str) -> Option<AppFixture> {
    let nginx = find_program("nginx");
    let nginx = check_prerequisite("nginx", nginx.is_some()).then(|| nginx.unwrap())?;
    let fixture = AppFixture::new();
    let port = find_free_port();
    let temp_paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path temp;"));
    let user = if rustix::process::geteuid().is_root() { "user root;" } else { "" };
    let configuration = format!(
        "{user} daemon {}; pid nginx.pid; error_log error.log; events {{}}
         http {{ {} access_log {access_log};
           server {{ listen 127.0.0.1:{port}; root www; error_page 404 =200 /index.html;
             location = /healthz {{ return 204; }} }} }}",
        if daemon { "on" } else { "off" },
        temp_paths.join(" "),
    );
    fixture.write_file("nginx.conf", configuration).write_file("www/index.html", "hello");
    let fifo = std::process::Command::new("mkfifo").arg(fixture.resolve_path("www/pipe")).status().unwrap();
    assert!(fifo.success());

    let command = format!("'{}', '-p', '.', '-c', 'nginx.conf', '-e', 'error.log'", nginx.display());
    let stop = if daemon { format!("stop = [{command}, '-s', 'stop']") } else { String::new() };
    let surface = format!("[surfaces.api]\nurl = 'http://127.0.0.1:{port}'\nhealth = '/healthz'");
    let gate = "[gate]\nfiles = ['access.log', 'error.log']\nsettle = '0s'";
    fixture.write_file("registry.toml", format!("[app]\nstart = [{command}]\n{stop}\n{surface}\n{gate}\n{LANE}"));
    Some(fixture.add_request_scenario("pages", &["/", "/?fatalities"]).add_request_scenario("hidden-error", &["/pipe"]))
}

#[test]
fn critical_record_fails_the_run_despite_status_200() {
    let Some(fixture) = create_fixture(false, "access.log") else { return };
    fixture.run_suite(&["pages"]).assert_exit_code(0);
    assert_gate_fails(fixture.run_suite(&[]), "fatal")
        .assert_output_contains("[crit]")
        .assert_output_contains("is not a regular file");
    assert!(!fixture.resolve_path("nginx.pid").exists());
}

#[test]
fn a_daemon_with_a_buffered_log_is_awaited_and_stopped() {
    let Some(fixture) = create_fixture(true, "access.log combined buffer=64k flush=500ms") else { return };
    let report = read_gate_report(&fixture.run_suite(&["pages"]).assert_exit_code(0));
    let access = report["sources"].as_array().unwrap().iter().find(|source| source["name"] == "access.log").unwrap();
    assert!(access["bytes"].as_u64() > Some(0));
    crate::support::wait_until("nginx has stopped", || !fixture.resolve_path("nginx.pid").exists());
}
