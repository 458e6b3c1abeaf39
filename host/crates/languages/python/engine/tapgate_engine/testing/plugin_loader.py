"""Loads the installed plugins in place of pytest, which would import all of them in every instance."""

import os
import sys
from collections.abc import Generator
from functools import cached_property
from importlib import metadata
from typing import Any

import pytest
from tapgate import log

from . import finder
from .failures import is_unsupported_import

_XDIST_WORDS = """
    xdist worker_id workerinput worker- numprocesses "dist" 'dist' testrun_uid configure_node nodedown nodeready
    \0-n \0-d \0-f --dist --tx --px --maxprocesses --maxsched loadscope rsync looponfail testrunuid
"""
_HTML_WORDS = """
    -html pytest_html "html" 'html' htmlpath --css render_collapsed max_asset initial_sort generate_report redact_list
"""
# These widespread plugins do nothing unless a suite uses them, and take longer to import than most files take to run.
# Each is loaded when one of its words first occurs in the configuration or in first-party source.
_WORDS_BY_DEFERRED_PLUGIN = {
    "allure_pytest": "allure",
    "anyio": "anyio free_tcp_port free_udp_port",
    "asyncio": "async event_loop unused_tcp_port unused_udp_port",
    "benchmark": "benchmark",
    "codspeed": "codspeed benchmark",
    "faker": "faker",
    "html": _HTML_WORDS,
    "html_fixtures": _HTML_WORDS,
    "pytest_cov": "-cov _cov cov_",
    "pytest_httpserver": "httpserver",
    "pytest_httpx": "httpx_mock",
    "pytest_mock": "mocker pytest_mock mock_traceback mock_use_standalone",
    "requests_mock": "requests_mock",
    "respx": "respx",
    "xdist": _XDIST_WORDS,
    "xdist.looponfail": "looponfail \0-f",
}

_InstalledPlugin = tuple[metadata.EntryPoint, metadata.Distribution]

# By the name of the entry point, the error that its import raised.
_import_errors: dict[str, str] = {}


class PluginLoader:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._manager: Any = config.pluginmanager
        self._deferred_plugins: list[_InstalledPlugin] = []

    def install_in_pytest(self) -> None:
        self._manager.register(self)
        self._manager.load_setuptools_entrypoints = self._load_entry_points
        # pytest's own method checks that each file of each plugin exists.
        vars(self._config)["_mark_plugins_for_rewrite"] = lambda hook, _: setattr(self._manager, "rewrite_hook", hook)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Generator[None, None, None]:
        finder.source_observers.clear()
        # Another plugin's fixture can depend on a deferred one.
        if self._deferred_plugins and any(map(_has_unknown_fixture, session.items)):
            while self._deferred_plugins:
                self._load_plugin(*self._deferred_plugins.pop(0))
        return (yield)

    @cached_property
    def _installed_plugins(self) -> list[_InstalledPlugin]:
        pairs = ((entry, owner) for owner in metadata.distributions() for entry in owner.entry_points)
        return [(entry, owner) for entry, owner in pairs if entry.group == "pytest11"]

    def _load_entry_points(self, group: str, name: str | None = None) -> int:
        if name is not None:
            plugins = (plugin for plugin in self._installed_plugins if plugin[0].name == name)
            return sum(self._load_plugin(*plugin, is_required=True) for plugin in plugins)
        self._deferred_plugins = self._installed_plugins[:]
        settings = [*self._config.getini("addopts"), *self._config.invocation_params.args, *self._config._inicfg]
        settings += self._config.getini("required_plugins")
        settings += self._config.known_args_namespace.override_ini or ()
        settings += os.environ.get("PYTEST_ADDOPTS", "").split()
        finder.source_observers.append(self._load_mentioned_plugins)
        return self._load_mentioned_plugins("\0".join(["", *settings]).replace("pytest-", "pytest_").encode())

    def _load_mentioned_plugins(self, text: bytes) -> int:
        count = 0
        for plugin in self._deferred_plugins[:]:
            words = _WORDS_BY_DEFERRED_PLUGIN.get(plugin[0].name, "").encode().split()
            if plugin in self._deferred_plugins and (not words or any(word in text for word in words)):
                self._deferred_plugins.remove(plugin)
                count += self._load_plugin(*plugin)
        return count

    def _load_plugin(self, entry: metadata.EntryPoint, owner: metadata.Distribution, is_required: bool = False) -> bool:
        """Skips a plugin that cannot be imported in the sandbox, unless it `is_required`."""
        if self._manager.has_plugin(entry.name) or self._manager.is_blocked(entry.name):
            return False
        if (package := entry.module.partition(".")[0]) not in sys.modules:
            self._manager.rewrite_hook.mark_rewrite(package)
        try:
            plugin = entry.load()
        except ImportError as error:
            if is_required or not is_unsupported_import(error):
                raise
            _import_errors[entry.name] = str(error)
            log.warn(describe_unavailable_plugins()[-1])
            return False
        if not self._manager.is_registered(plugin):
            self._manager.register(plugin, name=entry.name)
        self._manager._plugin_distinfo.append((plugin, owner))
        return True


def describe_unavailable_plugins() -> list[str]:
    return [f"the pytest plugin `{name}` was not loaded: {error}" for name, error in _import_errors.items()]


def _has_unknown_fixture(item: pytest.Item) -> bool:
    info = getattr(item, "_fixtureinfo", None)
    return bool(info and set(info.names_closure).difference(info.name2fixturedefs, ["request"]))
