//! Containers' logs under the gate.

use std::collections::HashSet;
use std::process::Command;

use tapgate_config::text::generate_random_hex;

use super::{BUSYBOX, add_docker_scenario, create_suite, run_docker};
use crate::support::{MockResponse, Project, Server, get_repository_root};

/// The application's containers, which tapgate did not create. A request to the surface triggers the test's action.
struct Stack {
    name: String,
}

impl Stack {
    fn new() -> Self {
        Self { name: format!("tapgate-test-{}", generate_random_hex::<6>()) }
    }

    /// Creates a suite whose only case triggers `action`.
    fn create_suite(&self, gate: &str, action: impl Fn(&str) + Send + Sync + 'static) -> Project {
        let name = self.name.clone();
        let server = Server::start(move |_| {
            action(&name);
            MockResponse::new(200, "")
        });
        let gate = format!("{}\nquiet = true", gate.replace("NAME", &self.name));
        let project = Project::new(&server.format_registry().replace("off = \"no log\"", &gate));
        project.append_to_registry("timeout = \"4m\"").add_scenario(
            "it",
            "runtime",
            r#"check.status(http.surface("api").get("/"), 200);"#,
        );
        project
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        for id in run_docker(&[
            "ps",
            "--all",
            "--quiet",
            "--filter",
            &format!("label=com.docker.compose.project={}", self.name),
        ])
        .lines()
        {
            let _ = Command::new("docker").args(["rm", "--force", id]).output();
        }
    }
}

/// Starts the container `<stack>-<replica>`, labelled as Compose would. It runs each script that `run_script` submits.
fn start_replica(stack: &str, service: &str, replica: &str, options: &[&str]) {
    let name = format!("{stack}-{replica}");
    let project = format!("com.docker.compose.project={stack}");
    let service = format!("com.docker.compose.service={service}");
    let common_args =
        ["run", "--detach", "--network", "none", "--name", &name, "--label", &project, "--label", &service];
    let main_loop = "trap 'exit 0' TERM; while sleep 0.05; do [ -f /script ] && . /script && rm /script; done";
    let replica = ["--label", "com.docker.compose.oneoff=False"];
    run_docker(&[&common_args[..], &replica, options, &[BUSYBOX, "sh", "-c", main_loop]].concat());
}

fn run_script(stack: &str, replica: &str, script: &str) {
    let submit_script = "echo \"$0\" >/next; mv /next /script; while [ -f /script ]; do sleep 0.05; done";
    // If the script exits the container, this command fails, so its status is ignored.
    Command::new("docker")
        .args(["exec", &format!("{stack}-{replica}"), "sh", "-c", submit_script, script])
        .output()
        .unwrap();
}

fn get_fatal_line_count(output: &crate::support::CommandOutput) -> u64 {
    output.read_events("gate-finished")[0]["fatal_lines"].as_u64().unwrap()
}

#[test]
fn a_named_container_is_read_from_the_window_start_each_line_once_across_restarts() {
    require_engine!();
    // The keyword spans the offset at which the engine splits a long line.
    const PRINT_LONG_LINE: &str = "printf '%16382sFATAL straddles\\n' ''";
    for options in [&[][..], &["--tty"]] {
        let stack = Stack::new();
        start_replica(&stack.name, "app", "1", options);
        run_script(&stack.name, "1", "echo FATAL before the window");
        stack
            .create_suite("containers = [\"NAME-1\"]", |name| run_script(name, "1", "echo fine"))
            .run_suite(&[])
            .assert_exit_code(0);

        let project = stack.create_suite("containers = [\"NAME-1\"]", |name| {
            run_script(name, "1", "printf FA; sleep 0.1; echo TAL in two writes");
            run_docker(&["restart", &format!("{name}-1")]);
            run_script(name, "1", PRINT_LONG_LINE);
            run_script(name, "1", "echo FATAL last words >&2; exit 0");
        });
        let output = project
            .run_suite(&[])
            .assert_exit_code(1)
            .assert_case_passed("it")
            .assert_output_contains("FATAL last words")
            .assert_output_excludes("before the window");
        assert_eq!(get_fatal_line_count(&output), 3, "{}", output.get_combined_output());
    }
}

#[test]
fn a_compose_service_is_read_in_every_replica_new_ones_included() {
    require_engine!();
    let stack = Stack::new();
    start_replica(&stack.name, "worker", "1", &[]);
    start_replica(&stack.name, "other", "other", &[]);
    let project = stack.create_suite("compose = { project = \"NAME\", services = [\"worker\"] }", |name| {
        run_script(name, "other", "echo FATAL in a service that is not gated");
        run_script(name, "1", "echo FATAL in the first");
        run_docker(&["rm", "--force", &format!("{name}-1")]);
        start_replica(name, "worker", "2", &[]);
        run_script(name, "2", "echo FATAL in its successor");
    });
    let output = project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_output_contains("in its successor")
        .assert_output_excludes("not gated");
    assert_eq!(
        (get_fatal_line_count(&output), &output.read_events("gate-finished")[0]["reasons"]),
        (2, &serde_json::json!([]))
    );
}

#[test]
fn a_log_that_is_missing_unreadable_or_truncated_is_incomplete() {
    require_engine!();
    let stack = Stack::new();
    start_replica(&stack.name, "mute", "mute", &["--log-driver", "none"]);
    start_replica(&stack.name, "app", "1", &[]);
    for (gate, cause) in [
        ("containers = [\"NAME-absent\"]", "no running container"),
        ("compose = { project = \"NAME-absent\" }", "no running container"),
        ("compose = { project = \"NAME\", services = [\"app\", \"absent\"] }", "service absent"),
        ("containers = [\"NAME-mute\"]", "does not support reading"),
    ] {
        stack
            .create_suite(gate, |_| {})
            .run_suite(&[])
            .assert_exit_code(1)
            .assert_case_passed("it")
            .assert_output_contains("incomplete")
            .assert_output_contains(cause);
    }
    let project =
        stack.create_suite("containers = [\"NAME-1\"]", |name| drop(run_docker(&["kill", &format!("{name}-1")])));
    project.run_suite(&[]).assert_exit_code(1).assert_output_contains("exited with 137");
    project
        .run_suite_with_env(&[], &[("DOCKER_HOST", "unix:///nonexistent")])
        .assert_output_contains("error[docker-engine-missing]: the gate cannot read its containers");
}

#[test]
fn a_sidecar_is_gated_only_with_the_gate_option() {
    require_engine!();
    let project = create_suite();
    let script = r#""printf FA; echo noise >&2; sleep 0.1; printf 'TAL at the end'""#;
    add_docker_scenario(
        &project,
        "gated",
        "pod",
        &format!("check.equal(runShell({script}, {{ gate: true }}).exitCode, 0);"),
    );
    add_docker_scenario(
        &project,
        "free",
        "pod",
        &format!("check.equal(runShell({script}).exitCode, 0); startWeb({{ gate: true }}).restart();"),
    );
    project
        .run_suite(&["gated"])
        .assert_exit_code(1)
        .assert_case_passed("gated")
        .assert_output_contains("FATAL at the end");
    assert_eq!(project.run_suite(&["free"]).assert_exit_code(0).read_events("gate-finished")[0]["verdict"], "clean");
}

#[test]
fn in_the_compose_example_a_job_survives_its_broker_only_if_that_is_durable() {
    require_engine!();
    let project = Project::empty();
    let registry = get_repository_root().join("scenarios-wasm/jobs/registry.toml");
    let run = |durable| {
        let stack = Stack::new();
        let output = project.run_suite_with_env(
            &["--registry", registry.to_str().unwrap()],
            &[("JOBS_PROJECT", &stack.name), ("JOBS_DURABLE", durable)],
        );
        assert_eq!(run_docker(&["ps", "--all", "--quiet", "--filter", &format!("name={}", stack.name)]), "");
        output
    };
    let gate =
        run("yes").assert_exit_code(0).assert_case_passed("broker-restart").read_events("gate-finished").remove(0);
    assert_eq!(
        gate["sources"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|source| source["name"].as_str().unwrap().starts_with("container"))
            .count(),
        5
    );
    assert!(gate["allowances"][0]["hits"].as_u64().unwrap() > 0);
    run("no")
        .assert_exit_code(1)
        .assert_case_passed("job-runs")
        .assert_case_failed("broker-restart", "the job is still queued");
}

#[test]
fn a_gated_sidecar_does_not_satisfy_the_log_growth_check() {
    require_engine!();
    let project =
        Project::new(&Server::start_echo().format_registry().replace("off = \"no log\"", "files = [\"wrong.log\"]"));
    project
        .write_file("wrong.log", "")
        .append_to_registry("timeout = \"4m\"\ndocker = { images = [\"tapgate-test/*\"] }");
    add_docker_scenario(
        &project,
        "it",
        "runtime",
        r#"startWeb({ gate: true }); check.status(http.surface("api").get("/"), 200);"#,
    );
    project.run_suite(&[]).assert_exit_code(1).assert_case_passed("it").assert_output_contains("no log grew");
}

#[test]
fn a_container_in_a_crash_loop_is_not_clean() {
    require_engine!();
    let stack = Stack::new();
    let label = format!("com.docker.compose.project={}", stack.name);
    let options = ["run", "--detach", "--network", "none", "--restart", "always", "--label", &label];
    run_docker(&[&options[..], &["--name", &stack.name, BUSYBOX, "sh", "-c", "exit 1"]].concat());
    // The engine's restart delay doubles each time. After eight restarts it is longer than the run.
    let state = || run_docker(&["inspect", "--format", "{{.RestartCount}} {{.State.Restarting}}", &stack.name]);
    crate::support::wait_until("it has crashed often", || state().trim() == "8 true");
    let output = stack.create_suite("containers = [\"NAME\"]", |_| {}).run_suite(&[]);
    assert_ne!(output.exit_code, 0, "{}", output.get_combined_output());
}

#[test]
fn only_a_container_that_compose_started_counts_as_a_service() {
    require_engine!();
    let stack = Stack::new();
    let gate = "compose = { project = \"NAME\", services = [\"app\"] }";
    // These have the labels of `compose run`, and those of an image that Compose built.
    start_replica(&stack.name, "app", "run", &["--label", "com.docker.compose.oneoff=True"]);
    let labels = [format!("com.docker.compose.project={}", stack.name), "com.docker.compose.service=app".into()];
    run_docker(&[
        "run",
        "--detach",
        "--network=none",
        "--label",
        &labels[0],
        "--label",
        &labels[1],
        BUSYBOX,
        "sleep",
        "600",
    ]);
    // This has the labels of a scenario's container from an image that was committed from the service.
    start_replica(&stack.name, "app", "copy", &["--label", "tapgate.run=another"]);
    stack
        .create_suite(gate, |_| {})
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_output_contains("service app")
        .assert_output_contains("no running container");
}

#[test]
fn a_log_that_is_rotated_away_within_the_run_is_incomplete() {
    require_engine!();
    let stack = Stack::new();
    start_replica(
        &stack.name,
        "app",
        "1",
        &["--log-driver=json-file", "--log-opt=max-size=20k", "--log-opt=max-file=2"],
    );
    run_script(&stack.name, "1", "seq 2000");
    let gate = "containers = [\"NAME-1\"]";
    stack.create_suite(gate, |name| run_script(name, "1", "echo fine")).run_suite(&[]).assert_exit_code(0);
    stack
        .create_suite(gate, |name| run_script(name, "1", "seq 2000"))
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_output_contains("a larger `max-size`");
}

#[test]
fn no_line_is_missed_at_a_rotation_while_the_log_holds_the_window() {
    require_engine!();
    let stack = Stack::new();
    start_replica(
        &stack.name,
        "app",
        "1",
        &["--log-driver=json-file", "--log-opt=max-size=20k", "--log-opt=max-file=100"],
    );
    let project = stack.create_suite("containers = [\"NAME-1\"]", |name| {
        run_script(name, "1", "for part in $(seq 20); do seq 500; echo FATAL part $part.; done");
    });
    let output = project.run_suite(&[]).assert_exit_code(1);
    let distinct_lines: HashSet<_> =
        output.read_events("gate-line").iter().map(|line| line["text"].to_string()).collect();
    assert_eq!(
        (distinct_lines.len(), &output.read_events("gate-finished")[0]["reasons"]),
        (20, &serde_json::json!([]))
    );
}

#[test]
fn a_long_log_is_read_whole_and_once() {
    require_engine!();
    let stack = Stack::new();
    start_replica(&stack.name, "app", "1", &[]);
    run_script(&stack.name, "1", "seq 3000; echo FATAL before the window");
    let project = stack.create_suite("containers = [\"NAME-1\"]", |name| {
        run_script(name, "1", "echo FATAL first >&2; seq 3000; echo FATAL second; seq 3000; echo FATAL third; exit 0");
    });
    assert_eq!(get_fatal_line_count(&project.run_suite(&[]).assert_exit_code(1)), 3);
}

#[test]
fn a_line_in_the_engines_backlog_is_classified() {
    require_engine!();
    let stack = Stack::new();
    start_replica(&stack.name, "app", "1", &["--log-driver=json-file", "--log-opt=max-size=1g"]);
    let write_burst = |name: &str| run_script(name, "1", "yes | head -n 300000; echo FATAL behind it");
    stack
        .create_suite("containers = [\"NAME-1\"]", write_burst)
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_output_contains("FATAL behind it");
}

#[test]
fn a_container_is_read_while_the_application_is_stopped() {
    require_engine!();
    for (last_line, expected_exit_code) in [("FATAL 3 orders were not saved", 1), ("goodbye", 0)] {
        let stack = Stack::new();
        let name = &stack.name;
        let main_loop = format!("trap 'echo {last_line}; sleep 1; exit 143' TERM; while sleep 0.05; do :; done");
        let label = format!("--label com.docker.compose.project={name}");
        let project = stack.create_suite("containers = [\"NAME\"]", |_| {});
        project.write_file(
            "start.sh",
            format!("docker run -d --network none --name {name} {label} {BUSYBOX} sh -c \"{main_loop}\""),
        );
        let url =
            project.read_file("registry.toml").split('"').find(|text| text.starts_with("http")).unwrap().to_owned();
        // The surface has an address only between `start` and `stop`.
        let registry =
            project.read_file("registry.toml").replace(&format!("url = \"{url}\""), "url_command = ['cat', 'url']");
        project.write_file("registry.toml", registry).append_to_registry(&format!(
            "[app]\nstack = '{name}'\nstart = ['sh', '-c', 'sh start.sh && echo {url} > url']\n\
             stop = ['sh', '-c', 'docker stop {name} && docker rm {name} && rm url']"
        ));
        let output = project.run_suite(&[]).assert_exit_code(expected_exit_code);
        assert!(output.read_report_file(format!("logs/2-container-{name}.gate.log")).contains(last_line));
    }
}
