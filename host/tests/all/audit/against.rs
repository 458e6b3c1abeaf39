//! `--against`, with real repositories.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::json;

use super::{create_project, parse_json};
use crate::support::{CommandOutput, Project};

/// Runs git in the parent of the suite's directory, which is the root of the repository.
fn run_git(project: &Project, arguments: &str) {
    let mut command = Command::new("git");
    command
        .current_dir(project.resolve_path(".."))
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env_remove("GIT_DIR")
        .env_remove("GIT_INDEX_FILE");
    let output = command
        .args(["-c", "user.name=test", "-c", "user.email=test@example.org"])
        .args(arguments.split(' '))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn commit_all(project: &Project) {
    ["init -q -b main", "add -A", "commit -q -m base"].iter().for_each(|arguments| run_git(project, arguments));
}

fn create_committed_project() -> Project {
    let project = create_project();
    commit_all(&project);
    project
}

fn edit_registry(project: &Project, from: &str, to: &str) {
    project.write_file("registry.toml", project.read_file("registry.toml").replace(from, to));
}

fn audit_against(project: &Project, base: &str) -> CommandOutput {
    project.run_tapgate(&["audit", "--against", base])
}

#[test]
fn a_wider_rule_exits_1_in_every_format() {
    let project = create_committed_project();
    audit_against(&project, "main").assert_exit_code(0).assert_output_contains("nothing changed");
    edit_registry(&project, "/tenants/**", "/**");
    audit_against(&project, "main")
        .assert_exit_code(1)
        .assert_output_contains("Access widened: 1 change to review (against main)");
    let markdown = project.run_tapgate(&["audit", "--against", "HEAD", "--format", "markdown"]).assert_exit_code(1);
    markdown.assert_output_contains("| `lanes.control.http[0]` | `GET to admin /tenants/** → GET to admin /**` |");
    let diff = parse_json(project.run_tapgate(&["audit", "--against", "HEAD", "--format", "json"]).assert_exit_code(1));
    assert_eq!((&diff["widened"], &diff["changes"][0]["effect"]), (&json!(true), &json!("widened")));
}

#[test]
fn ordinary_changes_are_listed_and_exit_0() {
    let project = create_committed_project();
    edit_registry(&project, "/tenants/**", "/tenants/*");
    edit_registry(&project, "[scenarios.orders]", "[scenarios.checkout]");
    project.append_to_registry("excluded = \"flaky\"").write_file("scenarios/lib.ts", "export const tenant = 2;\n");
    let diff = parse_json(project.run_tapgate(&["audit", "--against", "main", "--format", "json"]).assert_exit_code(0));
    let changes = diff["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|change| json!([change["effect"], change["key"], change["after"]]));
    let expected = [
        json!(["narrowed", "lanes.control.http[0]", "GET to admin /tenants/*"]),
        json!(["noted", "scenarios.checkout", "new, on runtime"]),
        json!(["noted", "scenarios.tenants.excluded", "flaky"]),
        json!(["noted", "scenarios.tenants", "changed code: scenarios/lib.ts"]),
        json!(["noted", "scenarios.orders", "removed"]),
    ];
    assert_eq!(changes.collect::<Vec<_>>(), expected);
}

#[test]
fn change_of_a_file_that_a_command_names_widens() {
    for (command, file) in [
        (r#"["python3", "adapter.py"]"#, "adapter.py"),
        (r#"["${ADAPTER:-./tools/an adapter é}"]"#, "tools/an adapter é"),
        (r#"["sh", "-c", "exec node --import=../hook.js x"]"#, "../hook.js"),
        (r#"["python3", "-m", "shop.adapter"]"#, "shop/adapter.py"),
        (r#"["make", "adapter"]"#, "Makefile"),
        ("[\"./adapter\"]\ncwd = \"shop\"", "shop/adapter"),
    ] {
        let project = create_project();
        edit_registry(&project, r#"["python3", "adapter.py"]"#, command);
        commit_all(project.write_file(file, "one"));
        audit_against(&project, "main").assert_exit_code(0);
        audit_against(project.write_file(file, "two"), "main")
            .assert_exit_code(1)
            .assert_output_contains("app.adapter")
            .assert_output_contains(file);
    }
}

#[test]
fn change_in_a_directory_that_a_command_names_widens() {
    let project = create_project();
    edit_registry(&project, "\"adapter.py\"", "\"adapter.py\", \"--plugins=plugins\", \"var\", \".\"");
    commit_all(project.write_file("plugins/deep/faults.py", "one"));
    project.write_file("var/data", "").write_file("plugins/cache.pyc", "");
    let output = audit_against(&project, "main")
        .assert_exit_code(0)
        .assert_output_contains("nothing changed in what was compared");
    output
        .assert_output_contains("directory var,")
        .assert_output_contains("directory ., which holds the whole suite")
        .assert_output_excludes("directory plugins");
    audit_against(project.write_file("plugins/deep/faults.py", "two"), "main")
        .assert_exit_code(1)
        .assert_output_contains("changed: plugins/deep/faults.py");
    project.write_file("plugins/deep/faults.py", "one").write_file("plugins/new.py", "");
    run_git(&project, "add suite/plugins/new.py");
    audit_against(&project, "main").assert_exit_code(1).assert_output_contains("changed: plugins/new.py");

    commit_all(project.write_file("one/a.py", "").write_file("two/a.py", ""));
    symlink("../one", project.resolve_path("plugins/lib")).unwrap();
    run_git(&project, "add suite/plugins/lib");
    audit_against(&project, "main").assert_exit_code(1).assert_output_contains("changed: plugins/lib");
    commit_all(&project);
    audit_against(&project, "main").assert_exit_code(0);
    audit_against(project.write_file("one/a.py", "edited"), "main")
        .assert_exit_code(1)
        .assert_output_contains("changed: plugins/lib/a.py");
    commit_all(&project);
    run_git(&project, &format!("update-index --add --cacheinfo 160000,{},suite/plugins/sub", "1".repeat(40)));
    audit_against(&project, "main").assert_exit_code(1).assert_output_contains("changed: plugins/sub");
}

#[test]
fn new_file_or_changed_symlink_target_widens() {
    let project = create_project();
    edit_registry(&project, "\"adapter.py\"", "\"link.py\", \"plugin.py\", \"built\"");
    project
        .append_to_registry("[mounts.data]\nsource = \"data/files\"")
        .write_file("data/files/a", "")
        .write_file("../private/files/a", "");
    symlink("adapter.py", project.resolve_path("link.py")).unwrap();
    commit_all(&project);
    audit_against(project.write_file("built", "not in git"), "main")
        .assert_exit_code(0)
        .assert_output_contains("built is not in git");

    audit_against(project.write_file("adapter.py", "two"), "main")
        .assert_exit_code(1)
        .assert_output_contains("link.py");
    run_git(&project, "commit -q -a -m two");
    project.write_file("plugin.py", "new");
    run_git(&project, "add suite/plugin.py");
    audit_against(&project, "main").assert_exit_code(1).assert_output_contains("plugin.py");

    run_git(&project, "commit -q -m three");
    fs::remove_dir_all(project.resolve_path("data")).unwrap();
    symlink("../private", project.resolve_path("data")).unwrap();
    audit_against(&project, "main")
        .assert_exit_code(1)
        .assert_output_contains("mounts.data.source")
        .assert_output_contains("a link leads to");
}

#[test]
fn replacing_a_named_file_with_a_directory_widens() {
    let project = create_committed_project();
    fs::remove_file(project.resolve_path("adapter.py")).unwrap();
    audit_against(project.write_file("adapter.py/__main__.py", "two"), "main")
        .assert_exit_code(1)
        .assert_output_contains("no longer: adapter.py");
    edit_registry(&project, "adapter = [\"python3\", \"adapter.py\"]", "");
    audit_against(&project, "main").assert_exit_code(0);
}

#[test]
fn build_script_is_compared_even_when_it_is_the_source() {
    let project = create_project();
    project.append_to_registry("[scenarios.made]\nlane = \"runtime\"\nsource = \"scenarios/made.wasm\"");
    commit_all(
        project
            .append_to_registry("build = [\"python3\", \"scenarios/make.py\"]")
            .write_file("scenarios/make.py", "one"),
    );
    edit_registry(&project, "made.wasm", "make.py");
    audit_against(project.write_file("scenarios/make.py", "two"), "main")
        .assert_exit_code(1)
        .assert_output_contains("scenarios.made.build");
}

#[test]
fn a_committed_build_is_changed_code() {
    let project = create_project();
    project.write_file("component", include_bytes!("../conformance/frozen/wit-0.1.0.wasm"));
    project.append_to_registry("[scenarios.made]\nlane = \"control\"\nsource = \"scenarios/made.wasm\"");
    commit_all(project.append_to_registry("build = [\"cp\", \"component\", \"scenarios/made.wasm\"]"));
    project.run_tapgate(&["build", "made"]).assert_exit_code(0);
    audit_against(&project, "main").assert_exit_code(0).assert_output_excludes("changed code");
    run_git(&project, "add -f suite/scenarios/.tapgate");
    audit_against(&project, "main")
        .assert_exit_code(0)
        .assert_output_contains("changed code: scenarios/.tapgate/made.wasm.wasm");
}

#[test]
fn new_submodule_commit_changes_its_files() {
    let project = create_project();
    edit_registry(&project, "\"adapter.py\"", "\"vendor/adapter.py\"");
    let commit_submodule = |text: &str| {
        project.write_file("vendor/adapter.py", text);
        ["init -q", "add -A", "commit -q -m vendor"]
            .iter()
            .for_each(|arguments| run_git(&project, &format!("-C suite/vendor {arguments}")));
    };
    commit_submodule("one");
    commit_all(&project);
    audit_against(&project, "main").assert_exit_code(0);
    commit_submodule("two");
    run_git(&project, "add suite/vendor");
    audit_against(&project, "main").assert_exit_code(1).assert_output_contains("vendor/adapter.py");
}

#[test]
fn reading_a_revision_runs_no_hook_or_filter() {
    let project = create_project();
    commit_all(project.write_file(".gitattributes", "* filter=own diff=own\n"));
    let script = format!("#!/bin/sh\ntouch '{}'\ncat\n", project.resolve_path("ran").display());
    project.write_executable("../program", &script).write_executable("../.git/hooks/post-index-change", &script);
    for key in ["core.fsmonitor", "filter.own.clean", "filter.own.smudge", "diff.own.textconv", "core.pager"] {
        run_git(&project, &format!("config {key} {}", project.resolve_path("../program").display()));
    }
    audit_against(project.write_file("adapter.py", "two"), "main").assert_exit_code(1);
    assert!(!project.resolve_path("ran").exists());
}

#[test]
fn file_with_the_name_of_a_revision_is_ignored() {
    let project = create_committed_project();
    edit_registry(&project, "/tenants/**", "/**");
    project
        .write_file("main", project.read_file("registry.toml"))
        .write_file("origin/main", project.read_file("registry.toml"));
    audit_against(&project, "main").assert_exit_code(1);
    audit_against(&project, "origin/main")
        .assert_exit_code(2)
        .assert_output_contains("git knows no such commit")
        .assert_output_contains("error[audit-baseline-unreadable]")
        .assert_output_contains("write ./origin/main");
    audit_against(&project, "./origin/main").assert_exit_code(0);
    project.run_tapgate(&["audit", "--against=--output=x"]).assert_exit_code(2);
}

#[test]
fn document_that_is_absent_from_the_revision_is_new() {
    let project = create_committed_project();
    project.write_file("local.toml", "lanes.runtime.inbox = true");
    project
        .run_tapgate(&["audit", "--against", "main", "--overlay", "local.toml"])
        .assert_exit_code(1)
        .assert_output_contains("lanes.runtime.inbox");
    project.write_file("second.toml", project.read_file("registry.toml"));
    project
        .run_tapgate(&["audit", "--against", "main", "--registry", "second.toml"])
        .assert_exit_code(1)
        .assert_output_contains("main has no second.toml");
}

#[test]
fn a_file_or_a_checkout_can_be_the_base() {
    let project = create_project();
    let base = create_project();
    project.write_file("../old.toml", format!("\u{feff}{}", project.read_file("registry.toml").replace('\n', "\r\n")));
    audit_against(&project, "../old.toml")
        .assert_exit_code(0)
        .assert_output_contains("nothing changed")
        .assert_output_contains("were not compared");
    audit_against(&project, base.get_suite_directory().to_str().unwrap())
        .assert_exit_code(0)
        .assert_output_contains("nothing changed")
        .assert_output_excludes("not compared");
    audit_against(project.write_file("adapter.py", "two"), base.get_suite_directory().to_str().unwrap())
        .assert_exit_code(1)
        .assert_output_contains("adapter.py");
    audit_against(project.write_file("../old.toml", "lanes = 1"), "../old.toml")
        .assert_exit_code(2)
        .assert_output_contains("old.toml:1");
    audit_against(&project, "none.toml").assert_exit_code(2).assert_output_contains("cannot read none.toml");
}
