//! The lock, the gate, the adapter and the application's lifecycle, with real processes.

mod adapter;
mod gate;
mod lifecycle;
mod lock;
mod nginx;
mod records;
mod scan;

use std::ops::Deref;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::{CommandOutput, Project, wait_until};

const LANE: &str = "[lanes.runtime]\nhttp = [{ surface = 'api' }]";

/// Appends the lane to `tables`. It may call the adapter if there is one.
fn append_lane(tables: &str) -> String {
    format!("{tables}\n{LANE}\n{}", if tables.contains("adapter = ") { "app = ['act']" } else { "" })
}

/// A suite whose application is `fixtures/app.py`.
struct AppFixture {
    project: Project,
    app: Option<Child>,
}

impl AppFixture {
    fn new() -> Self {
        let project = Project::empty();
        project
            .write_file("app.py", include_str!("fixtures/app.py"))
            .write_file("adapter.py", include_str!("fixtures/adapter.py"));
        Self { project, app: None }
    }

    /// The application is already running and logs to `app.log`. `tables` is appended to the registry.
    fn with_running_app(options: &[&str], tables: &str) -> Self {
        let mut fixture = Self::new();
        let mut command = Command::new("python3");
        command
            .args(["app.py", "--log", "app.log"])
            .args(options)
            .current_dir(fixture.get_suite_directory())
            .stderr(Stdio::null());
        fixture.app = Some(command.spawn().unwrap());
        fixture.wait_for_file("address");
        let surface = format!("[surfaces.api]\nurl = 'http://{}'\nhealth = '/healthz'", fixture.read_file("address"));
        fixture.write_file("registry.toml", append_lane(&format!("{surface}\n{tables}")));
        fixture
    }

    fn with_log_file(options: &[&str], gate_keys: &str) -> Self {
        Self::with_running_app(options, &format!("[gate]\nfiles = ['app.log']\n{gate_keys}"))
    }

    /// tapgate starts the application, with the shell command `start`. `app_keys` is appended to `[app]`.
    fn with_start_command(start: &str, app_keys: &str) -> Self {
        let fixture = Self::new();
        let surface = "[surfaces.api]\nurl_command = ['cat', 'address']\nhealth = '/healthz'";
        let app = format!("[app]\nstack = 'shop'\nstart = ['sh', '-c', {start:?}]\n{app_keys}");
        fixture.write_file("registry.toml", append_lane(&format!("{app}\n{surface}")));
        fixture
    }

    /// Adds a scenario that requests `paths` and passes.
    fn add_request_scenario(self, id: &str, paths: &[&str]) -> Self {
        self.add_scenario(
            id,
            "runtime",
            &format!("for (const path of {paths:?}) check.status(http.surface('api').get(path), 200);"),
        );
        self
    }

    /// Starts a run of the scenario `blocked`, which lasts until [`Self::release_blocked_run`].
    fn spawn_blocked_run(&self, command: &mut Command) -> Child {
        let run = command.spawn().unwrap();
        self.wait_for_file("holding");
        run
    }

    fn release_blocked_run(&self) {
        self.write_file("release", "");
    }

    fn wait_for_file(&self, name: &str) {
        wait_until(&format!("{name} exists"), || self.resolve_path(name).exists());
    }

    /// Returns whether the process whose id is in `pid_file` is running.
    fn is_alive(&self, pid_file: &str) -> bool {
        let ps_output =
            Command::new("ps").args(["-o", "stat=", "-p", self.read_file(pid_file).trim()]).output().unwrap();
        !matches!(ps_output.stdout.trim_ascii(), [] | [b'Z', ..])
    }
}

impl Deref for AppFixture {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

impl Drop for AppFixture {
    fn drop(&mut self) {
        if let Some(app) = &mut self.app {
            let _ = app.kill();
            let _ = app.wait();
        }
    }
}

fn send_signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

fn read_gate_report(output: &CommandOutput) -> Value {
    let [report] = output.read_events("gate-finished").try_into().unwrap();
    report
}

/// Asserts that every scenario passed, so that only the gate failed the run.
#[track_caller]
fn assert_gate_fails(output: CommandOutput, verdict: &str) -> CommandOutput {
    assert_eq!(read_gate_report(&output)["verdict"], verdict, "{}", output.get_combined_output());
    assert!(
        output.read_events("case-finished").iter().all(|case| case["outcome"] == "passed"),
        "{}",
        output.get_combined_output()
    );
    output.assert_exit_code(1)
}
