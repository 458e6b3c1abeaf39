//! `tapgate check` lists what cannot work in the sandbox.

use super::create_project_with_environment;

#[test]
fn every_unsupported_use_is_listed_in_one_pass() {
    let Some(project) = create_project_with_environment() else { return };
    let source = "import ctypes\nimport nowhere\nfrom cryptography.fernet import Fernet\nimport socket, helper\n\
                  def test_a():\n    socket.create_server(('127.0.0.1', 0))\n";
    project.write_file("tests/test_a.py", source);
    project
        .write_file("tests/helper.py", "from subprocess import run as execute\ndef start():\n    execute(['true'])\n");
    project.write_file("tests/test_b.py", "def test_b():\n    import multiprocessing as mp\n    mp.Pool()\n");
    let output = project.run_tapgate(&["check"]).assert_exit_code(2).get_combined_output();
    for (position, expected) in [
        ("test_a.py:1:8", "`ctypes`"),
        ("test_a.py:2:8", "`nowhere`"),
        ("test_a.py:3:1", "compiled extension of the package `cryptography`"),
        ("test_a.py:6:5", "`socket.create_server` is not supported"),
        ("helper.py:3:5", "`subprocess.run` is not supported"),
        ("test_b.py:3:5", "`multiprocessing.Pool` is not supported"),
    ] {
        let lines: Vec<_> = output.lines().filter(|line| line.contains(position)).collect();
        assert!(lines.len() == 1 && lines[0].contains(expected), "{position}\n{output}");
    }
}

#[test]
fn code_that_works_is_not_listed() {
    let Some(project) = create_project_with_environment() else { return };
    let source = r#"
import subprocess, jwt, pytest, requests, tool
try:
    import numpy
except ImportError:
    numpy = None
def test_mocked(mocker):
    mocker.patch("subprocess.run", return_value=1)
    assert subprocess.run(["true"]) == 1
@pytest.mark.skip
def test_skipped():
    subprocess.Popen(["true"])
def test_optional():
    pytest.importorskip("pandas")
    import pandas.testing
"#;
    project.write_file("tests/test_a.py", source);
    project.write_file("src/tool.py", "import os\ndef main():\n    os.system('true')\n");
    project.run_tapgate(&["check"]).assert_exit_code(0);
    project.run_suite(&[]).assert_exit_code(0);
}
