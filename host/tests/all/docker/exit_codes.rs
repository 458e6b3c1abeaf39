//! A non-zero exit code or a 5xx response of a container that the scenario does not check.

use super::{add_docker_scenario, assert_scenario_passes, create_suite, list_leftover_objects};

/// `crash()` makes the container from `startSidecar()` exit with 3, and returns once it has.
/// The FIFO in a shared volume blocks the reader until the sidecar's process has ended.
const HELPERS: &str = r#"const mounts = { "/shared": docker.volume() };
    const script = "trap : HUP; cd /shared; rm -f alive stop; mkfifo alive; exec 3<>alive; echo up; until [ -e stop ]; do sleep 0.05; done; echo out of memory; exit 3";
    const startSidecar = () => docker.start({ image, name: "sidecar", command: ["sh", "-c", script], mounts, ready: { log: "up" } });
    const crash = () => runShell("exec </shared/alive; touch /shared/stop; cat; sleep 1", { mounts });
    check.ok(true);"#;

#[test]
fn a_non_zero_exit_that_the_scenario_does_not_check_fails_the_case() {
    require_engine!();
    let project = create_suite();
    let scenarios = [
        ("crashed", "startSidecar(); crash();"),
        ("stopped-later", "const sidecar = startSidecar(); crash(); sidecar.stop();"),
        ("restarted", "const sidecar = startSidecar(); crash(); sidecar.restart();"),
        ("reloaded", "startSidecar().kill('HUP'); crash();"),
        ("waited", "const sidecar = startSidecar(); crash(); sidecar.wait();"),
        ("run", "runShell('echo out of memory >&2; exit 3');"),
        ("exec", "startIdle().exec(['sh', '-c', 'echo out of memory; exit 3']);"),
    ];
    for (id, body) in scenarios {
        add_docker_scenario(&project, id, "pod", &format!("{HELPERS}\n{body}"));
    }
    let mut output = project.run_suite(&[]).assert_exit_code(1);
    for (id, _) in scenarios {
        output = output
            .assert_case_failed(id, "exited with 3, and the scenario did not check it")
            .assert_case_failed(id, "out of memory");
    }
    assert_eq!(list_leftover_objects(&project), [""; 0]);
}

#[test]
fn an_exit_that_is_checked_or_requested_passes() {
    require_engine!();
    let body = "const sidecar = startSidecar();
        crash();
        check.equal(sidecar.wait().exitCode, 3);
        sidecar.restart();
        sidecar.kill();
        sidecar.wait();
        startIdle().stop({ grace: 10 });
        const target = startIdle(), exitCodes = [1, 0];
        check.eventually(() => { target.exec(['sh', '-c', `exit ${exitCodes.shift()}`]); return exitCodes.length === 0; });
        check.equal(runShell('echo refused >&2; exit 1').stderr, 'refused\\n');";
    assert_scenario_passes(&create_suite(), "pod", &format!("{HELPERS}\n{body}"));
}

#[test]
fn an_unread_5xx_from_a_container_fails_the_case() {
    require_engine!();
    let project = create_suite();
    let body = r#"const files = { "/etc/test.conf": "user nginx; pid /nginx.pid; events {} http { access_log off; server { listen 80; return 503; } }" };
        const command = ["nginx", "-c", "/etc/test.conf", "-g", "daemon off;"];
        docker.start({ image: "tapgate-test/nginx", name: "web", command, files, ready: { port: 80 } }).http(80).get("/");
        check.ok(true);"#;
    add_docker_scenario(&project, "unread", "pod", body)
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_failed("unread", "GET http://web/ returned 503");
}
