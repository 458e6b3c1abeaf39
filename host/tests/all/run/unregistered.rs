//! Scenario and test files under `roots` that have no row.

use crate::support::Project;

const SCENARIO: &str = "import { check } from 'tapgate';\nexport default function () { check.ok(false, 'it ran'); }";

fn create_project() -> Project {
    let project = Project::new("[lanes.a]");
    project.add_scenario("registered", "a", "check.ok(true);").append_to_registry("tags = ['smoke']");
    project
}

#[test]
fn unregistered_script_in_subdirectory_fails_check_and_unfiltered_run() {
    let project = create_project();
    project.write_file("scenarios/orders/deep/refund.ts", SCENARIO);
    for arguments in [&["check"][..], &["run"], &["run", "--dry-run"], &["run", "--shard", "1/2"]] {
        let output = project
            .run_tapgate(arguments)
            .assert_exit_code(2)
            .assert_output_contains("[unregistered]")
            .assert_output_excludes("ok 1 - registered");
        output.assert_output_contains(
            "scenarios/orders/deep/refund.ts has no row, so it does not run; `tapgate new refund` adds one",
        );
    }
    project.run_suite(&["registered"]).assert_exit_code(0).assert_output_excludes("has no row");
    project.run_suite(&["--tag", "smoke"]).assert_exit_code(0).assert_output_contains("refund.ts has no row");
    project.run_suite(&["refund"]).assert_exit_code(2).assert_output_contains("refund.ts has no row");
    project
        .run_tapgate(&["try", "scenarios/orders/deep/refund.ts"])
        .assert_exit_code(1)
        .assert_output_excludes("has no row");

    project
        .run_tapgate(&["new", "refund"])
        .assert_exit_code(0)
        .assert_output_contains("added a row for scenarios/orders/deep/refund.ts");
    project.run_suite(&[]).assert_exit_code(1).assert_case_failed("refund", "it ran");
}

#[test]
fn every_kind_of_scenario_and_test_file_is_detected() {
    let component: &[u8] = include_bytes!("../conformance/frozen/wit-0.1.0.wasm");
    for (file, contents, expected_source) in [
        ("a/arrow.js", "export default () => {};".as_bytes(), "a/arrow.js"),
        ("a/wrapped.mts", b"export default withTenant(async () => {});", "a/wrapped.mts"),
        ("a/listed.ts", b"function run() {}\nexport {\n  run as default,\n};", "a/listed.ts"),
        ("a/latin1.py", b"# caf\xe9\nasync def run(\n) -> None: pass", "a/latin1.py"),
        ("a/refund/scenario.py", b"def run() -> None: pass", "a/refund"),
        ("a/sums.c", b"#include <tapgate.h>\nvoid run(void) {}", "a/sums.c"),
        ("a/crate/Cargo.toml", b"lib.crate-type = ['cdylib']\ndependencies.tapgate.path = 'sdk'", "a/crate"),
        ("a/built.wasm", component, "a/built.wasm"),
        ("a/test_orders.py", b"def test_total(): pass", "a/test_orders.py"),
        ("a/orders.spec.ts", b"test('total', () => {});", "a/orders.spec.ts"),
    ] {
        let project = create_project();
        project.write_file(&format!("scenarios/{file}"), contents);
        project
            .run_tapgate(&["check"])
            .assert_exit_code(2)
            .assert_output_contains(&format!("scenarios/{expected_source} has no row"));
    }
}

#[test]
fn helpers_and_installed_packages_are_not_reported() {
    let project = create_project();
    project.add_scenario("importer", "a", "check.ok((await import('./lib/imported.ts')).default());");
    project.append_to_registry("[scenarios.python]\nsource = 'scenarios/python'\nlane = 'a'");
    for (file, text) in [
        ("lib/imported.ts", "export default () => true;"),
        ("lib/helper.ts", "export function run() {}\n// export default run;"),
        ("lib/settings.js", "export default { a: 1 };"),
        ("lib/types.d.ts", "export default function (): void;"),
        ("lib/shell.py", "def run(command): pass\nclass Job:\n    def run(): pass"),
        ("eslint.config.js", "export default defineConfig([]);"),
        ("python/scenario.py", "import steps\ndef run(): assert steps.run()"),
        ("python/steps.py", "def run(): return True"),
        ("node_modules/package/index.js", SCENARIO),
        ("../node_modules/package/index.js", SCENARIO),
        ("site-packages/package/test_it.py", "def test_it(): pass"),
        ("venv/pyvenv.cfg", ""),
        ("venv/bin/tool.py", "def run(): pass"),
    ] {
        project.write_file(&format!("scenarios/{file}"), text);
    }
    project.run_suite(&[]).assert_exit_code(0).assert_output_excludes("has no row");
}

#[test]
fn fixtures_mounts_and_application_scripts_are_not_reported() {
    let project = create_project();
    project.append_to_registry("fixtures = 'scenarios/data'\n[mounts.site]\nsource = 'scenarios/site'");
    project.append_to_registry("[app]\nadapter = ['python3', 'scenarios/adapter.py']");
    project.write_file("scenarios/data/test_upload.py", "def test_upload(): pass");
    project.write_file("scenarios/site/app.js", SCENARIO).write_file("scenarios/adapter.py", "def run(): pass");
    project.run_tapgate(&["check"]).assert_exit_code(0);
}

#[test]
fn fixtures_directory_that_holds_a_scenario_is_searched() {
    let project = create_project();
    project.append_to_registry(
        "[scenarios.list]\nsource = 'scenarios/orders/list.ts'\nlane = 'a'\nfixtures = 'scenarios/orders'",
    );
    project.write_file("scenarios/orders/list.ts", SCENARIO).write_file("scenarios/orders/refund.ts", SCENARIO);
    project.run_tapgate(&["check"]).assert_exit_code(2).assert_output_contains("scenarios/orders/refund.ts has no row");
}

#[test]
fn import_cycle_without_a_row_is_reported() {
    let project = create_project();
    project.write_file("scenarios/a.ts", "import './b.ts';\nexport default () => {};");
    project.write_file("scenarios/b.ts", "import './a.ts';\nexport default () => {};");
    project
        .run_tapgate(&["check"])
        .assert_exit_code(2)
        .assert_output_contains("scenarios/a.ts has no row")
        .assert_output_excludes("b.ts");
}

#[test]
fn source_of_a_build_command_is_not_reported() {
    let project = create_project();
    project.write_file("scenarios/bundle/main.js", SCENARIO);
    project.append_to_registry("[scenarios.bundle]\nsource = 'scenarios/bundle/out.js'\nlane = 'a'");
    project.append_to_registry(
        "build = ['cp', 'scenarios/bundle/main.js', 'scenarios/bundle/out.js']\ninputs = ['scenarios']",
    );
    project.run_suite(&["--build"]).assert_exit_code(1).assert_case_failed("bundle", "it ran");
    project.write_file("scenarios/bundle/forgotten.js", SCENARIO);
    project
        .run_suite(&["--build"])
        .assert_exit_code(2)
        .assert_output_contains("scenarios/bundle/forgotten.js has no row");
}

#[test]
fn unregistered_table_explains_files_and_directories() {
    let project = create_project();
    project.write_file("scenarios/old.ts", "import './lib/login.ts';\nexport default () => {};");
    project.write_file("scenarios/lib/login.ts", SCENARIO).write_file("scenarios/drafts/one.ts", SCENARIO);
    project
        .append_to_registry("[unregistered]\n'scenarios/old.ts' = 'superseded'\n'./scenarios/drafts/' = 'unfinished'");
    project.run_tapgate(&["check"]).assert_exit_code(0);
    project.run_suite(&[]).assert_exit_code(0);

    project.write_file("scenarios/drafts-2/two.ts", SCENARIO);
    project.run_suite(&[]).assert_exit_code(2).assert_output_contains("scenarios/drafts-2/two.ts has no row");
    project
        .append_to_registry("'scenarios/drafts-2' = ''")
        .run_suite(&[])
        .assert_exit_code(2)
        .assert_output_contains("the reason is empty");
}

#[test]
fn audit_shows_and_compares_unregistered_entries() {
    let project = create_project();
    project.write_file("../before.toml", project.read_file("registry.toml"));
    project.append_to_registry("[unregistered]\n'scenarios/old.ts' = 'superseded by refund'");
    project
        .run_tapgate(&["audit"])
        .assert_exit_code(0)
        .assert_output_contains("unregistered.scenarios/old.ts")
        .assert_output_contains("superseded by refund");
    let diff = project.run_tapgate(&["audit", "--against", "../before.toml"]).assert_exit_code(0);
    diff.assert_output_contains("Other changes").assert_output_contains("unregistered.scenarios/old.ts");
}
