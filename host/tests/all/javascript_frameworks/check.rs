//! What `tapgate check` finds in test files without running their tests.

use super::create_project;

#[test]
fn check_lists_every_unsupported_use_in_one_pass() {
    let project = create_project();
    let module_source = "import { test, vi as mocks } from 'vitest';\nimport { spawn } from 'node:child_process';\n\
                         import './helper.js';\ntest('a', () => mocks.doMock(spawn));";
    project.write_file("tests/a.test.ts", module_source);
    project
        .write_file("tests/helper.js", "const { mock } = require('node:test');\nexports.f = () => mock.module('x');");
    let broken_source = "import 'left-pad';\nimport './gone.js';\nimport 'node:cluster';\njest.mock('./helper.js');";
    project.write_file("tests/b.test.js", broken_source);
    project.write_file("tests/snapshot.test.js", "test('e', () => expect(1).toMatchSnapshot());");
    let harmless_source = "test('c', () => {\n  const jest = { mock() {} };\n  jest.mock();\n\
                           try { require('optional'); } catch {}\n  expect(typeof vi).toBe('undefined');\n});";
    project.write_file("tests/c.test.js", harmless_source);
    project.write_file("tests/dom/d.test.js", "/** @jest-environment jsdom */\ntest('d', () => {});");
    project.write_file("tests/dom/jest.config.json", r#"{ "setupFilesAfterEnv": ["<rootDir>/setup.js"] }"#);
    project.write_file("tests/dom/setup.js", "beforeEach(() => jest.unmock('x'));");
    project.write_file("tests/e.test.js", "test('e', () => require('mailer'));");
    project.write_file("node_modules/mailer.js", "").write_file("__mocks__/mailer.js", "");

    let expected_messages = [
        "tests/e.test.js:1:25: Jest would replace \"mailer\" with __mocks__/mailer.js",
        "tests/dom/d.test.js:1:5: the sandbox does not offer the test environment `jsdom`",
        "tests/dom/setup.js:1:18: the sandbox does not offer `jest.unmock`",
        "tests/a.test.ts:2:23: the sandbox does not offer the module \"node:child_process\"",
        "tests/a.test.ts:4:17: the sandbox does not offer `vi.doMock` of \"vitest\"",
        "tests/helper.js:2:19: the sandbox does not offer `mock.module` of \"node:test\"",
        "tests/b.test.js:1:8: cannot import \"left-pad\"",
        "tests/b.test.js:2:8: cannot import \"./gone.js\"",
        "tests/b.test.js:3:8: the sandbox does not offer the module \"node:cluster\"",
        "tests/b.test.js:4:1: the sandbox does not offer `jest.mock`",
        "tests/snapshot.test.js:1:27: the sandbox does not offer `toMatchSnapshot`",
        "module mocking is out of scope",
    ];
    let output = project.run_tapgate(&["check"]).assert_exit_code(2);
    let output = expected_messages.iter().fold(output, |output, message| output.assert_output_contains(message));
    output.assert_output_excludes("c.test.js");
}
