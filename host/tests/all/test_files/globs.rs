//! A `source` that is a glob, and the files that no row matches.

use std::os::unix::fs::symlink;

use super::*;

const SCENARIO: &str = "import { check } from 'tapgate';\nexport default () => check.ok(true);";

#[test]
fn a_glob_matches_test_files_and_scenarios_in_sorted_order() {
    let (project, _server) = create_project();
    add_glob_row(&project, "all", "scenarios/**/*.js");
    project.write_test_file("scenarios/z.test.js", &format!("describe('group', () => {{ test('one', {PASS}); }});"));
    project.write_test_file("scenarios/deep/er/a.test.js", &format_passing_tests(&["two", "three"]));
    project.write_file("scenarios/login.js", SCENARIO);
    let output = project.run_suite(&[]).assert_exit_code(0);
    let expected = [
        "ok all > scenarios/deep/er/a.test.js > two",
        "ok all > scenarios/deep/er/a.test.js > three",
        "ok all > scenarios/login.js",
        "ok all > scenarios/z.test.js > group > one",
    ];
    assert_results(&output, &expected);
    project.run_tapgate(&["check"]).assert_exit_code(0).assert_output_contains("1 scenario, 4 cases");
}

#[test]
fn a_broad_glob_leaves_out_support_files_packages_and_explained_files() {
    let (project, _server) = create_project();
    add_glob_row(&project, "all", "scenarios/**");
    project.append_to_registry("[unregistered]\n'scenarios/old' = 'superseded'\n'scenarios/helper.js' = 'a helper'");
    project.write_test_file("scenarios/a.test.js", &format_passing_tests(&["one"]));
    let other_files = [
        "conftest.py",
        "api/__init__.py",
        "types.d.ts",
        "vitest.config.js",
        "README.md",
        "helper.js",
        "old/b.test.js",
        ".hidden/c.test.js",
        "node_modules/left-pad/d.test.js",
        "environment/pyvenv.cfg",
        "environment/lib/test_e.py",
    ];
    for file in other_files {
        project.write_file(&format!("scenarios/{file}"), "");
    }
    assert_eq!(list_case_names(&project, &[]), ["all > scenarios/a.test.js > one"]);
}

#[test]
fn a_path_that_exists_is_not_a_glob() {
    let (project, _server) = create_project();
    add_glob_row(&project, "file", "scenarios/[ab].test.js");
    add_glob_row(&project, "directory", "scenarios/[id]/*.test.js");
    for file in ["[ab].test.js", "a.test.js", "[id]/b.test.js", "i/c.test.js"] {
        project.write_test_file(&format!("scenarios/{file}"), &format_passing_tests(&["one"]));
    }
    assert_eq!(list_case_names(&project, &[]), ["file > one", "directory > scenarios/[id]/b.test.js > one"]);
}

#[test]
fn a_glob_that_is_malformed_or_matches_nothing_is_refused() {
    let (project, _server) = create_project();
    add_glob_row(&project, "empty", "scenarios/*.spec.js");
    add_glob_row(&project, "absent", "scenarios/absent/**/*.js");
    add_glob_row(&project, "malformed", "scenarios/[a.js");
    project.write_test_file("scenarios/deep/a.spec.js", &format_passing_tests(&["one"]));
    for command in ["run", "list", "check"] {
        project
            .run_tapgate(&[command])
            .assert_exit_code(2)
            .assert_output_contains("scenarios.empty.source: `scenarios/*.spec.js` matches no test or scenario file")
            .assert_output_contains("scenarios.absent.source: `scenarios/absent/**/*.js` matches no")
            .assert_output_contains("scenarios.malformed.source: error parsing glob");
    }
}

#[test]
fn a_match_outside_roots_is_refused() {
    for (glob, expected) in
        [("**/*.test.js", "other/a.test.js leads out"), ("scenarios/**/*.js", "link/a.test.js leads out")]
    {
        let (project, _server) = create_project();
        add_glob_row(&project, "all", glob);
        project.write_test_file("scenarios/b.test.js", &format_passing_tests(&["one"]));
        project.write_test_file("other/a.test.js", &format_passing_tests(&["one"]));
        symlink("../other", project.resolve_path("scenarios/link")).unwrap();
        symlink(".", project.resolve_path("scenarios/loop")).unwrap();
        project.run_suite(&[]).assert_exit_code(2).assert_output_contains(expected);
    }
}

#[test]
fn a_test_file_that_no_glob_matches_fails_an_unfiltered_run() {
    let (project, _server) = create_project();
    add_glob_row(&project, "all", "scenarios/*.test.js");
    project.write_test_file("scenarios/a.test.js", "import './shared/imported.test.js';");
    project.write_test_file("scenarios/shared/imported.test.js", &format_passing_tests(&["one"]));
    project.run_suite(&[]).assert_exit_code(0);

    project.write_test_file("scenarios/deep/missed.test.js", &format_passing_tests(&["two"]));
    for command in ["run", "check"] {
        project
            .run_tapgate(&[command])
            .assert_exit_code(2)
            .assert_output_contains("scenarios/deep/missed.test.js has no row")
            .assert_output_excludes("imported.test.js");
    }
    project.run_suite(&["all"]).assert_exit_code(0);
}

#[test]
fn the_keys_of_test_files_are_refused_on_a_scenario() {
    let (project, _server) = create_project();
    project.add_scenario("one", "runtime", "check.ok(true);").append_to_registry("parallel = true");
    project.run_suite(&[]).assert_exit_code(2).assert_output_contains("scenarios.one.parallel: `parallel` applies to");
}

#[test]
fn a_glob_takes_the_keys_of_test_files_only_if_it_matches_one() {
    let (project, _server) = create_project();
    project.add_scenario("one", "runtime", "check.ok(true);");
    add_glob_row(&project, "all", "scenarios/*");
    project.append_to_registry("parallel = true\nconfig = 'jest.config.js'");
    project.write_file("jest.config.js", "module.exports = {};");
    project
        .run_suite(&[])
        .assert_exit_code(2)
        .assert_output_contains("scenarios.all.parallel: `parallel` applies to")
        .assert_output_contains("scenarios.all.config: `config` applies to");

    project.write_file("scenarios/two.test.js", format_passing_tests(&["two"]));
    project.run_suite(&["--grep", "one"]).assert_exit_code(0);
    project.run_suite(&["all > scenarios/one.*"]).assert_exit_code(0);
}
