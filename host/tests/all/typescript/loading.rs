//! Module resolution and compile errors, which precede the run.

use super::{add_source_file, create_ungranted_project};
use crate::support::{Project, Server};

const ENTRY_POINT: &str = "\nexport default function () {}\n";

#[test]
fn compile_errors_have_a_position_and_prevent_the_run() {
    let server = Server::start_echo();
    let project = Project::new(&server.format_registry());
    project.add_scenario("fine", "runtime", "check.status(http.surface('api').get('/'), 200);");
    project.write_file("outside.ts", "export const secret = 'do not show';");
    project
        .write_file("scenarios/lib/broken.ts", "export const a = 1;\nexport const é = ;")
        .write_file("scenarios/lib/bad.json", "{\n  1\n}");
    project.write_file("scenarios/lib/fine.ts", "export const total = 1;");
    std::os::unix::fs::symlink("../outside.ts", project.resolve_path("scenarios/link.ts")).unwrap();

    let invalid_sources = [
        (
            "syntax.ts",
            "const a: number = 1;\nconst b = (;",
            "error[typescript-syntax]: scenarios/syntax.ts:2:12: syntax error",
        ),
        ("twice.js", "let a;\nlet a;", "scenarios/twice.js:2:5: syntax error"),
        ("regex.ts", "/(/;", "scenarios/regex.ts:1:2: syntax error"),
        ("nested.ts", "import './lib/broken.ts';", "scenarios/lib/broken.ts:2:18: syntax error"),
        ("json.ts", "import './lib/bad.json';", "scenarios/lib/bad.json:2:3: this is not JSON"),
        (
            "file.ts",
            "import './gone.ts';",
            "error[typescript-import]: scenarios/file.ts:1:8: cannot import \"./gone.ts\": there is no such file",
        ),
        ("late.ts", "() => import('./gone.ts');", "scenarios/late.ts:1:14: cannot import"),
        (
            "package.ts",
            "import 'left-pad';",
            "scenarios/package.ts:1:8: cannot import \"left-pad\": there is no such package",
        ),
        (
            "name.ts",
            "import { totl } from './lib/fine';\ntotl;",
            "error[typescript-export]: scenarios/name.ts:1:10: \"./lib/fine\" has no export `totl`; did you mean `total`?",
        ),
        ("sdk.ts", "import { chek } from 'tapgate';\nchek;", "has no export `chek`; did you mean `check`?"),
        (
            "node.ts",
            "import 'node:fs';",
            "scenarios/node.ts:1:8: cannot import \"node:fs\": the sandbox does not offer",
        ),
        ("builtin.ts", "import 'child_process';", "use app.call()"),
        ("url.ts", "import 'jsr:@std/assert';", "the sandbox does not offer imports by URL"),
        (
            "out.ts",
            "import '../outside.ts';",
            "scenarios/out.ts:1:8: cannot import \"../outside.ts\": it leads out of `roots`",
        ),
        (
            "linked.ts",
            "import './link.ts';",
            "scenarios/linked.ts:1:8: cannot import \"./link.ts\": it leads out of `roots`",
        ),
        ("accessor.ts", "class A { accessor a = 1 }", "scenarios/accessor.ts:1:11: the sandbox does not offer"),
        (
            "using.ts",
            "await using a = null;",
            "error[typescript-unsupported]: scenarios/using.ts:1:1: the sandbox does not offer `await using`",
        ),
    ];
    for (file, source, _) in invalid_sources {
        add_source_file(&project, file, [source, ENTRY_POINT].concat());
    }
    add_source_file(&project, "entry.ts", "export function run() {}");
    add_source_file(&project, "object.ts", "\nexport default { run() {} };");

    let output = invalid_sources.iter().fold(project.run_suite(&[]).assert_exit_code(2), |output, (.., message)| {
        output.assert_output_contains(message)
    });
    let output = output
        .assert_output_contains("use context.fixture()")
        .assert_output_contains("error[typescript-entry-point]: scenarios/entry.ts:1:1: there is no entry point");
    output
        .assert_output_contains("scenarios/object.ts:2:1: the default export is not a function")
        .assert_output_excludes("do not show");
    assert_eq!(server.get_connection_count(), 0);
}

#[test]
fn deep_nesting_does_not_crash_the_loader() {
    let project = create_ungranted_project();
    let nesting_tokens = ["(", "[", "{", "!", "a+", "a=>", "a?b:", "`${", "a().", "new "];
    for (index, token) in nesting_tokens.iter().enumerate() {
        add_source_file(&project, &format!("deep{index}.ts"), token.repeat(1_000_000));
    }
    add_source_file(&project, "within.ts", "(".repeat(49_000));
    let output = project
        .run_tapgate(&["check"])
        .assert_exit_code(2)
        .assert_output_contains("scenarios/within.ts:1:49001: syntax error");
    assert_eq!(
        output.get_combined_output().matches("nests more than").count(),
        nesting_tokens.len(),
        "{}",
        output.get_combined_output()
    );
}

#[test]
fn a_bad_package_json_neither_hangs_nor_crashes_the_loader() {
    let project = create_ungranted_project();
    project.write_file("scenarios/deep/package.json", "[".repeat(1_000_000));
    project.write_file("scenarios/deep/a.ts", "").write_file("scenarios/pipe/a.ts", "");
    let status = std::process::Command::new("mkfifo").arg(project.resolve_path("scenarios/pipe/package.json")).status();
    assert!(status.unwrap().success());
    add_source_file(&project, "uses.ts", ["import './deep/a.ts'; import './pipe/a.ts';", ENTRY_POINT].concat());
    project.run_tapgate(&["check"]).assert_exit_code(0);
}

#[test]
fn an_optional_import_does_not_reveal_files_outside_the_roots() {
    let project = create_ungranted_project();
    project.write_file("here.js", "");
    let probe =
        |name| format!("try {{ require('../{name}.js') }} catch (error) {{ exports.{name} = error.message }}\n");
    project.write_file("node_modules/probe.js", probe("here") + &probe("gone"));
    let body = "const { here, gone } = await import('probe'); check.equal(here.replace('here', 'gone'), gone);";
    project.add_scenario("probes", "runtime", body).run_suite(&[]).assert_exit_code(0);
}

#[test]
fn packages_load_as_modules_and_as_commonjs() {
    let project = create_ungranted_project();
    let files = [
        ("modern/package.json", r#"{ "exports": { ".": { "node": "./node.js", "import": "./lib/index.js" } } }"#),
        ("modern/node.js", "import 'node:fs';"),
        (
            "modern/lib/index.js",
            "import old from 'old';\nexport async function double(n) { (async () => {})(); return old.add(n, n); }",
        ),
        ("old/package.json", r#"{ "main": "main", "version": "1.2.3", "browser": { "fs": false } }"#),
        (
            "old/main.js",
            "require('fs');\ntry { require('optional'); } catch { exports.alone = true; }\nexports.add = require('./add');\nexports.version = require('./package.json').version;\nreturn;",
        ),
        ("old/add.js", "module.exports = function (a, b) { if (a < 0) throw new Error('negative'); return a + b; };"),
        ("compiled/index.js", "exports.__esModule = true; exports.default = 'the default';"),
    ];
    for (path, text) in files {
        project.write_file(&format!("node_modules/{path}"), text);
    }
    let source = "import { check } from 'tapgate';\nimport { double } from 'modern';\nimport { alone, version } from 'old';\n\
                  import word from 'compiled';\nexport default async function () {\n\
                  check.equal([await double(2), alone, version, word], [4, true, '1.2.3', 'the default']);\n}";
    add_source_file(&project, "uses.ts", source);
    add_source_file(&project, "misuses.ts", source.replace("double(2)", "double(-1)"));
    project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed("uses")
        .assert_case_failed("misuses", "negative")
        .assert_case_failed("misuses", "scenarios/misuses.ts:6:");
}
