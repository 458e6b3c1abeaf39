"""Runs a scenario, and records a failure for every kind of early exit."""

import builtins
import errno
import gc
import inspect
import os
import re
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from types import CoroutineType
from typing import Any

from tapgate import _host, _outcome

from . import assertion, importer, stdlib

_ASYNC_LIBRARIES = re.compile(rb"asyncio|anyio|httpx|aiohttp")
_PATH_PREDICATES = {name: getattr(os.path, name) for name in ("exists", "lexists", "isfile", "isdir")}


def install_hooks() -> None:
    setattr(builtins, assertion.BUILTIN_NAME, assertion)
    # CPython calls this for a dropped coroutine. A filter on its warning could be undone by the scenario.
    warnings._warn_unawaited_coroutine = _fail_unawaited  # type: ignore[attr-defined]
    for name, predicate in _PATH_PREDICATES.items():
        setattr(os.path, name, _guard_path_predicate(predicate))
    sys.unraisablehook = lambda unraisable: _outcome.record_exception(unraisable.exc_value or unraisable.exc_type())


def remove_path_guards() -> None:
    vars(os.path).update(_PATH_PREDICATES)


def run_scenario(modules: list[Any]) -> None:
    importer.scenario_modules.update((module.name, module) for module in modules)
    _host.own_sources.update((module.path, module.source) for module in modules if module.is_first_party)
    _host.entry_files[:] = [modules[0].path]
    sys.argv[:] = [modules[0].path]
    sys.set_coroutine_origin_tracking_depth(1)
    entry = None
    try:
        entry = import_module(modules[0].name).run
        result = _call_entry_point(entry, modules)
        stdlib.join_threads()
        if result is False or isinstance(result, BaseException):
            _outcome.record_failure(f"`run` returned {result!r}", _get_definition_position(entry, modules[0].path))
    except BaseException as error:
        _outcome.record_exception(error, _get_definition_position(entry, modules[0].path))
    report_unawaited_coroutines(("CORO_CREATED", "CORO_SUSPENDED"))
    flush_streams()


def _call_entry_point(entry: Callable[[], Any], modules: list[Any]) -> Any:
    """Starts an event loop only for a scenario that can use one."""
    if inspect.iscoroutinefunction(entry) and any(_ASYNC_LIBRARIES.search(module.source) for module in modules):
        return import_module("asyncio").run(entry())
    return _outcome.run_to_completion(entry)


def report_unawaited_coroutines(states: tuple[str, ...]) -> None:
    """A dropped coroutine reports itself. This finds those in one of `states` that are still referenced."""
    for value in gc.get_objects():
        if type(value) is CoroutineType and inspect.getcoroutinestate(value) in states:
            _fail_unawaited(value)
            value.close()


def flush_streams() -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        if stream and not stream.closed:
            stream.flush()


def _guard_path_predicate(predicate: Callable[[Any], bool]) -> Callable[[Any], bool]:
    """No file exists in the sandbox, so a check for absence would always pass. Only libraries get the result False."""

    def call_guarded(path: Any) -> bool:
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__") == "pathlib":
            frame = frame.f_back
        if frame.f_code.co_filename in _host.own_sources:
            raise OSError(errno.ENOTSUP, "cannot tell whether it exists", str(path))
        return predicate(path)

    return call_guarded


def _get_definition_position(function: object, path: str) -> Any:
    code = getattr(function, "__code__", None)
    return _host.types.Position(code.co_filename if code else path, code.co_firstlineno if code else 1, 1)


def _fail_unawaited(coroutine: "CoroutineType[Any, Any, Any]") -> None:
    origins = (
        _host.create_position(file, line, 0) for file, line, _ in coroutine.cr_origin or () if file in _host.own_sources
    )
    position = next(origins, None) or _host.find_caller_position()
    _outcome.record_failure(f"`{coroutine.__qualname__}` was called but never awaited; add `await`", position)
