"""Removes work that pytest repeats in every instance or for every test. None of it changes a result."""

import gc
from collections.abc import Generator
from functools import cache
from types import CodeType, ModuleType
from typing import Any

import pytest
from _pytest._code import Code
from _pytest.fixtures import FixtureFunctionDefinition, FixtureManager

_BUILT_IN_PACKAGES = ("_pytest.", "tapgate_engine.")

_parse_plugin_fixtures = FixtureManager.pytest_plugin_registered
_find_code_path: Any = vars(Code)["path"].fget
_paths_by_file_name: dict[str, object] = {}


class ShortcutPlugin:
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Generator[None, None, None]:
        # Collection imports modules, which leaves little garbage, so the garbage collector starts only now.
        gc.freeze()
        gc.enable()
        # The result depends only on the conftest.py files, which are all loaded.
        vars(session)["gethookproxy"] = cache(session.gethookproxy)
        return (yield)


def patch_pytest() -> None:
    FixtureManager.pytest_plugin_registered = _parse_only_fixtures  # type: ignore[method-assign]
    Code.path = property(lambda code: _get_cached_path(code.raw))  # type: ignore[assignment]


def _parse_only_fixtures(self: FixtureManager, plugin: object, plugin_name: str) -> None:
    """pytest inspects every attribute of a plugin for a misapplied decorator, which its own plugins do not have."""
    owner: Any = plugin if isinstance(plugin, ModuleType | type) else type(plugin)
    if (owner.__name__ if isinstance(owner, ModuleType) else owner.__module__).startswith(_BUILT_IN_PACKAGES):
        fixtures = {name: value for name, value in vars(owner).items() if type(value) is FixtureFunctionDefinition}
        if not fixtures:
            return
        if isinstance(plugin, ModuleType):
            plugin = ModuleType(plugin.__name__)
            vars(plugin).update(fixtures)
    _parse_plugin_fixtures(self, plugin, plugin_name)


def _get_cached_path(code: CodeType) -> object:
    """pytest asks the host each time whether the file exists."""
    if code.co_filename not in _paths_by_file_name:
        _paths_by_file_name[code.co_filename] = _find_code_path(Code(code))
    return _paths_by_file_name[code.co_filename]
