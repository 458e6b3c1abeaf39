//! `expect` and `node:assert` in a scenario that is one case.

use crate::support::Project;

fn add_scenario(project: &Project, id: &str, body: &str) {
    let source = format!(
        "import {{ check, expect }} from 'tapgate';\nimport assert from 'node:assert/strict';\n\
         export default async () => {{\n{body}\n}};\n"
    );
    project.write_file(&format!("scenarios/{id}.ts"), source);
    project.append_to_registry(&format!("[scenarios.{id}]\nsource = 'scenarios/{id}.ts'\nlane = 'runtime'"));
}

#[test]
fn a_passed_assertion_is_a_check() {
    let project = Project::new("[lanes.runtime]\n");
    let scenarios = [
        ("expect", "expect([1]).toEqual([1]);"),
        ("assert", "assert.equal(1, 1);"),
        ("rejects", "await assert.rejects(Promise.reject(new Error()));"),
        ("poll", "let count = 0; await expect.poll(() => ++count, { interval: 1, timeout: 30_000 }).toBe(3);"),
        ("retried", "let count = 0; check.eventually(() => { expect.soft(++count).toBe(3); });"),
        ("retried-expression", "let count = 0; check.eventually(() => assert.equal(++count, 3));"),
    ];
    for (id, body) in scenarios {
        add_scenario(&project, id, body);
    }
    project.run_suite(&[]).assert_exit_code(0);
}

#[test]
fn a_failed_or_incomplete_assertion_fails_the_case_at_its_line() {
    let project = Project::new("[lanes.runtime]\n");
    let scenarios = [
        ("thrown", "expect({ id: 1 }).toEqual({ id: 2 });", "at .id: expected 2, received 1"),
        ("assert", "assert.equal(1, 2, 'the total');", "actual: \"1\""),
        ("soft", "expect.soft(1).toBe(2); expect(1).toBe(1);", "expected: \"2\""),
        ("unawaited", "check.ok(true); expect(Promise.resolve(1)).resolves.toBe(1);", "was never awaited"),
        ("no-matcher", "check.ok(true); expect(false);", "has no matcher call"),
        ("count", "expect.assertions(2); expect(1).toBe(1);", "the count is 1"),
    ];
    for (id, body, _) in scenarios {
        add_scenario(&project, id, body);
    }
    let mut output = project.run_suite(&[]).assert_exit_code(1);
    for (id, _, message) in scenarios {
        output = output.assert_case_failed(id, message).assert_case_failed(id, &format!("scenarios/{id}.ts:4"));
    }
}

#[test]
fn an_assertion_inside_a_package_is_not_a_check() {
    let project = Project::new("[lanes.runtime]\n");
    project.write_file("scenarios/node_modules/library/index.js", "exports.work = () => require('assert').ok(true);");
    add_scenario(&project, "vacuous", "(await import('library')).work();");
    project.run_suite(&[]).assert_case_failed("vacuous", "no check");
}
