use serde_json::json;

use super::{create_project, list_sources, read_registry};
use crate::support::{MockResponse, Server};

const PASSING_TEST: &str = "def test_passes():\n    assert 1 + 1 == 2\n";
const FAILING_TEST: &str = "def test_must_not_run():\n    assert False\n";

#[test]
fn suite_with_packages_and_session_fixtures_runs_as_written() {
    let conftest = "import pytest\nimport settings\n@pytest.fixture(scope=\"session\")\ndef items():\n    return []\n";
    let project = create_project(&[
        (".gitignore", "build/\n"),
        (".env", "PASSWORD=private"),
        ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = [\"src\"]\n"),
        ("conftest.py", conftest),
        ("settings.py", ""),
        ("unused.py", ""),
        ("src/shop/__init__.py", "from money import CENTS\n"),
        ("src/money.py", "CENTS = 100\n"),
        ("tests/test_a.py", "import os, shop\ndef test_a(items):\n    items.append(shop.CENTS)\n    assert items\n"),
        ("tests/unit/test_b.py", "import installed\ndef test_b(items):\n    assert items == [100]\n"),
        ("build/test_copy.py", FAILING_TEST),
        ("venv/pyvenv.cfg", "version = 3.11.7\n"),
        ("venv/lib/python3.11/site-packages/installed/__init__.py", ""),
        ("venv/lib/python3.11/site-packages/installed/test_own.py", FAILING_TEST),
    ]);
    project.run_tapgate(&["init"]).assert_exit_code(0).assert_output_contains("1 row for 2 test files");
    let registry = read_registry(&project);
    assert_eq!(registry["roots"], json!(["tests", "conftest.py", "settings.py", "src/money.py", "src/shop", "venv"]));
    assert_eq!(
        registry["scenarios"],
        json!({ "tests": { "source": "tests/**/test_*.py", "lane": "runtime", "serial": true } })
    );
    assert!(!project.resolve_path("scenarios").exists());
    project.run_suite(&[]).assert_exit_code(0).assert_output_contains("2 passed");
}

#[test]
fn base_url_and_credential_are_passed_through_env() {
    let server = Server::start(|_| MockResponse::new(200, "ok"));
    let source = format!(
        "import os, urllib.request
URL = os.environ.get('SHOP_URL', '{}')
DATABASE = os.getenv('DATABASE_URL')
def test_request():
    request = urllib.request.Request(URL + '/orders', headers={{'X-Token': os.environ['SHOP_TOKEN']}})
    assert urllib.request.urlopen(request).read() == b'ok'
",
        server.url
    );
    let project = create_project(&[("test_shop.py", &source)]);
    let variables = [("SHOP_TOKEN", "value-of-the-token")];
    let child = project.build_command(&["init"]).envs(variables).spawn().unwrap();
    project
        .wait_for_output(child)
        .assert_exit_code(0)
        .assert_output_contains("the tests also read DATABASE_URL;")
        .assert_output_contains("the gate is off");
    let registry = read_registry(&project);
    assert_eq!(registry["surfaces"]["api"]["url"], format!("${{SHOP_URL:-{}}}", server.url));
    assert_eq!(registry["scenarios"]["tests"].get("serial"), None);
    assert!(!project.read_file("registry.toml").contains("value-of-the-token"));
    project.run_suite_with_env(&[], &variables).assert_exit_code(0).assert_output_contains("1 passed");
    assert_eq!(server.list_received_requests().last().unwrap().get_header("x-token"), Some("value-of-the-token"));
}

#[test]
fn url_option_replaces_the_binding_and_a_remote_default_is_dropped() {
    let source = format!("import os\nURL = os.getenv('BASE_URL', 'https://shop.example')\n{PASSING_TEST}");
    for (arguments, expected_url) in [
        (&["init"][..], "${BASE_URL}"),
        (&["init", "--url", "http://127.0.0.1:9", "--log", "a.log"], "http://127.0.0.1:9"),
    ] {
        let project = create_project(&[("tests/test_a.py", &source)]);
        project.run_tapgate(arguments).assert_exit_code(0);
        let registry = read_registry(&project);
        assert_eq!(registry["surfaces"]["api"]["url"], expected_url);
        assert_eq!(registry["scenarios"]["tests"]["env"], json!({ "BASE_URL": { "surface": "api" } }));
        assert_eq!(registry["gate"].get("off").is_some(), arguments.len() == 1);
    }
}

#[test]
fn file_outside_testpaths_is_listed_and_does_not_run() {
    let project = create_project(&[
        ("pytest.ini", "\u{feff}[pytest]\r\ntestpaths =\r\n    ./tests/api\r\n"),
        ("tests/api/test_a.py", PASSING_TEST),
        ("tests/api/b_test.py", PASSING_TEST),
        ("tests/manual/test_c.py", FAILING_TEST),
        ("scripts/test_d.py", FAILING_TEST),
    ]);
    project.run_tapgate(&["init"]).assert_exit_code(0).assert_output_contains("1 path under [unregistered]");
    let registry = read_registry(&project);
    assert_eq!(list_sources(&registry), ["tests/**/*_test.py", "tests/**/test_*.py"]);
    assert!(registry["unregistered"].get("tests/manual/test_c.py").is_some(), "{registry}");
    project.run_suite(&[]).assert_exit_code(0).assert_output_contains("2 passed");
}

#[test]
fn file_whose_tests_are_inherited_or_imported_is_not_exempted() {
    let project = create_project(&[
        (
            "tests/test_base.py",
            "class TestBase:\n    size = 1\n    def test_size(self):\n        assert self.size == 1\n",
        ),
        ("tests/test_derived.py", "import test_base\nclass TestLarge(test_base.TestBase):\n    size = 2\n"),
        ("tests/test_imported.py", "from test_base import *\n"),
    ]);
    project.run_tapgate(&["init"]).assert_exit_code(0);
    project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_failed("tests > tests/test_derived.py > TestLarge > test_size", "assert 2 == 1")
        .assert_case_passed("tests > tests/test_imported.py > TestBase > test_size");
}
