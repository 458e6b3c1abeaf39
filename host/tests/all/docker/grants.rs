//! Images, limits and secrets: each allowed, and denied.

use super::{
    add_docker_scenario, assert_scenario_passes, create_suite, format_lane, list_leftover_objects, read_all_reports,
};
use crate::support::Project;

const NO_ENGINE: [(&str, &str); 1] = [("DOCKER_HOST", "unix:///nonexistent/docker.sock")];

#[test]
fn a_denial_fails_the_case_even_when_caught_and_needs_no_engine() {
    let project = create_suite();
    project.append_to_registry("[lanes.bare]");
    let wrap_in_catch = |expression: &str| format!("captureError(() => {expression}); check.ok(true);");
    add_docker_scenario(&project, "other", "pod", &wrap_in_catch(r#"docker.run({ image: "redis:7" })"#));
    add_docker_scenario(
        &project,
        "look-alike",
        "pod",
        &wrap_in_catch(r#"docker.run({ image: "tapgate-test.invalid/busybox" })"#),
    );
    add_docker_scenario(&project, "no-grant", "bare", &wrap_in_catch("runShell('true')"));
    add_docker_scenario(&project, "volume", "bare", &wrap_in_catch("docker.volume()"));
    let output = project
        .run_suite_with_env(&[], &NO_ENGINE)
        .assert_exit_code(1)
        .assert_case_failed("other", "docker.images")
        .assert_case_failed("look-alike", "denied");
    output.assert_case_failed("no-grant", "add docker =").assert_case_failed("volume", "denied");
}

#[test]
fn an_invalid_grant_is_a_registry_error() {
    for (grant, cause) in [
        (r#"images = ["Redis"]"#, "not an image reference"),
        ("limits = { processes = 0 }", "at least 1"),
        ("limits = { cpus = 0 }", "at least 0.01"),
        (r#"network = "host""#, "host"),
    ] {
        let project = Project::new(&format!("[lanes.pod]\ndocker = {{ {grant} }}"));
        add_docker_scenario(&project, "it", "pod", "")
            .run_tapgate(&["check"])
            .assert_exit_code(2)
            .assert_output_contains(cause);
    }
}

#[test]
fn a_missing_engine_or_image_is_unverified_unless_the_lane_may_skip() {
    let project = create_suite();
    project.append_to_registry(&format_lane("optional", "")).append_to_registry("skip_if_missing = true");
    let body = r#"check.ok(true); captureError(() => docker.run({ image: "tapgate-test/absent" }));"#;
    add_docker_scenario(&project, "needs", "pod", body);
    add_docker_scenario(&project, "may-skip", "optional", body);
    add_docker_scenario(&project, "plain", "pod", "check.ok(true);");
    project
        .run_suite_with_env(&[], &NO_ENGINE)
        .assert_exit_code(3)
        .assert_output_contains("no Docker engine at unix:///nonexistent")
        .assert_case_passed("plain");
    project.run_suite_with_env(&["may-skip", "plain"], &NO_ENGINE).assert_exit_code(0).assert_output_contains("# SKIP");
    project.run_suite_with_env(&["may-skip", "plain", "--no-skips"], &NO_ENGINE).assert_exit_code(1);
    require_engine!();
    project
        .run_suite(&["needs"])
        .assert_exit_code(3)
        .assert_output_contains("has no image tapgate-test/absent:latest")
        .assert_output_contains("docker.pull");
}

#[test]
fn containers_are_hardened_and_have_the_lanes_limits() {
    require_engine!();
    let project = create_suite();
    project.append_to_registry(&format_lane(
        "tight",
        r#", limits = { count = 2, memory = "32MiB", cpus = 0.5, processes = 24 }"#,
    ));
    assert_scenario_passes(
        &project,
        "tight",
        r#"const status = runShell("cat /proc/self/status").stdout;
        check.matches(status, "NoNewPrivs:\\s1");
        const capabilities = BigInt("0x" + status.match(/CapBnd:\s(\w+)/)[1]);
        for (const [name, bit] of Object.entries({ NET_ADMIN: 12n, NET_RAW: 13n, SYS_ADMIN: 21n, MKNOD: 27n })) {
          check.ok((capabilities >> bit & 1n) === 0n, `no ${name}`);
        }
        check.matches(runShell("cd /sys/fs/cgroup; cat cpu.max cpu/cpu.cfs_quota_us").stdout, "^50000\\b");
        check.equal(runShell("ulimit -Hc").stdout, "0\n");
        check.matches(runShell("for i in $(seq 40); do sleep 5 & done").stderr, "can't fork");
        check.equal(docker.run({ image, command: ["dd", "if=/dev/zero", "of=/dev/null", "bs=64M", "count=1"] }).exitCode, 137);"#,
    );
    add_docker_scenario(
        &project,
        "count",
        "tight",
        "startIdle(); startIdle(); check.ok(true); captureError(startIdle);",
    );
    project.run_suite(&["count"]).assert_exit_code(1).assert_case_failed("count", "at most 2 containers");
    assert_eq!(list_leftover_objects(&project), [""; 0]);
}

#[test]
fn a_secret_reaches_only_the_images_in_reveal_to_and_is_redacted_from_output() {
    require_engine!();
    const VALUE: &str = "correct-horse-battery-staple";
    let project = create_suite();
    project.append_to_registry(
        "secrets = [\"key\"]\n[secrets.key]\nenv = \"KEY\"\nreveal_to = [\"tapgate-test/busybox:*\"]",
    );
    add_docker_scenario(
        &project,
        "revealed",
        "pod",
        r#"const key = context.secret("key"), mounts = { "/out": docker.out() };
        const done = runShell("echo ${#KEY} $(wc -c </key) $(wc -c); echo $KEY | tee /out/key /tmp/key; printf $KEY | base64 >&2", { env: { KEY: key }, files: { "/key": key }, stdin: key, mounts });
        check.equal(done.stdout, `28 28 28\n${key}\n`);
        check.equal(done.file("/tmp/key"), `${key}\n`);
        check.contains(done.stderr, key);
        const live = docker.start({ image, command: ["sh", "-c", "echo $0; sleep 600", key], ready: { log: "." } });
        check.equal(live.logs(), `${key}\n`);
        check.matches(captureError(() => live.waitForLog("horse", { timeout: 50 })), "^timeout");
        check.lacks(captureError(() => docker.run({ image, command: [key] })).toUpperCase(), "HORSE");"#,
    );
    add_docker_scenario(&project, "env", "pod", r#"startWeb({ env: { KEY: context.secret("key") } });"#);
    add_docker_scenario(&project, "file", "pod", r#"startWeb({ files: { "/key": context.secret("key") } });"#);
    add_docker_scenario(&project, "exec", "pod", r#"startWeb().exec(["echo", context.secret("key")]);"#);
    let output = project.run_suite_with_env(&[], &[("KEY", VALUE)]).assert_exit_code(1).assert_case_passed("revealed");
    let output = output
        .assert_case_failed("env", "reveal_to")
        .assert_case_failed("file", "reveal_to")
        .assert_case_failed("exec", "reveal_to");
    assert_eq!(output.read_report_file("cases/revealed/out/key"), "[secret:key]\n");
    assert!(!read_all_reports(&output).contains(VALUE));
}
