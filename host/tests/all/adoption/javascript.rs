use serde_json::json;

use super::{create_project, list_sources, read_registry};

#[test]
fn vitest_suite_with_path_aliases_runs_as_written() {
    let config = "export default { test: { setupFiles: ['./vitest.setup.ts'] } };";
    let test = "import { expect, test } from 'vitest';
import { add } from '../src/math.js';
import { one } from '@/one';
import { two } from 'installed';
test('adds', () => expect(add(one, two)).toBe(globalThis.expectedSum));
";
    let project = create_project(&[
        ("package.json", "{ \"type\": \"module\" }"),
        ("tsconfig.json", "{ \"compilerOptions\": { \"paths\": { \"@/*\": [\"./lib/*\"] } } }"),
        ("vitest.config.ts", config),
        ("vitest.setup.ts", "globalThis.expectedSum = 3;"),
        ("src/math.ts", "export const add = (left: number, right: number) => left + right;"),
        ("src/server.ts", "export default function () {}"),
        ("lib/one.ts", "export const one = 1;"),
        ("deploy/main.js", ""),
        ("tests/math.test.ts", test),
        ("e2e/login.spec.ts", "import { test } from '@playwright/test';\ntest('logs in', () => {});"),
        ("node_modules/installed/index.js", "exports.two = 2;"),
        ("node_modules/installed/index.test.js", "test('is not ours', () => {});"),
    ]);
    project.run_tapgate(&["init"]).assert_exit_code(0).assert_output_contains("1 row for 1 test file");
    let registry = read_registry(&project);
    let expected_roots =
        ["tests", "lib", "node_modules", "package.json", "src", "tsconfig.json", "vitest.config.ts", "vitest.setup.ts"];
    assert_eq!(registry["roots"], json!(expected_roots));
    assert_eq!(registry["unregistered"], json!({ "src": "`tapgate init` found no test in it" }));
    assert!(!project.resolve_path("tests/tsconfig.json").exists());
    project.run_suite(&[]).assert_exit_code(0).assert_output_contains("1 passed");
}

#[test]
fn jest_and_node_files_are_found_without_a_test_suffix() {
    let node_test = "const test = require('node:test');\ntest('passes', (t) => t.assert.ok(require('./helper')));";
    let jest_test = "test('passes', () => { expect(1).toBe(1); });";
    let project = create_project(&[
        ("test/basic.js", node_test),
        ("test/helper.js", "module.exports = true;"),
        ("src/__tests__/sum.js", jest_test),
        ("src/__tests__/indented.js", &format!("for (const mode of [1]) {{\n  {jest_test}\n}}")),
        ("src/__tests__/shared.js", &format!("export function declareTests() {{\n  {jest_test}\n}}")),
        ("src/sum.js", ""),
        ("src/[id]/page.spec.js", jest_test),
        ("src/generated/copy.spec.js", "test('is ignored', () => { expect(1).toBe(2); });"),
        (".gitignore", "generated\n"),
    ]);
    project.run_tapgate(&["init"]).assert_exit_code(0);
    let registry = read_registry(&project);
    assert_eq!(list_sources(&registry), ["src/**/*.spec.js", "src/__tests__/*.js", "test/*.js"]);
    assert_eq!(registry["unregistered"]["test/helper.js"], "`tapgate init` found no test in it");
    project.run_suite(&[]).assert_exit_code(0).assert_output_contains("4 passed");
}

#[test]
fn base_url_is_chosen_only_when_one_variable_stands_out() {
    for (statement, expected_variable) in [
        ("const url = process.env.APP_URL ?? 'http://localhost:3000';", Some("APP_URL")),
        ("const { API_URL = 'http://localhost:3000', REDIS_URL } = process.env;", Some("API_URL")),
        ("use(process.env['BASE_URL'] || 'http://localhost:3000', process.env.LOGIN_URL);", Some("BASE_URL")),
        ("use(process.env.SHOP_URL, process.env.LOGIN_URL);", None),
    ] {
        let project = create_project(&[("api.test.js", &format!("{statement}\ntest('a', () => {{}});"))]);
        project.run_tapgate(&["init"]).assert_exit_code(0);
        let expected_url = expected_variable.map(|name| format!("${{{name}:-http://localhost:3000}}"));
        assert_eq!(read_registry(&project)["surfaces"]["api"]["url"], json!(expected_url), "{statement}");
    }
}

#[test]
fn variable_of_a_helper_counts_and_one_of_the_application_does_not() {
    for (directory, expected_url) in
        [("", json!("${SHOP_URL}")), ("checks/", json!("${SHOP_URL}")), ("src/", json!(null))]
    {
        let project = create_project(&[
            (&format!("{directory}api.test.js"), "require('./client');\ntest('a', () => {});"),
            (&format!("{directory}client.js"), "exports.url = process.env.SHOP_URL;"),
        ]);
        project.run_tapgate(&["init"]).assert_exit_code(0);
        assert_eq!(read_registry(&project)["surfaces"]["api"]["url"], expected_url, "{directory}");
    }
}

#[test]
fn benchmarks_get_no_row() {
    let project = create_project(&[
        ("src/sum.test.ts", "import { expect, test } from 'vitest';\ntest('adds', () => expect(1 + 1).toBe(2));\n"),
        (
            "src/sum.bench.ts",
            "import { bench, describe } from 'vitest';\ndescribe('sum', () => bench('adds', () => {}));\n",
        ),
    ]);
    project.run_tapgate(&["init"]).assert_exit_code(0);
    assert_eq!(list_sources(&read_registry(&project)), ["src/**/*.test.ts"]);
    project.run_suite(&[]).assert_exit_code(0);
}
