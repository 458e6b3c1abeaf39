//! Filters, `--grep`, variants, repetitions and shards.

use super::*;

/// The row `api` has the files `a` and `deep/b`. `single` is one test file, and `login` is a scenario.
fn create_mixed_project() -> (Project, Server) {
    let (project, server) = create_project();
    add_glob_row(&project, "api", "scenarios/api/**/*.js");
    let group = format!("describe('orders', () => {{ {} }});", format_passing_tests(&["add[1]", "add1", "list"]));
    project.write_test_file("scenarios/api/a.test.js", &group);
    project.write_test_file("scenarios/api/deep/b.test.js", &format_passing_tests(&["list", "remove"]));
    project.add_test_file("single", "runtime", &format_passing_tests(&["list users"]));
    project.add_scenario("login", "runtime", "check.ok(true);");
    (project, server)
}

#[test]
fn filters_and_grep_select_rows_files_and_tests() {
    let (project, _server) = create_mixed_project();
    let selections: [(&[&str], &[&str]); 12] = [
        (&["single", "login"], &["list users", "login"]),
        (&["scenarios/api/deep/b.test.js"], &["list", "remove"]),
        (&["./scenarios/api/deep"], &["list", "remove"]),
        (&["scenarios/single.test.js"], &["list users"]),
        (&["api > scenarios/api/a.test.js > orders > add[1]"], &["add[1]"]),
        (&["api > scenarios/api/a.test.js > orders", "single > list users"], &["add[1]", "add1", "list", "list users"]),
        (&["* > *list"], &["list", "list"]),
        (&["api", "scenarios/api/deep"], &["add[1]", "add1", "list", "list", "remove"]),
        (&["--grep", "^list"], &["list", "list", "list users"]),
        (&["--grep", "orders list"], &["list"]),
        (&["--grep", "(?i)LOGIN|remove"], &["remove", "login"]),
        (&["scenarios/api/deep", "--grep", "list"], &["list"]),
    ];
    for (args, expected_titles) in selections {
        let names = list_case_names(&project, args);
        let titles: Vec<&str> = names.iter().map(|name| name.rsplit(" > ").next().unwrap()).collect();
        assert_eq!(titles, expected_titles, "{args:?}");
    }
}

#[test]
fn a_filter_or_pattern_that_matches_nothing_is_refused() {
    let (project, _server) = create_mixed_project();
    project.write_file("scenarios/api/notes/README.md", "");
    let selections: [(&[&str], &str); 6] = [
        (&["--grep", "absent"], "the selection matches no case"),
        (&["--grep", "("], "unclosed group"),
        (&["login", "single > absent"], "`single > absent` matches no case"),
        (&["login", "login > absent"], "`login > absent` matches no case"),
        (&["login", "scenarios/api/notes"], "`scenarios/api/notes` matches no case"),
        (&["login", "scenarios/api/absent.test.js"], "matches no scenario"),
    ];
    for (args, expected) in selections {
        project.run_suite(args).assert_exit_code(2).assert_output_contains(expected);
    }
}

#[test]
fn each_variant_and_repetition_has_its_own_cases() {
    let (project, _server) = create_project();
    project.append_to_registry(
        "[variants.old]\nparams = { titles = ['a'] }\n[variants.new]\nparams = { titles = ['a', 'b'] }",
    );
    project.add_test_file(
        "t",
        "runtime",
        &format!("for (const title of context.param('titles')) test(title, {PASS});"),
    );
    project.append_to_registry("applies_to = ['old', 'new']");
    assert_results(&project.run_suite(&[]).assert_exit_code(0), &["ok old/t > a", "ok new/t > a", "ok new/t > b"]);
    // The second run replaces the nested directories of the first.
    let output = project.run_suite(&["old/t > a", "--repeat", "2"]).assert_exit_code(0);
    assert_results(&output, &[r"ok old/t\#1 > a", r"ok old/t\#2 > a"]);
    assert!(!output.report_directory.join("cases/new").exists());
}

#[test]
fn a_shard_has_whole_files_and_whole_serial_rows() {
    let (project, _server) = create_project();
    for (row, keys) in [("files", ""), ("serial", "serial = true"), ("parallel", "parallel = true")] {
        add_glob_row(&project, row, "scenarios/*.test.js");
        project.append_to_registry(keys);
    }
    for index in 0..6 {
        let body = format!("test('one', {PASS}); test(`at ${{Math.random()}}`, {PASS});");
        project.write_test_file(&format!("scenarios/{index}.test.js"), &body);
    }
    for index in [1, 2] {
        let results = list_results(&run_shard(&project, index, &[]).assert_exit_code(0));
        let count_results = |prefix: &str| results.iter().filter(|result| result.starts_with(prefix)).count();
        assert!([0, 12].contains(&count_results("ok serial")) && (1..12).contains(&count_results("ok files")));
        for (row, file_index) in ["files", "parallel"].into_iter().flat_map(|row| (0..6).map(move |index| (row, index)))
        {
            assert!([0, 2].contains(&count_results(&format!("ok {row} > scenarios/{file_index}"))), "{results:?}");
        }
    }
    let merged = merge_shards(&project).assert_exit_code(0).assert_output_contains("36 passed");
    assert_eq!(list_results(&merged)[0], "ok files > scenarios/0.test.js > one");
}

#[test]
fn shards_that_selected_or_listed_different_tests_do_not_merge() {
    let (project, _server) = create_project();
    let body = format!(
        "import {{ readFileSync }} from 'node:fs';
        for (const title of readFileSync('scenarios/titles.txt', 'utf8')) test(title, {PASS});"
    );
    project.add_test_file("t", "runtime", &body).write_file("scenarios/titles.txt", "ab");
    run_shard(&project, 1, &["--grep", "a"]).assert_exit_code(0);
    run_shard(&project, 2, &["--grep", "b"]).assert_exit_code(0);
    merge_shards(&project).assert_exit_code(2).assert_output_contains("has a different plan");

    run_shard(&project, 1, &[]).assert_exit_code(0);
    project.write_file("scenarios/titles.txt", "abc");
    run_shard(&project, 2, &[]).assert_exit_code(0);
    merge_shards(&project).assert_exit_code(2).assert_output_contains("the plans have 3 and 2 cases");
}
