//! The application and the assertions that the report tests share.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, RwLock};

use crate::support::{CommandOutput, MockResponse, Project, Server, check_prerequisite, find_program, wait_until};

const INJECTION_TEXT: &str = "a # SKIP b # TODO\nok 9 - forged\n::error ::x ##[error] \u{7}\u{1b}[m\0\u{ffff} ]]> </script><script>window.forged=1</script>";

/// A suite against an application with a gated log.
pub struct ShopFixture {
    pub project: Project,
    pub server: Server,
    /// A request to `/held` blocks while a test holds the write lock.
    pub response_lock: Arc<RwLock<()>>,
}

impl ShopFixture {
    /// Adds a scenario for each of `names`. The part of a name before any `-` selects the scenario's body.
    pub fn with_scenarios(names: &[&str]) -> Self {
        let project = Project::empty();
        let response_lock = Arc::new(RwLock::new(()));
        project.write_file("app.log", "");
        let log = project.resolve_path("app.log");
        let server_lock = response_lock.clone();
        let has_failed_once = AtomicBool::new(false);
        let server = Server::start(move |request| {
            let level = if request.target == "/fatal" { "FATAL outbox stalled" } else { "INFO" };
            let line = format!("{level} {} id={}\n", request.target, request.get_header("x-request-id").unwrap_or("-"));
            let _ = File::options().append(true).open(&log).and_then(|mut log| log.write_all(line.as_bytes()));
            match request.target.as_str() {
                "/flaky" if !has_failed_once.swap(true, Ordering::SeqCst) => {
                    return MockResponse::new(503, "warming up");
                }
                "/hostile" => return MockResponse::new(500, INJECTION_TEXT),
                "/held" => drop(server_lock.read()),
                _ => {}
            }
            MockResponse::new(200, "fine")
        });
        let gate = "[gate]\nfiles = [\"app.log\"]\nsettle = \"0s\"";
        let lane = "[lanes.runtime]\nhttp = [{ surface = \"api\" }]";
        project.write_file("registry.toml", format!("[surfaces.api]\nurl = \"{}\"\n{gate}\n{lane}\n", server.url));
        for name in names {
            project.add_scenario(name, "runtime", &format_scenario_body(name.split('-').next().unwrap()));
        }
        Self { project, server, response_lock }
    }

    pub fn run_suite(&self, args: &[&str]) -> CommandOutput {
        self.project.run_suite(args)
    }

    /// Starts a run, and returns when its request to `/held` has arrived.
    pub fn start_blocked_run(&self, args: &[&str]) -> Child {
        let child = self.project.build_run_command(args).spawn().unwrap();
        wait_until("a case requests /held", || self.count_requests("/held") > 0);
        child
    }

    pub fn count_requests(&self, target: &str) -> usize {
        self.server.list_received_requests().iter().filter(|request| request.target == target).count()
    }
}

pub fn format_scenario_body(kind: &str) -> String {
    let format_request = |path: &str| format!("check.status(http.surface(\"api\").get(\"/{path}\"), 200);");
    match kind {
        "passes" | "fatal" | "flaky" | "held" => format_request(kind),
        "fails" => format!("check.equal(1 + 1, 3, \"sums add up\");\n{}", format_request("passes")),
        "skips" => "context.skip(\"not today # TODO\");".into(),
        "denied" => {
            format!("try {{ http.client().get(\"http://127.0.0.1:1/\"); }} catch {{}}\n{}", format_request("flaky"))
        }
        "hostile" => {
            let text = serde_json::json!(INJECTION_TEXT);
            format!(
                "log.warn({text}); context.writeOut(\"said.txt\", {text}); check.equal({text}, \"\", {text});\n{}",
                format_request(kind)
            )
        }
        _ => panic!("unknown scenario kind: {kind}"),
    }
}

/// Returns whether `program` accepts `file`, or `None` if `program` is not installed.
fn run_validator(program: &str, args: &[&str], file: &Path) -> Option<bool> {
    let program_path = find_program(program);
    check_prerequisite(program, program_path.is_some());
    let output = Command::new(program_path?).args(args).arg(file).output().unwrap();
    print!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    Some(output.status.success())
}

#[track_caller]
pub fn assert_validator_result(expected_success: bool, program: &str, args: &[&str], file: &Path) {
    let text = fs::read_to_string(file).unwrap();
    assert_eq!(
        run_validator(program, args, file).unwrap_or(expected_success),
        expected_success,
        "{program} on {}:\n{text}",
        file.display()
    );
}

/// Asserts that every report in `directory` is complete, and passes its standard parser only if `exit_code` is 0.
#[track_caller]
pub fn assert_reports_agree(directory: &Path, exit_code: i32) {
    assert_validator_result(exit_code == 0, "prove", &["--exec", "cat"], &directory.join("run.tap"));
    assert_validator_result(true, "xmllint", &["--noout"], &directory.join("junit.xml"));
    assert_validator_result(exit_code == 0, "junitparser", &["verify"], &directory.join("junit.xml"));
    let page = fs::read_to_string(directory.join("report.html")).unwrap();
    assert!(page.ends_with("</html>\n") && page.contains(&format!("<span>exit {exit_code}</span>")));
}

/// Returns the test points of a TAP stream, without their diagnostic blocks.
pub fn list_test_points(tap: &str) -> Vec<&str> {
    tap.lines().filter(|line| line.starts_with("ok ") || line.starts_with("not ok ")).collect()
}
