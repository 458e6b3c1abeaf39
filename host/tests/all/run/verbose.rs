use crate::support::{Project, Server};

const SECRET: &str = "Zq7w9Kx2-verbose";

fn create_project(server: &Server) -> Project {
    let project = Project::new(&server.format_registry());
    project.append_to_registry("[secrets.token]\nenv = 'TOKEN'");
    // The error of a missing fixture quotes its path, which here spells out the secret.
    let body = format!(
        "check.status(http.surface('api').get('/'), 200);\ntry {{ context.fixture('{SECRET}\\n::error::x'); }} catch {{}}"
    );
    project.add_scenario("ping", "runtime", &body).append_to_registry("fixtures = 'scenarios'");
    project
}

#[test]
fn verbose_logs_each_operation_redacted_and_escaped() {
    let project = create_project(&Server::start_echo());
    let output = project.run_suite_with_env(&["--verbose"], &[("TOKEN", SECRET)]).assert_exit_code(0);
    for expected in ["starting the case", "http.send", "files.read-fixture", "[secret:token]"] {
        assert!(output.stderr.contains(expected), "no {expected:?} in:\n{}", output.stderr);
        assert!(!output.stdout.contains(expected), "{expected:?} is in:\n{}", output.stdout);
    }
    output.assert_output_excludes(SECRET).assert_output_excludes("\n::error").assert_output_excludes("tapgatesecret");
}

#[test]
fn nothing_is_logged_without_verbose() {
    let project = create_project(&Server::start_echo());
    project
        .run_suite_with_env(&[], &[("TOKEN", SECRET)])
        .assert_exit_code(0)
        .assert_output_excludes("starting the case");
}
