//! Running, starting, readiness and a container's lifecycle.

use super::{add_docker_scenario, assert_scenario_passes, create_suite, format_lane, list_leftover_objects};

#[test]
fn run_returns_the_exit_code_and_the_exact_output() {
    require_engine!();
    let output = assert_scenario_passes(
        &create_suite(),
        "pod",
        r#"const done = runShell("cat; echo $WORD $(pwd) $(id -u) >&2; exit 7", { stdin: "in", env: { WORD: "é" }, workdir: "/tmp", user: "app" });
        check.equal([done.exitCode, done.stdout, done.stderr], [7, "in", "é /tmp 1000\n"]);
        const binary = runShell("printf 'a\\377\\000b'");
        check.equal([...binary.stdoutBytes], [97, 255, 0, 98]);
        check.equal(binary.stdout, "a\ufffd\0b");
        const large = "0123456789abcdef".repeat(200_000);
        check.ok(docker.run({ image, args: ["cat"], stdin: large }).stdout === large, "both ways at once");
        check.matches(captureError(() => docker.run({ image, command: ["absent"] })), "^failed: cannot start.*absent");"#,
    );
    assert!(output.read_events("evidence").iter().any(|event| event["text"].as_str().unwrap().contains("é /tmp 1000")));
}

#[test]
fn a_started_container_supports_every_lifecycle_call() {
    require_engine!();
    assert_scenario_passes(
        &create_suite(),
        "pod",
        r#"const server = startWeb({ name: "web" }), client = server.http(8080);
        const done = server.exec(["sh", "-c", "cat; echo $A >&2; exit 7"], { stdin: "in", env: { A: "b" } });
        check.equal([done.exitCode, done.stdout, done.stderr], [7, "in", "b\n"]);
        check.matches(captureError(() => server.exec(["absent"])), "^failed: cannot start `absent`.*not found");
        check.matches(captureError(() => server.exec(["true"], { user: "absent" })), "^failed: cannot start.*user absent");
        check.equal(server.exec(["sh", "-c", "exit 126"]).exitCode, 126);
        server.writeFile("/home/app/kept", "kept");

        server.pause();
        check.matches(captureError(() => client.get("/", { timeout: 300 })), "^timeout");
        server.unpause();
        check.status(client.get("/"), 200);

        server.restart();
        check.equal(client.get("/kept").text(), "kept", "the same client, the same files");
        check.equal(server.logs(), "listening on 8080\n".repeat(2));
        check.matches(captureError(() => server.waitForLog("listening", { times: 2, timeout: 100 })), "^timeout");

        server.stop();
        check.equal(server.wait().exitCode, 0, "it was asked to stop");
        check.matches(captureError(() => server.exec(["true"])), "^failed.*is not running");
        check.matches(captureError(() => client.get("/")), "^unreachable");

        const signalTarget = docker.start({ image, command: ["sh", "-c", "trap 'echo heard' HUP; echo up; while :; do sleep 0.1; done"], ready: { log: "up" } });
        signalTarget.kill("HUP");
        signalTarget.waitForLog(/HEARD/i);
        signalTarget.stop({ grace: 50 });
        check.equal(signalTarget.wait().exitCode, 137);"#,
    );
}

#[test]
fn start_returns_only_once_each_kind_of_condition_holds() {
    require_engine!();
    assert_scenario_passes(
        &create_suite(),
        "pod",
        r#"const startDelayed = (port, ready) => startWeb({ command: ["sh", "-c", "sleep 1; exec serve"], env: { PORT: port }, ready });
        const conditions = [{ port: 8000 }, { http: { port: 8001 } }, { healthy: true }, { command: ["wget", "-qO-", "http://localhost:8003/"] }];
        conditions.forEach((ready, index) => check.status(startDelayed(8000 + index, ready).http(8000 + index).get("/"), 200));

        const split = "printf REA; echo other >&2; sleep 0.2; echo DY; sleep 0.5; echo READY; sleep 600";
        const twice = docker.start({ image, command: ["sh", "-c", split], ready: { log: "^READY$", times: 2 } });
        check.equal(twice.logs().replace("other\n", ""), "READY\nREADY\n");
        check.matches(captureError(() => startIdle({ ready: { http: { port: 8004 } }, timeout: 200 })), "^timeout.*did not answer GET /");
        check.matches(captureError(() => startIdle({ ready: { healthy: true } })), "^invalid.*has no health check");"#,
    );
}

#[test]
fn a_container_that_exits_before_it_is_ready_fails_immediately_with_its_last_lines() {
    require_engine!();
    assert_scenario_passes(
        &create_suite(),
        "pod",
        r#"for (const ready of [{ log: "never" }, { port: 81 }, { command: ["false"] }]) {
          const message = captureError(() => docker.start({ image, command: ["sh", "-c", "sleep 0.3; echo no config >&2; exit 3"], ready }));
          check.matches(message, "(?s)^failed.*exited with 3.*no config");
        }"#,
    );
}

#[test]
fn ordinary_servers_start_under_the_defaults() {
    require_engine!();
    assert_scenario_passes(
        &create_suite(),
        "pod",
        r#"docker.start({ image: "tapgate-test/redis", name: "cache", ready: { log: "Ready to accept" } });
        const database = docker.start({ image: "tapgate-test/postgres", name: "db", ready: { command: ["pg_isready", "-h", "localhost"] } });
        check.equal(docker.run({ image: "tapgate-test/redis", command: ["redis-cli", "-h", "cache", "ping"] }).stdout, "PONG\n");
        check.equal(database.exec(["psql", "-h", "db", "-Atc", "select 6 * 7"]).stdout, "42\n");

        const nginx = docker.start({ image: "tapgate-test/nginx", ready: { http: { port: 80 } } }).http(80);
        const large = "0123456789abcdef".repeat(300_000);
        check.status(nginx.put("/store/large", { body: large }), 201);
        check.ok(nginx.get("/store/large").text() === large, "a large body crosses both ways");
        const responses = http.all(Array.from({ length: 200 }, () => nginx.prepare("GET", "/")));
        check.ok(responses.every((response) => response.text() === "nginx\n"), "200 connections at once");"#,
    );
}

#[test]
fn a_timeout_or_excess_output_stops_the_process() {
    require_engine!();
    let project = create_suite();
    project.append_to_registry("max_body = \"1MiB\"");
    add_docker_scenario(&project, "overflow", "pod", r#"runShell("yes");"#);
    add_docker_scenario(&project, "exec-overflow", "pod", r#"startIdle().exec(["yes"]);"#);
    add_docker_scenario(
        &project,
        "late",
        "pod",
        r#"check.matches(captureError(() => runShell("sleep 600", { timeout: 100 })), "^timeout");
        const stuck = startIdle();
        check.matches(captureError(() => stuck.exec(["sleep", "600"], { timeout: 100 })), "^timeout");
        check.equal(stuck.wait().exitCode, 137, "the command was killed with its container");"#,
    );
    add_docker_scenario(
        &project,
        "verbose",
        "pod",
        r#"const verbose = docker.start({ image, command: ["sh", "-c", "seq 1000000; sleep 600"], ready: { log: "^1000000$" } });
        check.ok(verbose.logs().length <= 1 << 20 && verbose.logs().endsWith("1000000\n"), "the end is kept");"#,
    );
    let output = project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_failed("overflow", "max_body")
        .assert_case_failed("exec-overflow", "max_body")
        .assert_case_passed("late")
        .assert_case_passed("verbose");
    let log = output
        .read_events("attachment")
        .into_iter()
        .find(|event| event["path"].as_str().unwrap().contains("verbose"))
        .unwrap();
    assert!(output.read_report_file(log["path"].as_str().unwrap()).ends_with("999999\n1000000\n"));
    assert_eq!(list_leftover_objects(&project), [""; 0]);
}

#[test]
fn an_invalid_spec_gets_a_specific_error() {
    require_engine!();
    assert_scenario_passes(
        &create_suite(),
        "pod",
        r#"const checkRejected = (options, message) => check.matches(captureError(() => startIdle(options)), `^invalid.*${message}`);
        checkRejected({ mounts: { "/data": docker.volume(), "/x/../data/": docker.out() } }, "two mounts have the target /data");
        checkRejected({ mounts: { data: docker.volume() } }, "not an absolute path");
        checkRejected({ mounts: { "/": docker.volume() } }, "nothing can be mounted");
        checkRejected({ mounts: { "/a": docker.volume().readOnly() }, files: { "/a/b": "" } }, "mounted read-only");
        checkRejected({ name: "a b" }, "cannot be a host name");
        checkRejected({ image: "Not An Image" }, "not an image reference");
        checkRejected({ env: { "A=B": "" } }, "environment variable");
        checkRejected({ ready: { log: "(" } }, "not a regular expression");
        checkRejected({ command: [] }, "command is empty");
        const first = startIdle({ name: "first", ports: [80] });
        checkRejected({ ports: [80] }, "both declare port 80");
        checkRejected({ name: "first" }, "running already");
        check.matches(captureError(() => first.disconnect()), "^invalid.*a pod has one network");"#,
    );
}

#[test]
fn python_and_its_options_reach_the_same_host() {
    require_engine!();
    let project = create_suite();
    project.append_to_registry(&format_lane("private", ", network = \"private\""));
    project
        .write_file("scenarios/it/note.txt", "noted")
        .write_file("scenarios/it/scenario.py", include_str!("scenario.py"));
    project
        .append_to_registry("[scenarios.it]\nsource = \"scenarios/it\"\nlane = \"private\"")
        .run_suite(&[])
        .assert_exit_code(0);
}

#[test]
fn rust_and_its_builders_reach_the_same_host() {
    require_engine!();
    let registry = crate::support::get_repository_root().join("host/tests/all/docker/rust/registry.toml");
    crate::support::Project::empty()
        .run_suite(&["--build", "--registry", registry.to_str().unwrap()])
        .assert_exit_code(0)
        .assert_case_passed("it");
}

#[test]
fn a_container_is_ready_by_a_line_that_it_prints_as_it_exits() {
    require_engine!();
    let body = "const command = ['sh', '-c', 'printf REA; sleep 0.1; printf DY'];
        const brief = docker.start({ image, command, ready: { log: '^READY$' } });
        check.equal(brief.wait().exitCode, 0);";
    assert_scenario_passes(&create_suite(), "pod", body);
}
