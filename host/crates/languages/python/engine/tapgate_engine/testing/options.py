"""Adapts the options that need a process, a thread or a writable project."""

import sys
from collections.abc import Generator
from pathlib import Path

import pytest
from tapgate import context

from .finder import TEMPORARY_DIRECTORY

_REPORT_DIRECTORY = Path(TEMPORARY_DIRECTORY, ".pytest-reports")
# The attributes of `config.option` that name an output of pytest, pytest-html, Allure and pytest-json-report.
_REPORT_OPTIONS = ("xmlpath", "log_file", "htmlpath", "allure_report_dir", "json_report_file")
# By the attribute of `config.option`.
_UNSUPPORTED_OPTIONS = {
    "usepdb": "--pdb",
    "trace": "--trace",
    "looponfail": "--looponfail",
    "pastebin": "--pastebin",
    "collectonly": "--collect-only",
    "setuponly": "--setup-only",
    "setupplan": "--setup-plan",
    "stepwise": "--stepwise",
}


class CompatibilityPlugin:
    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None, None, None]:
        options = early_config.known_args_namespace
        if getattr(options, "cov_source", None) and not options.no_cov:
            raise pytest.UsageError(
                "the pytest option `--cov` is not supported, since the sandbox does not measure coverage\n"
                'set `env = { PYTEST_ADDOPTS = "--no-cov" }` in the row'
            )
        options.cov_source = []
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, object, object]:
        options = config.option
        for attribute, option in _UNSUPPORTED_OPTIONS.items():
            if getattr(options, attribute, None):
                raise pytest.UsageError(f"the pytest option `{option}` is not supported; remove it from `addopts`")
        # tapgate distributes the files itself, so pytest-xdist starts no workers.
        if hasattr(options, "numprocesses"):
            options.numprocesses = 0
        options.log_file = options.log_file or config.getini("log_file")
        for attribute in _REPORT_OPTIONS:
            if path := getattr(options, attribute, None):
                setattr(options, attribute, str(_REPORT_DIRECTORY / Path(path).name))
        # These concern only the terminal. A failure is reported with a short traceback.
        vars(options).update(tbstyle="short", color="no", no_header=True, no_summary=True)
        return (yield)

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        # Each instance has an empty cache, so these would only write to it.
        for name in ("lfplugin", "nfplugin"):
            if config.pluginmanager.has_plugin(name):
                config.pluginmanager.unregister(name=name)

    @pytest.hookimpl(optionalhook=True)
    def pytest_timeout_set_timer(self) -> bool:
        """The host enforces the timeouts of pytest-timeout."""
        return True


def store_reports() -> None:
    for file in filter(Path.is_file, _REPORT_DIRECTORY.rglob("*")):
        context.write_out(str(file.relative_to(_REPORT_DIRECTORY)), file.read_bytes())


def get_timeout(item: pytest.Item) -> float | None:
    """Returns the timeout of pytest-timeout in seconds."""
    plugin = sys.modules.get("pytest_timeout")
    if not plugin or not item.config.pluginmanager.is_registered(plugin):
        return None
    timeout: float | None = plugin._get_item_settings(item).timeout
    return timeout if timeout and timeout > 0 else None
