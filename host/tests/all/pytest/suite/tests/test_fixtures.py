import getpass
import logging
import os
import shutil
import sys
import tempfile
import termios
import tty
import uuid
import warnings
from importlib import resources
from pathlib import Path

import pytest
import shop


@pytest.fixture(scope="class")
def class_fixture(events):
    events.append("class setup")
    yield
    events.append("class teardown")


@pytest.mark.usefixtures("module_fixture", "class_fixture")
class TestScopes:
    def test_first(self, events):
        assert events == ["module setup", "class setup"]

    def test_second(self, events):
        assert events == ["module setup", "class setup"]


def test_class_fixture_was_torn_down(events):
    assert events == ["module setup", "class setup", "class teardown"]


@pytest.fixture(params=["a", "b"])
def letter(request):
    return request.param


@pytest.mark.parametrize("count", [1, pytest.param(2, id="two"), pytest.param(3, marks=pytest.mark.skip)])
def test_parameters(letter, count):
    assert letter * count != "bb"


@pytest.mark.tagged("value")
def test_marks_and_options(request, plugin_value):
    assert request.node.get_closest_marker("tagged").args == ("value",)
    assert request.config.getoption("greeting") == "hello"
    assert plugin_value == "from the plugin"


@pytest.mark.slow
def test_deselected():
    raise AssertionError


def test_monkeypatch(monkeypatch, tmp_path):
    monkeypatch.setenv("MODE", "test")
    monkeypatch.setattr(shop, "compute_total", len)
    monkeypatch.chdir(tmp_path)
    Path("generated.py").write_text("VALUE = 1")
    monkeypatch.syspath_prepend(tmp_path)
    assert (os.environ["MODE"], shop.compute_total([5]), __import__("generated").VALUE) == ("test", 1, 1)


def test_monkeypatch_was_undone():
    assert ("MODE" in os.environ, shop.compute_total([5]), Path("pytest.ini").exists()) == (False, 5, True)


def test_temporary_files(tmp_path, tmpdir):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "a/b/c.txt").write_text("thé")
    shutil.copytree(tmp_path / "a", tmp_path / "copy")
    assert tmpdir.join("copy/b/c.txt").read_text("utf-8") == "thé"
    with tempfile.TemporaryDirectory() as directory, tempfile.NamedTemporaryFile(dir=directory) as file:
        assert os.listdir(directory) == [os.path.basename(file.name)]
    assert not os.path.exists(directory)


def test_user():
    assert getpass.getuser()
    assert Path.home().is_dir()
    assert uuid.uuid1().version == 1
    with pytest.raises(termios.error):
        tty.setraw(1)


def test_package_data():
    assert resources.files("shop").joinpath("catalog.txt").read_text() == "tea\n"


def test_caplog(caplog):
    with caplog.at_level(logging.INFO):
        logging.getLogger("shop").info("paid %d", 3)
    assert caplog.record_tuples == [("shop", logging.INFO, "paid 3")]


def test_capsys(capsys):
    print("out")
    print("err", file=sys.stderr)
    assert capsys.readouterr() == ("out\n", "err\n")


def test_capfd(capfd):
    os.write(1, b"raw ")
    print("text")
    assert capfd.readouterr().out == "raw text\n"


def test_recwarn(recwarn):
    warnings.warn("old", DeprecationWarning, stacklevel=1)
    assert str(recwarn.pop(DeprecationWarning).message) == "old"


def test_cache(cache):
    cache.set("shop/key", [1])
    assert cache.get("shop/key", None) == [1]
