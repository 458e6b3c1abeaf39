//! Suites that must pass both under CPython's pytest and under tapgate.

use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::{create_project, find_environment};
use crate::support::{Project, Server, find_free_port, wait_until};

struct Httpbin {
    process: Child,
    url: String,
}

impl Httpbin {
    fn start(environment: &Path) -> Self {
        let port = find_free_port();
        let mut command = Command::new(environment.join("bin/flask"));
        command.args(["--app", "httpbin", "run", "--port", &port.to_string()]);
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let server = Self { process, url: format!("http://127.0.0.1:{port}") };
        wait_until("httpbin listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        server
    }
}

impl Drop for Httpbin {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn assert_both_runners_pass(project: &Project, variables: &[(&str, &str)]) {
    let mut command = Command::new(find_environment().unwrap().join("bin/pytest"));
    command.args(["-q", "-p", "no:cacheprovider", "tests"]).current_dir(project.get_suite_directory());
    let native_output = command.envs(variables.iter().copied()).env("PYTHONDONTWRITEBYTECODE", "1").output().unwrap();
    let native_report = String::from_utf8_lossy(&native_output.stdout);
    assert!(native_output.status.success(), "{native_report}");
    let output = project.run_suite(&[]).assert_exit_code(0);
    let passed_count = output.stdout.lines().filter(|line| line.starts_with("ok ") && line.contains("suite >")).count();
    assert!(native_report.contains(&format!("\n{passed_count} passed")), "{passed_count}\n{native_report}");
}

#[test]
fn clients_behave_as_under_cpython() {
    let Some(environment) = find_environment() else { return };
    let server = Httpbin::start(&environment);
    let closed_url = format!("http://127.0.0.1:{}", find_free_port());
    let registry = format!(
        "surfaces.api.url = '{}'\ngate.off = 'no log'\n\
         lanes.runtime.http = [{{ surface = 'api' }}, {{ url = '{closed_url}' }}]",
        server.url
    );
    let project = create_project(&registry, "test_httpbin.py", &format!("CLOSED_URL = '{closed_url}'")).unwrap();
    assert_both_runners_pass(&project, &[("BASE_URL", &server.url), ("CLOSED_URL", &closed_url)]);
}

#[test]
fn threads_and_tasks_behave_as_under_cpython() {
    let Some(project) = create_project(&Server::start_echo().format_registry(), "test_concurrency.py", "") else {
        return;
    };
    assert_both_runners_pass(&project, &[]);
}
