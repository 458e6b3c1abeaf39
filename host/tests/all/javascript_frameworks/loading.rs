//! How the modules of a test file are resolved and evaluated.

use super::create_project;
use crate::support::Project;

const NODE_PRELUDE: &str = "const test = require('node:test'); const assert = require('node:assert');\n";

#[test]
fn modules_know_their_guest_paths() {
    let project = create_project();
    project.write_file("tests/data/name.txt", "tea").write_file("tests/data/price.json", "4");
    let commonjs_source = r#"test("commonjs", () => {
        assert.strictEqual(__filename, "/project/tests/a b.test.cts");
        assert.strictEqual(require("fs").readFileSync(require.resolve("./data/name.txt"), "utf8"), "tea");
        assert.strictEqual(require(require("path").join(__dirname, "data", "price") as string), 4);
        assert.strictEqual(require.main, module);
    });"#;
    project.write_file("tests/a b.test.cts", [NODE_PRELUDE, commonjs_source].concat());
    let module_source = r#"import { expect, test } from "vitest";
    import { createRequire } from "node:module";
    const require = createRequire(import.meta.url);
    const __dirname = import.meta.dirname;
    test("module", async () => {
        expect([import.meta.url, __dirname]).toEqual(["file:///project/tests/c%20d.test.mjs", "/project/tests"]);
        expect(require("./data/price.json")).toBe(4);
        expect((await import(new URL("data/price.json", import.meta.url))).default).toBe(4);
    });"#;
    project.write_file("tests/c d.test.mjs", module_source);
    project.run_suite(&[]).assert_exit_code(0).assert_output_contains("# 2 passed");
}

#[test]
fn a_computed_path_cannot_leave_the_roots() {
    let project = create_project();
    project.write_file("private.js", "module.exports = 'do not show';");
    let host_path = project.resolve_path("private.js");
    let source = format!(
        r#"test("probes", () => {{
            const getError = (path) => {{ try {{ return require(path); }} catch (error) {{ return error.message.replace(path, ""); }} }};
            for (const path of ["../private.js", "/project/private.js", "./link.js", {host_path:?}]) {{
                assert.strictEqual(getError(path), getError("../absent.js"));
            }}
        }});"#
    );
    project.write_file("tests/a.test.js", [NODE_PRELUDE, &source].concat());
    std::os::unix::fs::symlink("../private.js", project.resolve_path("tests/link.js")).unwrap();
    project.run_suite(&[]).assert_exit_code(0).assert_output_contains("# 1 passed");
}

#[test]
fn tsconfig_paths_apply_within_the_roots() {
    let project = create_project();
    project.write_file("tsconfig.json", "\u{feff}// The project.\r\n{ \"extends\": \"./config/base\", }");
    let paths = r#"{ "@lib/*": ["missing/*", "tests/lib/*"], "@private": ["private.ts"] }"#;
    project
        .write_file("config/base.json", format!(r#"{{ "compilerOptions": {{ "baseUrl": "..", "paths": {paths} }} }}"#));
    project.write_file("tests/lib/tea.ts", "export const price = 4;").write_file("private.ts", "");
    let source = "import { price } from '@lib/tea';\nimport * as tea from 'tests/lib/tea.js';\n\
                  test('paths', () => expect([price, tea.price]).toEqual([4, 4]));";
    project.write_file("tests/a.test.ts", source);
    let scenario = "import { check } from 'tapgate'; import { price } from '@lib/tea';\n\
                    export default () => { check.equal(price, 4); };";
    project.write_file("tests/scenario.ts", scenario);
    project.append_to_registry("[scenarios.single]\nsource = \"tests/scenario.ts\"\nlane = \"runtime\"");
    project.run_suite(&[]).assert_exit_code(0).assert_output_contains("# 2 passed");

    project.write_file("tests/b.test.ts", "import '@private';");
    project.run_suite(&[]).assert_exit_code(2).assert_output_contains("\"@private\": it leads out of `roots`");
}

#[test]
fn the_project_resolves_as_in_node_and_a_package_fails_only_on_use() {
    let project = create_project();
    let manifest = r#"{ "name": "shop", "exports": { "browser": "./browser.js", "node": "./node.js" } }"#;
    project.write_file("tests/package.json", manifest).write_file("tests/node.js", "exports.build = 'node';");
    let package = "const { Worker, isMainThread } = require('worker_threads');\nclass Pool extends Worker {}\n\
                   exports.add = (a, b) => isMainThread && a + b;\nexports.start = () => { try { new Pool(); } catch {} };";
    project.write_file("node_modules/pool/index.js", package);
    project.write_file("node_modules/settings/package.json", r#"{ "browser": { "fs": false } }"#);
    project.write_file("node_modules/settings/index.js", "exports.hasFile = require('fs').existsSync(__filename);");
    let source = "assert.ok(require('settings').hasFile);\nconst pool = require('pool');\n\
                  test('adds', () => assert.deepEqual([pool.add(1, 2), require('shop').build], [3, 'node']));\n\
                  test('starts', () => assert.equal(pool.start(), undefined));";
    project.write_file("tests/a.test.js", [NODE_PRELUDE, source].concat());
    project.run_tapgate(&["check"]).assert_exit_code(0);
    let output = project.run_suite(&[]).assert_exit_code(1).assert_case_passed("suite > tests/a.test.js > adds");
    output.assert_case_failed("suite > tests/a.test.js > starts", "node:worker_threads.Worker");
}

#[test]
fn serial_files_share_modules_but_each_has_its_own_hooks() {
    let project = create_project();
    project.append_to_registry("serial = true");
    project.write_file("tests/session.ts", "export const users: string[] = [];");
    project
        .write_file("tests/hooks.ts", "import { users } from './session';\nbeforeEach(() => void users.push('ann'));");
    for (name, user_count) in [("a", 1), ("b", 2)] {
        let imports = "import './hooks';\nimport { users } from './session';\n";
        let source = format!("{imports}test('counts', () => expect(users).toHaveLength({user_count}));");
        project.write_file(&format!("tests/{name}.test.ts"), source);
    }
    project.run_suite(&[]).assert_exit_code(0).assert_output_contains("# 2 passed");
}

#[test]
fn a_file_is_classified_by_its_default_export_and_its_tests() {
    let run_file = |source: &str| {
        let project = Project::new("[lanes.runtime]\n[scenarios.a]\nsource = \"scenarios/a.ts\"\nlane = \"runtime\"");
        project.write_file("scenarios/shared.ts", "it('is shared', () => expect(1).toBe(1));");
        project.write_file("scenarios/a.ts", source).run_suite(&[])
    };
    run_file("import './shared';").assert_exit_code(0).assert_case_passed("a > is shared");
    run_file("import { check } from 'tapgate';\nexport function run() { check.ok(true); }")
        .assert_exit_code(2)
        .assert_output_contains("there is no entry point");
    run_file("import { check, test } from 'tapgate';\ntest('lost', () => {});\nexport default () => check.ok(true);")
        .assert_exit_code(1)
        .assert_case_failed("a", "remove the file's default export");
}
