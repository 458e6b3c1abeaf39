//! Signals, in the conditions that a terminal or a CI runner creates.

use std::process::Child;
use std::sync::{Arc, RwLock};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{MockResponse, Project, Server, wait_until};

fn send_signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

#[test]
fn sighup_interrupts_a_run_unless_it_is_ignored() {
    for (wrapper, expected_code) in [("nohup", 0), ("env --default-signal=HUP", 129)] {
        let response_lock = Arc::new(RwLock::new(()));
        let server_lock = response_lock.clone();
        let server = Server::start(move |_| {
            drop(server_lock.read());
            MockResponse::new(200, "")
        });
        let project = Project::new(&server.format_registry());
        // The timer keeps the case running after the response, while the signal is delivered.
        let body =
            "check.status(http.surface('api').get('/'), 200); await new Promise((wake) => setTimeout(wake, 1000));";
        project.add_scenario("blocked", "runtime", body);

        let guard = response_lock.write().unwrap();
        let child =
            project.build_wrapper_command(&["sh", "-c", &format!("exec {wrapper} \"$TAPGATE\" run")]).spawn().unwrap();
        wait_until("the request arrives", || !server.list_request_lines().is_empty());
        send_signal(&child, Signal::HUP);
        drop(guard);
        project.wait_for_output(child).assert_exit_code(expected_code);
    }
}

#[test]
fn sigterm_ends_a_run_whose_output_is_not_read() {
    // With one case, the run is over and only its reports are blocked. With many, the cases block too.
    for repeat_count in ["1", "2000"] {
        let project = Project::new("[lanes.a]");
        project.add_scenario("verbose", "a", "for (let n = 0; n < 300; n++) check.ok(true, `${n}`.padEnd(500, '.'));");
        let script = "exec \"$TAPGATE\" run --format json --report-dir ../report --repeat $0 2>&1";
        let mut child = project.build_wrapper_command(&["sh", "-c", script, repeat_count]).spawn().unwrap();
        let stdout = child.stdout.take().unwrap();
        wait_until("the pipe fills up", || rustix::io::ioctl_fionread(&stdout).unwrap() >= 32 << 10);

        send_signal(&child, Signal::TERM);
        wait_until("tapgate exits", || child.try_wait().unwrap().is_some());
        let output = project.wait_for_output(child).assert_exit_code(143);
        assert!(output.read_report_file("run.tap").contains("interrupted"), "{}", output.read_report_file("run.tap"));
    }
}
