"""Prepares pytest before the snapshot, and runs the session of one instance."""

import atexit
import gc
import io
import os
import sys
import tempfile
import tomllib
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn
from unittest import mock

import _pytest.config
import pytest
from _pytest.config import create_terminal_writer, findpaths, get_config
from tapgate import _host, context

from .. import runner
from . import assertion_counter, bundled, capture, failures, finder, options, shortcuts, system
from .collection import CollectionPlugin, Placeholder
from .driver import DriverPlugin
from .plugin_loader import PluginLoader

_PROJECT_DIRECTORY = "/project"
_FIXED_ARGUMENTS = (
    f"--basetemp={finder.TEMPORARY_DIRECTORY}/pytest",
    f"--override-ini=cache_dir={finder.TEMPORARY_DIRECTORY}/.pytest_cache",
    # At a lower level, pytest abbreviates values. See `failures.disable_abbreviation`.
    "--override-ini=verbosity_assertions=2",
)
# What requests, httpx and the usual plugins import, beyond what pytest does.
_PRELOADED_MODULES = """
    array colorsys concurrent.futures.thread email.mime.text encodings.cp437 encodings.idna getpass http.cookiejar
    http.server importlib.readers importlib.resources.abc mimetypes netrc queue tarfile urllib.request
"""

_tests = _host.import_interface("tests")
# Holds the configuration with pytest's own plugins, which is part of the snapshot.
_prepared_configs: list[pytest.Config] = []


class _NullStream(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


def prepare_pytest() -> None:
    sys.dont_write_bytecode = True
    capture.patch_pytest()
    shortcuts.patch_pytest()
    failures.disable_abbreviation()
    assertion_counter.install_counter()
    vars(findpaths).update(_parse_toml_file=_parse_toml_file)
    # The host reports the results, so the terminal's output is discarded.
    vars(_pytest.config).update(create_terminal_writer=_create_silent_writer)
    for name in _PRELOADED_MODULES.split():
        import_module(name)
    _run_warm_up_session()
    _prepared_configs.append(_create_config())
    bundled.hide_packages()


def run_test_files(settings: Any) -> None:
    """`settings` is the `test-settings` record of engine.wit."""
    gc.disable()
    os.chdir(_PROJECT_DIRECTORY)
    tempfile.tempdir = finder.TEMPORARY_DIRECTORY
    runner.remove_path_guards()
    bundled.restore_packages()
    finder.install_finder(settings.search_path)
    system.install_system()
    capture.intercept_descriptor_writes()
    vars(context)["skip"] = _skip_test
    _host.flush_assertion_count = assertion_counter.flush_count
    sys.set_coroutine_origin_tracking_depth(1)

    files = [Path(file) for file in _tests.list_files()]
    collection = CollectionPlugin(files, Path(settings.pattern_base))
    driver = DriverPlugin(collection, settings.reports_unsupported)
    # pytest loads the conftest.py files of this argument first. The collection plugin supplies the files.
    is_one_directory = len({file.parent for file in files}) == 1
    arguments = [str(files[0]) if is_one_directory else os.path.commonpath(files), *_FIXED_ARGUMENTS]
    arguments.append(f"--rootdir={settings.root_directory}")
    if settings.config_file:
        arguments.append(f"--config-file={settings.config_file}")
    sys.argv[:] = ["pytest", *arguments]
    os.environ["PYTEST_VERSION"] = pytest.__version__

    exit_status: int = pytest.ExitCode.OK
    try:
        exit_status = _run_session(
            _prepared_configs.pop(), arguments, [options.CompatibilityPlugin(), collection, driver]
        )
    except pytest.skip.Exception as skipped:
        if is_one_directory:
            collection.placeholders += (Placeholder(file, skip_reason=skipped.msg or "skipped") for file in files)
        else:
            driver.record_error(skipped)
    except BaseException as error:
        driver.record_error(error)
    if driver.has_run_tests:
        atexit._run_exitfuncs()
        runner.report_unawaited_coroutines(("CORO_CREATED",))
    driver.finish_session(exit_status)
    if driver.has_run_tests:
        options.store_reports()
    runner.flush_streams()


def _create_config() -> pytest.Config:
    config = get_config(prog="pytest")
    # Its options stay registered. The host reports a crash or a timeout.
    config.pluginmanager.set_blocked("faulthandler")
    PluginLoader(config).install_in_pytest()
    config.pluginmanager.register(shortcuts.ShortcutPlugin())
    return config


def _run_session(config: pytest.Config, arguments: list[str], extra_plugins: list[object]) -> int:
    """Equivalent to `pytest.main`, but takes a prepared `config` and raises its errors."""
    config.invocation_params = config.InvocationParams(args=arguments, plugins=extra_plugins, dir=Path.cwd())
    manager = config.pluginmanager
    try:
        for plugin in extra_plugins:
            manager.register(plugin)
        manager.hook.pytest_cmdline_parse(pluginmanager=manager, args=arguments)
        return int(config.hook.pytest_cmdline_main(config=config))
    finally:
        config._ensure_unconfigure()


def _run_warm_up_session() -> None:
    file = Path(__file__).with_name("warm_up.py")
    arguments = [str(file), f"--rootdir={file.parent}", "-pno:cacheprovider", "--disable-plugin-autoload", "--tb=short"]
    # Before the snapshot, there is neither a working directory nor a null device.
    with mock.patch("os.chdir"), mock.patch("_pytest.logging._FileHandler._open", lambda _: _NullStream()):
        exit_status = _run_session(_create_config(), arguments, [])
    if exit_status != pytest.ExitCode.OK:
        raise RuntimeError(f"the warm-up session of pytest exited with status {exit_status}")
    assertion_counter.reset_count()


def _create_silent_writer(config: pytest.Config, file: object = None) -> Any:
    return create_terminal_writer(config, _NullStream())


def _parse_toml_file(path: Path) -> dict[str, object]:
    """Unlike pytest's function, it accepts a byte order mark."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        raise pytest.UsageError(f"{path}: {error}") from error


def _skip_test(reason: str) -> NoReturn:
    """Replaces `context.skip`, which would end the whole instance."""
    __tracebackhide__ = True
    pytest.skip(reason, allow_module_level=True)
