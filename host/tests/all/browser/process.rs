//! Finding, starting and stopping Chromium.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

use super::{create_project, find_chromium, serve_site};
use crate::support::{Project, Server, check_prerequisite, find_program, wait_until};

/// A wrapper executable that logs the process id and `HOME` of each launch.
struct LoggingLauncher(TempDir);

impl LoggingLauncher {
    /// Wraps the real Chromium, with a small JavaScript heap so that a page can exhaust it quickly.
    fn wrap_chromium(chromium: &Path) -> Self {
        Self::from_script(&format!("exec '{}' --js-flags=--max-old-space-size=64 \"$@\"", chromium.display()))
    }

    fn from_script(script: &str) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let script = format!("#!/bin/sh\necho \"$$ $HOME\" >>\"$0.log\"\n{script}\n");
        fs::write(directory.path().join("launch"), script).unwrap();
        for path in [directory.path(), &directory.path().join("launch")] {
            fs::set_permissions(path, Permissions::from_mode(0o777)).unwrap();
        }
        Self(directory)
    }

    fn add_to_registry(&self, project: &Project) {
        project.append_to_registry(&format!("[browser]\nexecutable = {:?}", self.0.path().join("launch")));
    }

    fn list_launches(&self) -> Vec<(String, PathBuf)> {
        let log = fs::read_to_string(self.0.path().join("launch.log")).unwrap_or_default();
        log.lines().filter_map(|line| line.split_once(' ')).map(|(pid, home)| (pid.into(), home.into())).collect()
    }

    /// Returns the command lines that contain the home directory of a launch.
    fn list_running_processes(&self) -> Vec<String> {
        let listing = Command::new("ps").args(["-e", "-ww", "-o", "args"]).output().unwrap().stdout;
        let logged_launches = self.list_launches();
        let uses_logged_home =
            |line: &&str| logged_launches.iter().any(|(_, home)| line.contains(home.to_str().unwrap()));
        String::from_utf8_lossy(&listing).lines().filter(uses_logged_home).map(Into::into).collect()
    }

    fn wait_for_cleanup(&self) {
        wait_until("no process is left", || self.list_running_processes().is_empty());
        assert!(self.list_launches().iter().all(|(_, home)| !home.exists()));
    }
}

const OPEN_HOME_PAGE: &str = "check.equal(browser.open('app').title, 'Home');";

#[test]
fn one_process_starts_when_needed_and_is_replaced_after_a_crash() {
    let Some(chromium) = find_chromium() else { return };
    let launcher = Arc::new(LoggingLauncher::wrap_chromium(&chromium));
    let server_launcher = launcher.clone();
    let project = create_project(&Server::start(move |request| {
        if request.target == "/crash" {
            Command::new("kill").args(["-KILL", &server_launcher.list_launches().pop().unwrap().0]).status().unwrap();
        }
        serve_site(request)
    }));
    launcher.add_to_registry(&project);
    project.add_scenario("idle", "web", "check.ok(true);");
    project.run_suite(&[]).assert_exit_code(0);
    assert_eq!(launcher.list_launches().len(), 0);

    project.add_scenario("one", "web", OPEN_HOME_PAGE).add_scenario("two", "web", OPEN_HOME_PAGE);
    project.run_suite(&[]).assert_exit_code(0);
    let launches_per_start = launcher.list_launches().len();
    assert!(launches_per_start <= 2, "one start, or two where the sandbox cannot run");
    launcher.wait_for_cleanup();

    project
        .add_scenario("crash", "web", "browser.open('app').goto('/crash'); check.ok(true);")
        .add_scenario("caught", "web", "try { browser.open('app', '/crash'); } catch {} check.ok(true);")
        .add_scenario("after", "web", OPEN_HOME_PAGE);
    let output = project
        .run_suite(&["--jobs", "1"])
        .assert_exit_code(1)
        .assert_case_passed("two")
        .assert_case_failed("crash", "the browser crashed");
    output.assert_case_failed("caught", "crashed during the case").assert_case_passed("after");
    assert_eq!(launcher.list_launches().len(), 4 * launches_per_start);
    launcher.wait_for_cleanup();
}

#[test]
fn chromium_is_sandboxed_or_reports_it_and_exits_with_tapgate() {
    let Some(chromium) = find_chromium() else { return };
    let launcher = LoggingLauncher::wrap_chromium(&chromium);
    let app = Server::start(serve_site);
    let project = create_project(&app);
    launcher.add_to_registry(&project);
    project.add_scenario(
        "hang",
        "web",
        "const page = browser.open('app'); page.setTimeout(170_000); page.byText('never').wait();",
    );

    let mut tapgate = project.build_run_command(&[]).spawn().unwrap();
    wait_until("the page is open", || !app.list_request_lines().is_empty());
    let is_unsandboxed = launcher.list_running_processes().iter().any(|line| line.contains("--no-sandbox"));
    assert_eq!(is_unsandboxed, launcher.list_launches().len() == 2, "the sandbox is tried first");
    tapgate.kill().unwrap();
    let output = project.wait_for_output(tapgate);
    assert_eq!(
        output.get_combined_output().contains("sandbox cannot run here"),
        is_unsandboxed,
        "{}",
        output.get_combined_output()
    );
    launcher.wait_for_cleanup();
}

#[test]
fn a_page_that_crashes_fails_only_its_case() {
    let Some(chromium) = find_chromium() else { return };
    let launcher = LoggingLauncher::wrap_chromium(&chromium);
    let project = create_project(&Server::start(serve_site));
    launcher.add_to_registry(&project);
    let body = "const page = browser.open('app'); page.setTimeout(170_000);
        page.evaluate('const all = []; for (;;) all.push(new Array(1 << 16).fill(0.5));');";
    project.add_scenario("out-of-memory", "web", body).add_scenario("passing", "web", OPEN_HOME_PAGE);
    project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_failed("out-of-memory", "the page crashed")
        .assert_case_passed("passing");
}

#[test]
fn without_chromium_a_case_cannot_be_verified() {
    let project = create_project(&Server::start(serve_site));
    project.add_scenario("home", "web", OPEN_HOME_PAGE);
    project
        .run_suite_with_env(&[], &[("PATH", "")])
        .assert_exit_code(3)
        .assert_output_contains("no Chromium or Chrome is on PATH");
    project.append_to_registry("[browser]\nexecutable = \"./missing\"");
    project.run_suite(&[]).assert_exit_code(3).assert_output_contains("there is no program `./missing`");
}

#[test]
fn a_failed_start_reports_its_cause_and_is_not_skipped() {
    let project = create_project(&Server::start(serve_site));
    let launcher = LoggingLauncher::from_script("echo 'libnss3.so: cannot open' >&2");
    launcher.add_to_registry(project.append_to_registry("skip_if_missing = true"));
    project.add_scenario("home", "web", "try { browser.open('app'); } catch {} check.ok(true);");
    project.run_suite(&[]).assert_exit_code(1).assert_case_failed("home", "libnss3.so: cannot open");
    assert_eq!(launcher.list_launches().len(), 1, "this error must not cause a retry without the sandbox");
}

#[test]
fn unsandboxed_chromium_does_not_run_as_root() {
    let Some(chromium) = find_chromium() else { return };
    let launcher = LoggingLauncher::from_script(&format!(
        "case \"$*\" in *--no-sandbox*) [ $(id -u) != 0 ] && exec '{}' \"$@\";; *) echo 'No usable sandbox!' >&2;; esac",
        chromium.display()
    ));
    let project = create_project(&Server::start(serve_site));
    launcher.add_to_registry(&project);
    project
        .add_scenario("home", "web", OPEN_HOME_PAGE)
        .run_suite(&[])
        .assert_exit_code(0)
        .assert_output_contains("sandbox cannot run here");
}

#[test]
fn chromium_runs_as_root_with_a_notice_when_setuid_is_not_permitted() {
    let Some(_) = find_chromium() else { return };
    if !check_prerequisite(
        "a root with setpriv",
        rustix::process::geteuid().is_root() && find_program("setpriv").is_some(),
    ) {
        return;
    }
    let project = create_project(&Server::start(serve_site));
    project.add_scenario("home", "web", OPEN_HOME_PAGE);
    let script = "exec setpriv --bounding-set=-chown,-setuid,-setgid --inh-caps=-all \"$TAPGATE\" run";
    let tapgate = project.build_wrapper_command(&["sh", "-c", script]).spawn().unwrap();
    project.wait_for_output(tapgate).assert_exit_code(0).assert_output_contains("pages run without it, and as root");
}
