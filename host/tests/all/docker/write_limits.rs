//! Limits on what a container writes, and what it leaves in `out/` or finds in a read-only mount.

use std::os::unix::net::UnixListener;

use super::{add_docker_scenario, create_suite, format_lane, list_leftover_objects};

#[test]
fn a_container_that_writes_without_end_is_killed_at_its_limit() {
    require_engine!();
    let project = create_suite();
    project.append_to_registry(&format_lane("small", r#", limits = { disk = "4MiB", output = "1MiB" }"#));
    let write_loop = |path: &str| format!("'while :; do head -c 500000 /dev/urandom >>{path}; sleep 0.1; done'");
    let scenarios = [
        ("layer", format!("runShell({});", write_loop("/tmp/data"))),
        ("volume", format!("runShell({}, {{ mounts: {{ '/v': docker.volume() }} }});", write_loop("/v/data"))),
        ("out", format!("runShell({}, {{ mounts: {{ '/out': docker.out() }} }});", write_loop("/out/data"))),
    ];
    for (id, body) in &scenarios {
        add_docker_scenario(&project, id, "small", body);
    }
    add_docker_scenario(&project, "output", "small", "startIdle({ command: ['yes'] }); for (;;);");
    let within_limit = "const mounts = { '/v': docker.volume() };
        check.equal(runShell('head -c 1000000 /dev/urandom >/v/a; truncate -s 1G /v/sparse; sleep 5', { mounts }).exitCode, 0);";
    add_docker_scenario(&project, "within", "small", within_limit);

    let mut output = project.run_suite(&[]).assert_exit_code(1).assert_case_passed("within");
    output = output.assert_case_failed("output", "printed more than 1MiB (lanes.small.docker.limits.output)");
    for (id, _) in &scenarios {
        output = output.assert_case_failed(id, "used more than 4MiB of disk space (lanes.small.docker.limits.disk)");
    }
    assert_eq!(list_leftover_objects(&project), [""; 0]);
}

#[test]
fn the_audit_shows_a_raised_write_limit() {
    let project = create_suite();
    project.append_to_registry(&format_lane("large", r#", limits = { disk = "8GiB", output = "2GiB" }"#));
    add_docker_scenario(&project, "it", "large", "check.ok(true);");
    project
        .run_tapgate(&["audit"])
        .assert_exit_code(0)
        .assert_output_contains("docker.limits.disk")
        .assert_output_contains("8GiB")
        .assert_output_contains("docker.limits.output");
}

#[test]
fn file_absent_finds_what_was_not_copied_from_the_volume() {
    require_engine!();
    let project = create_suite();
    let scenarios = [
        ("link", "runShell('ln -s /etc/passwd /out/found', { mounts });"),
        ("directory", "runShell('mkdir /out/found', { mounts });"),
        (
            "running",
            "startIdle({ command: ['sh', '-c', 'touch /out/found; echo up; sleep 600'], mounts, ready: { log: 'up' } });",
        ),
    ];
    for (id, body) in scenarios {
        let checks = "must.fileAbsent('other'); check.fileAbsent('found');";
        add_docker_scenario(
            &project,
            id,
            "pod",
            &format!("const mounts = {{ '/out': docker.out() }}; {body} {checks}"),
        );
    }
    let mut output = project.run_suite(&[]).assert_exit_code(1);
    for (id, _) in scenarios {
        output = output.assert_case_failed(id, "out/found is absent");
    }
}

#[test]
fn a_read_only_mount_that_contains_a_socket_is_refused() {
    require_engine!();
    let project = create_suite();
    project.write_file("data/run/note", "text");
    let _listener = UnixListener::bind(project.resolve_path("data/run/agent.sock")).unwrap();
    project.append_to_registry(&format_lane("mounts", r#", mounts = ["bound", "copied"]"#));
    project.append_to_registry("[mounts]\nbound = { source = 'data' }\ncopied = { source = 'data', mode = 'copy' }");
    for id in ["bound", "copied"] {
        let body = format!(
            "check.equal(runShell('ls /m/run', {{ mounts: {{ '/m': docker.hostMount('{id}') }} }}).stdout, 'note\\n');"
        );
        add_docker_scenario(&project, id, "mounts", &body);
    }
    project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed("copied")
        .assert_case_failed("bound", "socket or FIFO run/agent.sock");
}

#[test]
fn a_container_log_that_may_drop_lines_makes_the_gate_incomplete() {
    require_engine!();
    let name = format!("tapgate-test-non-blocking-{}", std::process::id());
    let options = ["run", "--detach", "--network", "none", "--log-opt", "mode=non-blocking", "--name", &name];
    super::run_docker(&[&options[..], &[super::BUSYBOX, "sleep", "600"]].concat());
    let project = crate::support::Project::new(&format!("[gate]\ncontainers = ['{name}']\n[lanes.plain]"));
    let output = project.add_scenario("it", "plain", "check.ok(true);").run_suite(&[]);
    super::run_docker(&["rm", "--force", &name]);
    output.assert_exit_code(1).assert_output_contains("incomplete").assert_output_contains("mode=non-blocking");
}
