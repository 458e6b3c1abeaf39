//! `init` and `new` against a wrong URL, on a full disk, and in a directory with an unusual name.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{MockResponse, Project, Server, check_prerequisite};

#[test]
fn first_run_fails_against_a_server_that_answers_404() {
    let project = Project::empty();
    let log_path = project.write_file("app.log", "").resolve_path("app.log");
    let server = Server::start(move |_| {
        let mut log = fs::File::options().append(true).open(&log_path).unwrap();
        std::io::Write::write_all(&mut log, b"request served\n").unwrap();
        MockResponse::new(404, "")
    });
    project.run_tapgate(&["init", "--url", &server.url, "--log", "app.log"]).assert_exit_code(0);
    project.run_tapgate(&["new", "python", "--lang", "py"]).assert_exit_code(0);
    let expected_advice = "change it in this scenario, or `url` in registry.toml";
    project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_failed("hello", expected_advice)
        .assert_case_failed("python", expected_advice);
}

/// Runs `script` in a 2 MiB file system, with `$TAPGATE` set. It must succeed, after at least one failed write.
fn run_on_small_disk(script: &str) {
    let project = Project::empty();
    let run_script = |script: &str| {
        let script = format!("mount -t tmpfs -o size=2m tmpfs \"$PWD\" && cd \"$PWD\" && {script}");
        let child =
            project.build_wrapper_command(&["unshare", "--map-root-user", "--mount", "sh", "-c", &script]).spawn();
        child.map(|child| project.wait_for_output(child))
    };
    if check_prerequisite("a mount namespace", run_script("true").is_ok_and(|output| output.exit_code == 0)) {
        run_script(script).unwrap().assert_exit_code(0).assert_output_contains("No space left on device");
    }
}

#[test]
fn new_on_a_full_disk_leaves_the_registry_unchanged() {
    // The registry ends just before a page boundary, so that an append would be cut short. Space is
    // then freed a page at a time, which makes each write fail in turn.
    for language in ["ts", "rust"] {
        run_on_small_disk(&format!(
            r#"set -e
            "$TAPGATE" init
            while [ "$(wc -c < registry.toml)" -lt 4070 ]; do echo '# padding' >> registry.toml; done
            expected=$(cksum < registry.toml)
            cat /dev/zero > filler 2> /dev/null || true
            until "$TAPGATE" new added --lang {language}; do
                [ "$(cksum < registry.toml)" = "$expected" ]
                [ -z "$(find scenarios -name 'added*')" ]
                [ -s filler ]
                truncate -s -4096 filler
            done
            "$TAPGATE" list added"#
        ));
    }
}

#[test]
fn init_on_a_full_disk_can_be_repeated() {
    run_on_small_disk(
        r#"set -e
        cat /dev/zero > filler 2> /dev/null || true
        until "$TAPGATE" init; do
            [ ! -e registry.toml ]
            [ ! -e scenarios/hello.ts ]
            [ -s filler ]
            truncate -s -4096 filler
        done
        [ -s .tapgate/.gitignore ]
        [ -s scenarios/tsconfig.json ]
        "$TAPGATE" check"#,
    );
}

#[test]
fn new_preserves_the_registry_symlink_and_permissions() {
    let project = Project::empty();
    let target = project.write_file("config/shared.toml", "[lanes.a]\n").resolve_path("config/shared.toml");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, project.resolve_path("registry.toml")).unwrap();
    project.run_tapgate(&["new", "added"]).assert_exit_code(0);
    assert!(project.resolve_path("registry.toml").is_symlink());
    assert!(project.read_file("config/shared.toml").contains("[scenarios.added]"));
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn commands_work_in_a_directory_whose_name_is_not_utf8() {
    let project = Project::empty();
    let directory = project.get_suite_directory().join(OsStr::from_bytes(b"caf\xe9"));
    if !check_prerequisite("a file system that accepts any name", fs::create_dir(&directory).is_ok()) {
        return;
    }
    let run_tapgate = |arguments: &[&str]| {
        let child = project.build_command(arguments).current_dir(&directory).env("PWD", &directory).spawn().unwrap();
        project.wait_for_output(child).assert_output_excludes("panicked")
    };
    run_tapgate(&["init"]).assert_exit_code(0);
    run_tapgate(&["new", "python", "--lang", "py"]).assert_exit_code(0);
    fs::write(directory.join("scenarios/lib.ts"), "export const total = 2;").unwrap();
    let scenario = "import { check } from 'tapgate';\nimport { total } from './lib.ts';\n\
                    export default () => check.equal(total, 2);";
    fs::write(directory.join("scenarios/hello.ts"), scenario).unwrap();
    for arguments in [
        &["check"][..],
        &["list", "--format", "json"],
        &["audit", "--format", "json"],
        &["build"],
        &["run"],
        &["try", "scenarios/hello.ts"],
        &["report", ".tapgate/latest"],
        &["audit", "--run", ".tapgate/latest"],
    ] {
        run_tapgate(arguments).assert_exit_code(0);
    }

    let file = directory.join(OsStr::from_bytes(b"scenarios/th\xe9.ts"));
    fs::write(&file, scenario).unwrap();
    run_tapgate(&["check"]).assert_exit_code(2).assert_output_contains("has no row");
    let child = project.build_command(&["try"]).arg(file).current_dir(&directory).spawn().unwrap();
    project.wait_for_output(child).assert_exit_code(2).assert_output_contains("is not valid UTF-8");
}
