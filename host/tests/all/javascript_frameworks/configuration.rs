//! How the configuration file of Jest or Vitest is found, and which of its options are refused.

use super::create_project;

const TEST_SOURCE: &str = "test('reads', () => expect(SOURCE).toBe('expected'));";

#[test]
fn the_rows_config_takes_precedence_over_the_nearest_one() {
    let project = create_project();
    project.write_file("tests/a.test.js", TEST_SOURCE);
    project.write_file("package.json", r#"{ "jest": { "globals": { "SOURCE": "expected" } } }"#);
    project.run_suite(&[]).assert_exit_code(0);

    project.write_file("tests/jest.config.json", r#"{ "globals": { "SOURCE": "nearer" } }"#);
    project.run_suite(&[]).assert_exit_code(1).assert_output_contains("nearer");

    project.write_file("config/e2e.ts", "export default { globals: { SOURCE: 'expected' } };");
    project.append_to_registry("config = \"config/e2e.ts\"").run_suite(&[]).assert_exit_code(0);
}

#[test]
fn every_unsupported_option_is_named() {
    let project = create_project();
    project.write_file("tests/jest/a.test.js", TEST_SOURCE);
    let jest_options = "{ globalSetup: './start.js', testEnvironment: 'jsdom', automock: false, verbose: true }";
    project.write_file("tests/jest/jest.config.cjs", format!("module.exports = {jest_options};"));
    project.write_file("tests/vitest/a.test.js", "import { test } from 'vitest';\ntest('a', { tags: [] }, () => {});");
    project.write_file("vitest.config.js", "export default { plugins: [{}], test: { sequence: { shuffle: true } } };");
    let output = project.run_suite(&[]).assert_exit_code(2);
    let names = ["`globalSetup`", "`testEnvironment`", "`plugins`", "`test.sequence.shuffle`", "`tags`"];
    let output = names.iter().fold(output, |output, name| output.assert_output_contains(name));
    output.assert_output_excludes("automock").assert_output_excludes("verbose");
}

#[test]
fn a_configuration_gives_no_access_outside_the_roots() {
    let project = create_project();
    project.write_file("tests/a.test.js", TEST_SOURCE);
    project.write_file("private.json", r#"{ "do not show": 1 }"#);
    for options in [r#"{ "setupFiles": ["./private.json"] }"#, r#"{ "setupFiles": ["<rootDir>/private.json"] }"#] {
        project.write_file("jest.config.json", options);
        project.run_suite(&[]).assert_exit_code(2).assert_output_contains("there is no such module in `roots`");
    }
    std::os::unix::fs::symlink("../private.json", project.resolve_path("tests/jest.config.json")).unwrap();
    let output = project.run_suite(&[]).assert_exit_code(2).assert_output_contains("error[typescript-config]");
    output.assert_output_excludes("do not show");
}
