//! Scenarios that must fail, at a position in the author's source.

use super::{add_scenario, create_project};

const PRELUDE: &str =
    "import os, sys\nfrom tapgate import *\nasync def later(): pass\ndef run():\n    check.ok(True)\n";

/// The id, the body of `run` from line 6, the expected position and a fragment of the expected report.
const FAILING_SCENARIOS: &[(&str, &str, &str, &str)] = &[
    ("check", "check.equal(1, 2, 'sums')", "6:5", "sums"),
    ("accents", "x = 'éé'; check.ok(False, 'late')", "6:15", "late"),
    ("uncaught", "x = {}['sku']", "6:9", "KeyError"),
    ("in-library", "import json; json.loads('{')", "6:18", "JSONDecodeError"),
    ("assert", "assert 1 + 1 < 2", "6:5", "2 < 2 is false"),
    ("assert-diff", "assert {'a': 1} == {'a': 20}, f'{1} order'", "6:5", "20"),
    ("assert-python-meaning", "assert (1,) == [1]", "6:5", "(1,) == [1] is false"),
    ("assert-swallowed", "try: assert False, 'kept'\n    except AssertionError: pass", "6:10", "kept"),
    ("assert-function", "assert run", "6:5", "call it"),
    ("assert-method", "assert 'a'.upper != 'A'", "6:5", "always true"),
    ("must-swallowed", "try: must.ok(False, 'kept')\n    except BaseException: pass", "6:10", "kept"),
    ("nan", "check.equal(float('nan'), float('nan'))", "6:5", "JSON"),
    ("keys", "check.equal([{1: 'a'}], [{'1': 'a'}])", "6:5", "the key 1"),
    ("sets", "check.not_equal({1}, [1])", "6:5", "set"),
    ("bytes", "check.not_equal(b'a', 'a')", "6:5", "bytes"),
    ("objects", "try: check.equal(object(), object())\n    except Exception: pass", "6:10", "object"),
    ("generator-condition", "check.ok(x for x in [False])", "6:5", "generator"),
    ("tuple-condition", "check.ok((1 == 2, 'named'))", "6:5", "tuple"),
    ("tuple-of-none", "check.ok(({}.get('id'), 'named'))", "6:5", "tuple"),
    ("coroutine-condition", "check.ok(later())", "6:5", "coroutine"),
    ("forgotten-await", "import warnings; warnings.simplefilter('ignore'); later()", "6", "never awaited"),
    ("kept-coroutine", "sys.kept = later()", "6", "never awaited"),
    ("exit", "sys.exit(0)", "6:5", "cannot exit"),
    ("hard-exit", "os._exit(0)", "", "exited"),
    ("generator", "yield", "4:1", "never ran"),
    ("returns-false", "return 1 == 2", "4:1", "returned False"),
    ("finaliser", "class A:\n        def __del__(self): 1 / 0\n    A()", "7:28", "ZeroDivisionError"),
    ("recursion", "def deep(): deep()\n    deep()", "6:17", "RecursionError"),
    ("never", "check.eventually(lambda: False, 'ready', timeout=0.05)", "6:5", "ready"),
    ("never-raising", "must.eventually(lambda: [][0], timeout=0.05)", "6:29", "IndexError"),
    ("never-found", "must.eventually(lambda: {}.get('paid'), timeout=0.05)", "6:5", "returned None"),
    ("never-listed", "check.eventually(lambda: [], 'orders', timeout=0.05)", "6:5", "returned []"),
    ("helper-none", "check.eventually(lambda: check.ok(True) and None, timeout=0)", "6:5", "returned None"),
    ("helper-list", "check.eventually(lambda: check.ok(True) and [], timeout=0)", "6:5", "returned []"),
    ("helper-zero", "check.eventually(lambda: check.ok(True) and 0, timeout=0)", "6:5", "returned 0"),
    (
        "helper-search",
        "def find():\n        assert True\n        for x in []: return x\n    check.eventually(lambda: find(), timeout=0)",
        "9:5",
        "returned None",
    ),
    ("attempt-error", "check.eventually(lambda: KeyError('k'), timeout=0)", "6:5", "returned KeyError"),
    ("returns-error", "return KeyError('k')", "4:1", "returned KeyError"),
    ("two-lookups", "check.equal({}.get('a'), {}.get('b'))", "6:5", "is a key misspelt"),
    ("assert-two-lookups", "assert {}.get('a') == {}.get('b')", "6:5", "is a key misspelt"),
    (
        "two-headers",
        "class R:\n        def header(self, name): pass\n    assert R().header('a') == R().header('a')",
        "8:5",
        "a header absent",
    ),
    ("list-condition", "check.ok([x == 2 for x in (1, 2)])", "6:5", "use `all`"),
    ("iterator-condition", "assert reversed([])", "6:5", "always true"),
    ("compiled-pattern", "import re; check.matches('A', re.compile('a', re.I))", "6:16", "inline flags"),
    ("pattern-flags", "import re; check.matches('a', 'a', re.I)", "6:16", "RegexFlag"),
    ("surplus-argument", "try: http.client().post('/', {})\n    except Exception: pass", "6:10", "positional"),
    ("unknown-option", "try: http.client().post('/', data=1)\n    except Exception: pass", "6:10", "no option `data`"),
    ("two-bodies", "try: http.client().post('/', json=1, body='')\n    except Exception: pass", "6:10", "one body"),
    ("redirect-text", "try: http.client().get('/', redirect='manual')\n    except Exception: pass", "6:10", "True or"),
    ("long-part", "http.client().post('/', multipart={'a': ('a', '', 'b', {})})", "6:5", "the part `a`"),
    ("check-option", "try: check.equal(1, 1, strict=True)\n    except Exception: pass", "6:10", "strict"),
    ("docker-option", "try: docker.run('a', cmd=[])\n    except Exception: pass", "6:10", "no option `cmd`"),
    ("step-function", "try: step('a', print)\n    except Exception: pass", "6:10", "positional"),
    ("eventually-value", "check.eventually(True)", "6:5", "takes a function"),
    ("eventually-deadline", "check.eventually(lambda: True, 5)", "6:5", "timeout=5"),
    ("wrong-type", "context.unique(1)", "6:5", "expected a str"),
    ("denial-caught", "try: app.call('org')\n    except Error: pass", "6:10", "denied"),
    ("judge", "judge.assess(prompt='a', subject='b', criterion='c')", "6:5", "denied"),
    ("file", "open('/etc/passwd')", "6:5", "does not offer files; use `context.fixture`"),
    ("path", "import pathlib; pathlib.Path('a').write_text('b')", "6:21", "does not offer files"),
    ("absent-file", "assert not os.path.exists('/etc/passwd')", "6:16", "does not offer files"),
    ("absent-path", "import pathlib; assert not pathlib.Path('a').is_file()", "6:32", "does not offer files"),
    ("environment", "os.environ['HOME']", "6:5", "the row's `env`"),
    ("process", "import subprocess; subprocess.run(['true'])", "6:24", "does not offer processes"),
    ("optional-import", "if True: import requests", "6:14", "pip install --target"),
];

#[test]
fn failures_are_reported_at_their_source_position() {
    let project = create_project();
    for (name, body, ..) in FAILING_SCENARIOS {
        add_scenario(&project, name, format!("{PRELUDE}    {body}\n"));
    }
    let output = project.run_suite(&[]).assert_exit_code(1);
    let is_mismatch = |&&(name, _, position, expected_text): &&(&str, &str, &str, &str)| {
        let point = output.get_tap_point(name);
        let has_position = position.is_empty() || point.contains(&format!("scenarios/{name}.py:{position}"));
        !(point.starts_with("not ok") && point.contains(expected_text) && has_position)
    };
    let mismatches: Vec<_> =
        FAILING_SCENARIOS.iter().filter(is_mismatch).map(|(name, ..)| output.get_tap_point(name)).collect();
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn failure_in_a_helper_has_the_position_in_the_helper() {
    let project = create_project();
    project.write_file("scenarios/helper.py", "def verify(x):\n    assert x == 2\n");
    add_scenario(&project, "uses", "import helper\ndef run():\n    helper.verify(1)\n");
    let output = project.run_suite(&[]).assert_exit_code(1).assert_output_contains("scenarios/helper.py:2:5");
    assert!(output.read_report_file("cases/uses/scenario.tap").contains("reached from scenarios/uses.py:3:5"));
}

#[test]
fn assert_in_an_installed_package_is_not_a_check() {
    let project = create_project();
    project.write_file("scenarios/site-packages/careful.py", "assert True\n");
    add_scenario(&project, "empty", "import careful\ndef run(): pass\n");
    project.run_suite(&[]).assert_exit_code(1).assert_case_failed("empty", "no check");
}

#[test]
fn await_that_never_completes_fails() {
    let project = create_project();
    let source = "class Never:\n    def __await__(self): yield\nasync def run():\n    assert True\n    await Never()\n";
    add_scenario(&project, "stuck", source);
    project.run_suite(&[]).assert_exit_code(1).assert_output_contains("can never end");
}
