//! Finding a scenario's modules, and rejecting one that would not load.

use std::os::unix::fs::symlink;

use super::{add_row, add_scenario, create_project};

/// A source, and the expected error code, position and message fragment.
const LOAD_ERRORS: &[(&str, &str, &str, &str)] = &[
    ("def run():\n    x = (1,\n", "syntax", "bad.py:2:9", "SyntaxError"),
    ("def run():\n    await x\n", "syntax", "bad.py:2:5", "'await' outside async function"),
    ("def run():\npass\n", "syntax", "bad.py:2:1", "IndentationError"),
    ("def run():\n    assert (1 == 2, 'sums')\n", "lint", "bad.py:2:5", "always true"),
    ("def run():\n    assert status == 500 or 201\n", "lint", "bad.py:2:5", "`201` is always true"),
    ("def run():\n    assert 'a' and 'b' in text\n", "lint", "bad.py:2:5", "`'a'` is always true"),
    ("def run():\n    assert status != (500 or 502)\n", "lint", "bad.py:2:5", "value in (first, second)"),
    ("def run():\n    check.ok(status == 500 or 201)\n", "lint", "bad.py:2:5", "always true"),
    ("def run():\n    assert f'{status} is 200'\n", "lint", "bad.py:2:5", "always true"),
    ("def run():\n    assert [status == 200]\n", "lint", "bad.py:2:5", "always true"),
    ("def run():\n    status == 200\n", "lint", "bad.py:2:5", "is discarded"),
    ("def run():\n    'a' in text, 'message'\n", "lint", "bad.py:2:5", "is discarded"),
    ("def run(): pass\nasync def run(): pass\n", "lint", "bad.py:2:1", "the one on line 1"),
    ("def run(): pass\ndef test_order(): pass\n", "lint", "bad.py:2:1", "`test_order` would never run"),
    ("class TestOrder:\n    def test_it(self): pass\ndef run(): pass\n", "lint", "bad.py:1:1", "would never run"),
    ("from tapgate import step\n@step('a')\ndef run(): pass\n", "lint", "bad.py:2:2", "not a decorator"),
    ("import tapgate as tg\n@tg.step\ndef run(): pass\n", "lint", "bad.py:2:2", "not a decorator"),
    ("x = 1\n\0", "syntax", "bad.py:2:1", "null bytes"),
    ("import os\nos.run\ndef main(): pass\n", "entry-point", "bad.py:1:1", "def run()"),
    ("import json, nowhere\ndef run(): pass\n", "import", "bad.py:1:14", "cannot find the module `nowhere`"),
    ("def run():\n    import requests\n", "import", "bad.py:2:12", "pip install --target"),
    ("import ctypes\n", "import", "bad.py:1:8", "does not offer"),
    ("from tapgate import chek\n", "import", "bad.py:1:21", "did you mean `check`"),
    ("from helper import tenat\n", "import", "bad.py:1:20", "did you mean `tenant`"),
    ("from secrets import TOKEN\n", "import", "bad.py:1:21", "shadows scenarios/secrets.py"),
    ("import broken\n", "syntax", "broken.py:1:5", "SyntaxError"),
    ("import outside\n", "import", "bad.py:1:8", "leads out of `roots`"),
    ("import linked\n", "import", "bad.py:1:8", "leads out of `roots`"),
    ("from ..outside import x\n", "import", "bad.py:1:23", "does not offer"),
];

#[test]
fn load_errors_have_a_code_and_a_position_and_stop_the_run() {
    let project = create_project();
    project.write_file("scenarios/helper.py", "def tenant(): pass\n");
    project.write_file("scenarios/secrets.py", "TOKEN = 1\n");
    project.write_file("scenarios/broken.py", "def (\n");
    project.write_file("outside.py", "x = 1\n");
    symlink("../outside.py", project.resolve_path("scenarios/linked.py")).unwrap();
    add_scenario(&project, "good", "def run(): assert True\n");
    add_scenario(&project, "bad", "");
    for (source, code, position, expected_text) in LOAD_ERRORS {
        project.write_file("scenarios/bad.py", source);
        let output = project.run_suite(&[]).assert_exit_code(2);
        assert!(
            output.stderr.contains(&format!("error[python-{code}]: scenarios/{position}: "))
                && output.stderr.contains(expected_text),
            "{source}{}",
            output.stderr
        );
        assert!(!output.stdout.contains("ok 1 - good"), "{}", output.stdout);
    }
}

#[test]
fn load_error_shows_its_source_line_and_its_remedy() {
    let project = create_project();
    add_scenario(&project, "bad", "from tapgate import chek\n");
    let output = project.run_suite(&[]).assert_exit_code(2);
    output
        .assert_output_contains("1 | from tapgate import chek\n")
        .assert_output_contains("^^^^\n")
        .assert_output_contains("= help: did you mean `check`?");
}

#[test]
fn code_that_only_resembles_a_vacuous_check_loads() {
    let project = create_project();
    project.write_file("scenarios/helper.py", "def run(command): pass\ndef test_user(): return 'ann'\n");
    let source = "import helper\ndef test_user():\n    name = helper.test_user()\n    name == 'ann' or print(name)\n    \
                  assert name == 'bob' or name\n    assert (name or 'bob') == 'ann'\ndef run(): test_user()\n";
    add_scenario(&project, "similar", source);
    project.run_suite(&[]).assert_exit_code(0);
}

#[test]
fn vacuous_check_in_an_optional_import_fails_at_import_time() {
    let project = create_project();
    project.write_file("scenarios/helper.py", "assert 1 == 2 or 3\n");
    add_scenario(&project, "optional", "if True: import helper\ndef run(): assert True\n");
    project.run_suite(&[]).assert_exit_code(1).assert_case_failed("optional", "always true");
}

#[test]
fn helpers_and_packages_are_importable() {
    let project = create_project();
    for (path, source) in [
        ("helper.py", "from shared.values import ONE\n"),
        ("shared/values.py", "ONE = 1\n"),
        ("email.py", "this is no Python, and the standard library's wins\n"),
        (
            "site-packages/kit/__init__.py",
            "from .inner import (\n    two,  # a submodule\n)\ndef f():\n    import numpy\n",
        ),
        ("site-packages/kit/inner/__init__.py", ""),
        ("site-packages/kit/inner/two.py", "from .. import lazy\nTWO = lazy.get('three').THREE - 1\n"),
        (
            "site-packages/kit/lazy.py",
            "import importlib\ndef get(name): return importlib.import_module('kit.' + name)\n",
        ),
        ("site-packages/kit/three.py", "THREE = 3\n"),
        ("site-packages/kit/old.py", "print 'never imported'\n"),
    ] {
        project.write_file(&format!("scenarios/{path}"), source);
    }
    let source = r#"
"""An example:
import nowhere
"""
import email, helper, kit
from scenarios.shared import values
try:
    import numpy
except ImportError:
    numpy = None
def run():
    assert (helper.ONE, values.ONE, kit.two.TWO, numpy) == (1, 1, 2, None)
    assert email.message_from_string("A: b")["a"] == "b"
if __name__ == "__main__":
    raise SystemExit
"#;
    add_scenario(&project, "imports", source);
    project.run_suite(&[]).assert_exit_code(0);
}

#[test]
fn edited_helper_invalidates_the_bytecode_cache() {
    let project = create_project();
    add_scenario(&project, "uses", "from helper import X\ndef run(): assert X == 1\n");
    for (value, exit_code) in [(1, 0), (2, 1), (1, 0)] {
        project.write_file("scenarios/helper.py", format!("X = {value}\n"));
        project.run_suite(&[]).assert_exit_code(exit_code);
    }
}

#[test]
fn source_with_bom_crlf_and_non_ascii_names_loads() {
    let project = create_project();
    project.write_file("scenarios/mon thé/aidé.py", "\u{feff}X = 'é'\r\n");
    project
        .write_file("scenarios/mon thé/scenario.py", "\u{feff}import aidé\r\ndef run():\r\n\tassert aidé.X == 'e'\r\n");
    add_row(&project, "saved", "scenarios/mon thé");
    let tap = project.run_suite(&[]).assert_exit_code(1).stdout;
    assert!(tap.contains("scenarios/mon thé/scenario.py:3:2") && tap.contains("assert aidé.X == 'e'"), "{tap}");
}
