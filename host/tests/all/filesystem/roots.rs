use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use super::{assert_all_passed, create_pytest_project};
use crate::support::Project;

const SECRET: &str = "correct-horse-battery-staple-0123456789-abcdefghij";

fn create_linked_project(source: &str) -> Project {
    let project = create_pytest_project("roots = ['tests', 'vendor/public', '../shared']\nlanes.l = {}", source);
    project.write_file("pytest.ini", "[pytest]\n");
    for path in ["private.txt", "vendor/private.txt", "../outside.txt"] {
        project.write_file(path, "private");
    }
    project.write_file("vendor/public/data.txt", "data").write_file("../shared/data.txt", "data");
    fs::create_dir(project.resolve_path("tests/links")).unwrap();
    for (name, target) in [
        ("relative", "../../vendor/public/data.txt"),
        ("absolute", project.resolve_path("vendor/public/data.txt").to_str().unwrap()),
        ("directory", "../../vendor/public"),
        ("external", "../../../shared/data.txt"),
        ("private", "../../private.txt"),
        ("outside", "../../../outside.txt"),
        ("outside-directory", "../../.."),
        ("cycle", "cycle"),
    ] {
        symlink(target, project.resolve_path("tests/links").join(name)).unwrap();
    }
    assert!(Command::new("mkfifo").arg(project.resolve_path("tests/fifo")).status().unwrap().success());
    project
}

#[test]
fn only_roots_are_visible_and_they_are_read_only() {
    let source = include_str!("fixtures/roots.py");
    let project = create_linked_project(source);
    let output = assert_all_passed(project.run_suite(&[]), source);
    assert!(output.read_events("decision").is_empty());
    assert_eq!(project.read_file("vendor/public/data.txt"), "data");
    assert_eq!(project.read_file("private.txt"), "private");
}

#[test]
fn javascript_sees_the_same_files() {
    let source = "import assert from 'node:assert';
import fs from 'node:fs';
import test from 'node:test';
test('reads', () => {
  assert.deepStrictEqual(fs.readdirSync('vendor'), ['public']);
  assert.strictEqual(fs.readFileSync('tests/links/external', 'utf8'), 'data');
  assert.strictEqual(fs.statSync('tests/links/relative').size, 4);
  assert.throws(() => fs.readFileSync('tests/links/outside'), { code: 'ENOENT' });
  assert.throws(() => fs.readFileSync('tests/../private.txt'), { code: 'ENOENT' });
  assert.throws(() => fs.readFileSync('tests'), { code: 'EISDIR' });
  assert.throws(() => fs.readdirSync('tests/links/relative'), { code: 'ENOTDIR' });
  assert.throws(() => fs.readFileSync('tests/fifo'), { code: 'EACCES' });
});
";
    let project = create_linked_project("");
    project.write_file("tests/files.test.js", source);
    project.append_to_registry("[scenarios.script]\nsource = 'tests/files.test.js'\nlane = 'l'");
    project.run_suite(&["script"]).assert_exit_code(0).assert_case_passed("script > reads");
}

#[test]
fn project_as_a_root_hides_version_control_and_reports() {
    let source = "import os
def test_hidden_entries():
    assert os.listdir('.') == ['registry.toml', 'tests']
    assert os.listdir('tests') == ['test_files.py']
    for path in ['.git/config', 'tests/.git', 'tests/link', '.tapgate/runs', 'reports/run.tap']:
        assert not os.path.lexists(path)
";
    let project = create_pytest_project("roots = ['.']\nlanes.l = {}", source);
    project.write_file(".git/config", "token").write_file("tests/.git", "gitdir: elsewhere");
    symlink("../.git/config", project.resolve_path("tests/link")).unwrap();
    project.run_tapgate(&["run"]).assert_exit_code(0);
    project.run_tapgate(&["run", "--report-dir", "reports"]).assert_exit_code(0);
    assert_all_passed(project.run_suite(&[]), source);
}

#[test]
fn configuration_link_does_not_expose_a_hidden_file() {
    let source = "def test_read():\n    assert open('.git/private.ini').read()\n";
    let project = create_pytest_project("roots = ['.']\nlanes.l = {}", source);
    project.write_file(".git/private.ini", "[pytest]\n");
    symlink(".git/private.ini", project.resolve_path("pytest.ini")).unwrap();
    project.run_suite(&[]).assert_exit_code(2).assert_output_contains("private.ini");
}

#[test]
fn secret_is_replaced_in_contents_sizes_and_names() {
    let source = "import os
def test_placeholder_is_read():
    placeholder = os.environ['TOKEN']
    expected = f'before {placeholder} after'.encode()
    assert os.path.getsize('tests/data/settings') == len(expected)
    with open('tests/data/settings', 'rb', buffering=0) as file:
        assert os.fstat(file.fileno()).st_size == len(expected)
        assert b''.join(iter(lambda: file.read(3), b'')) == expected
    assert sorted(os.listdir('tests/data')) == ['settings', placeholder]
";
    let header = "roots = ['tests']\nsecrets.token.env = 'TOKEN'\nlanes.l.secrets = ['token']";
    let project = create_pytest_project(header, source);
    project.append_to_registry("env.TOKEN = { secret = 'token' }");
    project.write_file("tests/data/settings", format!("before {SECRET} after"));
    project.write_file(&format!("tests/data/{SECRET}"), "");
    assert_all_passed(project.run_suite_with_env(&[], &[("TOKEN", SECRET)]), source);
}

#[test]
fn file_over_max_body_fails_a_test_that_handles_the_error() {
    let source = "import os, pytest
def test_size():
    assert os.path.getsize('tests/large') == 2 << 20
def test_read():
    with pytest.raises(OSError):
        open('tests/large')
";
    let project = create_pytest_project("roots = ['tests']\nlanes.l.max_body = '1MiB'", source);
    project
        .write_file("tests/large", vec![0; 2 << 20])
        .run_suite(&[])
        .assert_case_passed("files > test_size")
        .assert_case_failed("files > test_read", "cannot read /project/tests/large: it exceeds 1MiB");
}

#[test]
fn reading_files_is_not_a_host_call() {
    let project =
        create_pytest_project("roots = ['tests']\nlanes.l = {}", "def test_read():\n    open(__file__).read()\n");
    project.run_suite(&[]).assert_exit_code(1).assert_case_failed("files > test_read", "assertion");
}

/// The guest has resolved the directory before the host replaces it, as it would have in a race.
#[test]
fn directory_that_becomes_a_link_exposes_nothing() {
    let source = "import os, time
def test_read():
    assert open('tests/data/config').read() == 'public'
    from tapgate import context
    context.write_out('ready', b'')
    while not os.path.exists('tests/replaced'):
        time.sleep(0.01)
    assert not os.path.exists('tests/data/config')
";
    let project = create_pytest_project("roots = ['.']\nlanes.l = {}", source);
    project.write_file("tests/data/config", "public").write_file(".git/config", "private");
    let child = project.build_run_command(&[]).spawn().unwrap();
    crate::support::wait_until("the test has read the file", || {
        let mut entries = walkdir::WalkDir::new(project.resolve_path("../report")).into_iter().flatten();
        entries.any(|entry| entry.file_name() == "ready" || entry.file_name() == "junit.xml")
    });
    fs::remove_dir_all(project.resolve_path("tests/data")).unwrap();
    symlink("../.git", project.resolve_path("tests/data")).unwrap();
    project.write_file("tests/replaced", "");
    assert_all_passed(project.wait_for_output(child), source);
}

#[test]
fn scenario_that_is_not_a_test_file_sees_no_file() {
    let source = "import posix
from tapgate import check
def can_open(path):
    try:
        return posix.open(path, posix.O_RDONLY) >= 0
    except OSError:
        return False
def run():
    check.equal([path for path in ['/', '/tmp', '/project/tests/test_files.py'] if can_open(path)], [])
";
    let project = create_pytest_project("roots = ['tests']\nlanes.l = {}", source);
    project.run_suite(&[]).assert_exit_code(0).assert_case_passed("files");
}
