//! Files, volumes, fixtures, host mounts and `out/`.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use super::{add_docker_scenario, assert_scenario_passes, create_suite, format_lane, list_leftover_objects};

#[test]
fn files_are_copied_in_and_out() {
    require_engine!();
    let output = assert_scenario_passes(
        &create_suite(),
        "pod",
        r##"const files = { "/new dir/é.sh": "#!/bin/sh\ncat /key; mkdir -p /tmp/d/e; echo made >/tmp/d/e/f; ln -s d/e/f /tmp/link; sleep $1", "/key": { contents: "key", mode: 0o600 } };
        const done = docker.run({ image, command: ["/new dir/é.sh", "0"], user: "app", files });
        check.equal([done.stdout, done.file("/tmp/link")], ["key", "made\n"]);
        check.matches(captureError(() => done.file("/absent")), "^not-found");
        check.matches(captureError(() => done.file("/tmp")), "^invalid");

        const live = startIdle({ files });
        live.exec(["/new dir/é.sh", "0"]);
        live.writeFile("/tmp/d/bytes", new Uint8Array([0, 255]));
        check.equal([...live.fileBytes("/tmp/d/bytes")], [0, 255]);
        live.copyOut("/tmp/d", "tree");
        live.copyOut("/key", "one.txt");"##,
    );
    assert_eq!(
        [output.read_report_file("cases/it/out/tree/e/f"), output.read_report_file("cases/it/out/one.txt")],
        ["made\n", "key"]
    );
}

#[test]
fn a_volume_is_shared_by_any_user_and_can_be_read_only() {
    require_engine!();
    assert_scenario_passes(
        &create_suite(),
        "pod",
        r#"const volume = docker.volume();
        check.equal(runShell("echo shared >/data/a", { user: "app", mounts: { "/data": volume } }).exitCode, 0);
        const reader = runShell("cat /v/a /other/*; touch /v/b", { mounts: { "/v": volume.readOnly(), "/other": docker.volume() } });
        check.equal(reader.stdout, "shared\n");
        check.matches(reader.stderr, "Read-only");"#,
    );
}

#[test]
fn out_is_synchronized_and_receives_only_regular_files() {
    require_engine!();
    let project = create_suite();
    let output = assert_scenario_passes(
        &project,
        "pod",
        r#"const mounts = { "/out": docker.out() };
        context.writeOut("given/a.txt", "given");
        check.matches(captureError(() => runShell("true", { mounts, files: { "/bin": "not a directory" } })), "^failed");
        runShell("cp /out/given/a.txt /out/given/b.txt; echo gone >/out/gone", { mounts, user: "app" });
        check.fileMatches("given/b.txt", "given");
        runShell("cd /out; rm gone; ln -s /etc/passwd link; mkfifo pipe; mkdir -m 0 locked; echo x >locked/f; chown 7:7 locked/f; chmod 4000 locked/f; ln locked/f hard", { mounts });
        check.fileAbsent("gone");
        const live = startIdle({ mounts });
        context.writeOut("later", "later");
        live.exec(["cp", "/out/later", "/out/copied"]);
        check.fileMatches("copied", "later");
        docker.start({ image, command: ["sh", "-c", "echo last >/out/last; echo up; sleep 600"], mounts, ready: { log: "up" } });"#,
    );
    let out = output.report_directory.join("cases/it/out");
    assert_eq!(
        ["last", "hard", "locked/f"].map(|path| output.read_report_file(out.join(path))),
        ["last\n", "x\n", "x\n"]
    );
    assert!(out.join("link").symlink_metadata().is_err() && out.join("pipe").symlink_metadata().is_err());
    let file = out.join("locked/f").metadata().unwrap();
    let suite_metadata = project.get_suite_directory().metadata().unwrap();
    assert_eq!((file.uid(), file.mode() & 0o7600), (suite_metadata.uid(), 0o600));
    assert!(output.read_events("evidence").iter().any(|event| event["text"] == "link\npipe"));
}

#[test]
fn fixtures_are_copied_and_no_path_or_link_escapes_them() {
    require_engine!();
    let project = create_suite();
    project.write_file("scenarios/data/tree/a.txt", "fixture").write_file("private/key", "host only");
    symlink(project.resolve_path("private/key"), project.resolve_path("scenarios/data/tree/key")).unwrap();
    symlink(project.resolve_path("private"), project.resolve_path("scenarios/data/door")).unwrap();
    let add_scenario_with_fixtures = |id: &str, body: &str| {
        add_docker_scenario(&project, id, "pod", body).append_to_registry("fixtures = \"scenarios/data\"")
    };
    add_scenario_with_fixtures(
        "copy",
        r#"const mounts = { "/f": docker.fixtures("tree"), "/one": docker.fixtures("tree/a.txt") };
        check.equal(runShell("cat /f/* /one; echo changed >/f/a.txt && echo !", { mounts, user: "app" }).stdout, "fixturefixture!\n");"#,
    );
    add_scenario_with_fixtures("dots", r#"runShell("true", { mounts: { "/f": docker.fixtures("../../private") } });"#);
    add_scenario_with_fixtures("link", r#"runShell("true", { mounts: { "/f": docker.fixtures("door") } });"#);
    add_docker_scenario(&project, "none", "pod", r#"runShell("true", { mounts: { "/f": docker.fixtures() } });"#);
    add_docker_scenario(
        &project,
        "copy-out",
        "pod",
        r#"runShell("true"); startIdle().copyOut("/etc/passwd", "../escaped");"#,
    );
    let output = project.run_suite(&[]).assert_exit_code(1).assert_case_passed("copy");
    output
        .assert_case_failed("dots", "denied")
        .assert_case_failed("link", "denied")
        .assert_case_failed("none", "denied")
        .assert_case_failed("copy-out", "denied");
    assert_eq!(project.read_file("scenarios/data/tree/a.txt"), "fixture");
    assert_eq!(list_leftover_objects(&project), [""; 0]);
}

#[test]
fn host_mounts_are_granted_by_name_and_never_change() {
    require_engine!();
    let project = create_suite();
    project.write_file("my data/a", "host").write_file("../elsewhere/a", "elsewhere");
    symlink(project.resolve_path("../elsewhere"), project.resolve_path("moved")).unwrap();
    project
        .append_to_registry(&format_lane("mounts", r#", mounts = ["fixed", "scratch", "moved"]"#))
        .append_to_registry(
            r#"[mounts]
        fixed = { source = "my data" }
        scratch = { source = "my data", mode = "copy" }
        moved = { source = "moved" }"#,
        );
    let body = r#"const mounts = { "/fixed": docker.hostMount("fixed"), "/scratch": docker.hostMount("scratch") };
        const done = runShell("cat /fixed/a /scratch/a; echo x >/fixed/a; echo ! >/scratch/a; cat /scratch/a", { mounts });
        check.equal(done.stdout, "hosthost!\n");
        check.matches(done.stderr, "Read-only");"#;
    add_docker_scenario(&project, "granted", "mounts", body);
    add_docker_scenario(&project, "denied", "pod", body);
    add_docker_scenario(
        &project,
        "linked",
        "mounts",
        r#"runShell("true", { mounts: { "/m": docker.hostMount("moved") } });"#,
    );
    project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed("granted")
        .assert_case_failed("denied", "docker.mounts")
        .assert_case_failed("linked", "symbolic link");
    assert_eq!(fs::read_to_string(project.resolve_path("my data/a")).unwrap(), "host");
    assert_eq!(list_leftover_objects(&project), [""; 0]);
}
