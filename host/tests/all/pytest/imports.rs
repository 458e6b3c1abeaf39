//! Where a test file imports from, and the bytecode cache.

use super::{create_project, create_project_with_environment, create_single_file_project, format_case_name};
use crate::support::get_cache_directory;

#[test]
fn project_layouts_and_editable_installs_are_importable() {
    let project = create_project(&["tests", "src", "flat.py", ".venv", "libraries"]);
    let libraries = project.resolve_path("libraries").display().to_string();
    let site_packages = ".venv/lib/python3.12/site-packages";
    for (path, contents) in [
        ("flat.py".into(), String::new()),
        ("src/in_src/__init__.py".into(), String::new()),
        ("tests/site-packages/targeted.py".into(), String::new()),
        ("libraries/first/by_path_file.py".into(), String::new()),
        ("libraries/second/by_finder/__init__.py".into(), String::new()),
        (".venv/pyvenv.cfg".into(), String::new()),
        (format!("{site_packages}/first.pth"), format!("{libraries}/first\n")),
        (
            format!("{site_packages}/__editable___second_finder.py"),
            format!("MAPPING: dict[str, str] = {{'by_finder': '{libraries}/second/by_finder'}}\n"),
        ),
        (format!("{site_packages}/pytest/__init__.py"), "raise ImportError('the installed pytest')".into()),
        (format!("{site_packages}/packaging/__init__.py"), "__version__ = 'installed'".into()),
    ] {
        project.write_file(&path, contents);
    }
    let source = "import by_finder, by_path_file, flat, in_src, packaging, pytest, targeted\n\
                  def test_a(): assert packaging.__version__ == 'installed'\n";
    project.write_file("tests/test_a.py", source).run_suite(&[]).assert_exit_code(0);
}

#[test]
fn compiled_extension_fails_only_the_tests_that_import_it() {
    let Some(project) = create_project_with_environment() else { return };
    let source = "def test_pure(): assert True\ndef test_cffi():\n    import _cffi_backend\n";
    project.write_file("tests/test_a.py", source);
    project.write_file("tests/test_b.py", "from cryptography.fernet import Fernet\ndef test_b(): assert Fernet\n");
    project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed(&format_case_name("test_pure"))
        .assert_case_failed(&format_case_name("test_cffi"), "compiled extension of the package `cffi`")
        .assert_case_failed("t > tests/test_b.py > (module)", "compiled extension of the package `cryptography`");
}

#[test]
fn plugin_with_a_compiled_extension_fails_only_the_tests_that_use_it() {
    let project = create_single_file_project("def test_plain(): assert True\ndef test_page(page): assert page\n");
    project.write_file("site-packages/browser_plugin/__init__.py", "from . import _driver\n");
    project.write_file("site-packages/browser_plugin/_driver.abi3.so", "");
    project.write_file("site-packages/browser-1.dist-info/entry_points.txt", "[pytest11]\nbrowser = browser_plugin\n");
    project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed(&format_case_name("test_plain"))
        .assert_case_failed(&format_case_name("test_page"), "the pytest plugin `browser` was not loaded");
}

#[test]
fn common_plugin_is_imported_only_when_it_is_used() {
    let Some(project) = create_project_with_environment() else { return };
    project.write_file("tests/test_a.py", "import sys\ndef test_a(): assert 'pytest_' + 'mock' not in sys.modules\n");
    project.write_file("tests/test_indirect.py", "def test_indirect(stub): assert stub()\n");
    project.write_file(
        "site-packages/stubs.py",
        "import pytest\n@pytest.fixture\ndef stub(mocker): return mocker.stub()\n",
    );
    project.write_file("site-packages/stubs-1.dist-info/entry_points.txt", "[pytest11]\nstubs = stubs\n");
    project.run_suite(&[]).assert_exit_code(0);
    let config =
        "[pytest]\nasyncio_mode = auto\nrequired_plugins = pytest-cov pytest-xdist\naddopts = --strict-config\n";
    project.write_file("pytest.ini", config).run_suite(&[]).assert_exit_code(0);
}

#[test]
fn scenario_sees_env_and_time_zones_but_not_the_packages_of_pytest() {
    let project = create_single_file_project("import os\ndef test_a(): assert os.environ['MODE'] == 'test'\n");
    project.write_file("packaging.py", "IS_OWN = True\n");
    let source = "import os, packaging, zoneinfo\ndef run():\n    assert dict(os.environ) == {'MODE': 'scenario'}\n    \
                  assert packaging.IS_OWN and zoneinfo.ZoneInfo('Asia/Tokyo')\n";
    project.write_file("scenario.py", source).append_to_registry("env = { MODE = 'test' }");
    project.append_to_registry("[scenarios.s]\nsource = 'scenario.py'\nlane = 'runtime'\nenv = { MODE = 'scenario' }");
    project.run_suite(&[]).assert_exit_code(0);
}

#[test]
fn random_values_differ_between_instances() {
    let source = "import pytest, random, tempfile, uuid\n@pytest.mark.parametrize('index', [0, 1])\ndef test_a(index):\n    \
                  pytest.skip(f'{random.random()} {uuid.uuid4()} {tempfile.mkdtemp()}')\ndef test_b(): assert True\n";
    let project = create_single_file_project(source);
    let output = project.append_to_registry("parallel = true").run_suite(&[]).assert_exit_code(0);
    let reasons = output
        .stdout
        .lines()
        .filter(|line| line.contains("test_a["))
        .filter_map(|line| Some(line.split_once("# SKIP ")?.1));
    assert_eq!(reasons.flat_map(str::split_whitespace).collect::<std::collections::HashSet<_>>().len(), 6);
}

#[test]
fn edited_helper_is_compiled_again() {
    let project = create_single_file_project("from helper import X\ndef test_a(): assert X == 1\n");
    for (value, exit_code) in [(1, 0), (2, 1), (1, 0)] {
        project.write_file("tests/helper.py", format!("X = {value}\n")).run_suite(&[]).assert_exit_code(exit_code);
    }
}

#[test]
fn cache_stores_only_unchanged_files_under_roots() {
    let source = r#"
import os, sys
load_bytecode = sys.modules["wit_world.imports.bytecode"].load_bytecode
def test_cache(tmp_path):
    def is_cached(path, source): return bool(load_bytecode(str(path), source, False, True))
    assert is_cached(__file__, open(__file__, "rb").read())
    assert not is_cached(__file__, b"forged = 1")
    (tmp_path / "a.py").write_text("temporary = 1")
    assert not is_cached(tmp_path / "a.py", b"temporary = 1")
    assert not is_cached("/project/tests/settings.py", b"KEY = 'correct-" + b"horse'")
    import settings
    assert settings.KEY == os.environ["KEY"]
"#;
    let project = create_single_file_project(source);
    project.write_file("tests/settings.py", "KEY = 'correct-horse'");
    let registry = project.read_file("registry.toml").replace("[lanes.runtime]", "[lanes.runtime]\nsecrets = ['key']");
    project.write_file("registry.toml", registry);
    project.append_to_registry("env = { KEY = { secret = 'key' } }\n[secrets.key]\nenv = 'KEY'");
    project.run_suite_with_env(&[], &[("KEY", "correct-horse")]).assert_exit_code(0);
    let settings_hash = tapgate_config::text::compute_sha256_hex("KEY = 'correct-horse'");
    let mut entries = walkdir::WalkDir::new(get_cache_directory().join("python")).max_depth(3).into_iter().flatten();
    assert!(!entries.any(|entry| entry.file_name().to_string_lossy().starts_with(&settings_hash)));
}

#[test]
fn test_file_that_another_imports_counts_as_registered() {
    let project = create_single_file_project("from shared_test import test_shared\n");
    project.write_file("tests/shared_test.py", "def test_shared(): assert True\n").run_suite(&[]).assert_exit_code(0);
    project.write_file("tests/orphan_test.py", "def test_orphan(): assert True\n");
    project.run_suite(&[]).assert_exit_code(2).assert_output_contains("tests/orphan_test.py has no row");
}
