"""Converts pytest's reports and Python's exceptions to the failures of the `tests` interface."""

import errno
import sys
import traceback
import unittest.util
from collections.abc import Iterator
from dataclasses import dataclass
from types import TracebackType
from typing import Any

import pytest
from _pytest._io import saferepr
from _pytest.reports import BaseReport
from tapgate import _host, _outcome, _remedies

from .finder import CompiledExtensionError

_PROCESS_MODULES = ("subprocess", "multiprocessing")
_PROCESS_FUNCTIONS = ("system", "fork", "popen", "execv")
_MISSING_PACKAGE_REMEDY = (
    "a test file imports only from `roots`; add the directory of the module, or a virtual environment that has it"
)

_tests = _host.import_interface("tests")


@dataclass
class Failure:
    name: str
    message: str | None = None
    expected: str | None = None
    actual: str | None = None
    position: Any = None
    # The code of an error that the host has already recorded.
    recorded_code: str | None = None

    def send_to_host(self) -> None:
        if self.recorded_code:
            _outcome.record_failure(self.name, self.position, self.recorded_code)
            return
        texts = (self.name, self.message, self.expected, self.actual)
        _tests.fail_test(*(text and _host.to_printable_text(text) for text in texts), self.position)


class _WholeValueRepr(saferepr.SafeRepr):
    def __init__(self, maxsize: int | None, use_ascii: bool = False) -> None:
        super().__init__(None, use_ascii)


def disable_abbreviation() -> None:
    """The host masks credentials in a failure, and cannot recognize the fragments of an abbreviated value."""
    vars(saferepr).update(SafeRepr=_WholeValueRepr)
    vars(unittest.util).update(_MAX_LENGTH=sys.maxsize)


def describe_report(report: BaseReport, error: BaseException | None, fallback_position: Any) -> Failure:
    # pytest prints this in place of the source of the engine's own modules.
    explanation = report.longreprtext.replace("\n    ???\n", "\n")
    failure = describe_error(error) if error else Failure(explanation.partition("\n")[0])
    if crash := getattr(report.longrepr, "reprcrash", None):
        failure.name = crash.message.partition("\n")[0]
    elif isinstance(error, pytest.FixtureLookupError):
        failure.name = str(getattr(report.longrepr, "errorstring", failure.name)).partition("\n")[0]
    if report.when in ("setup", "teardown"):
        failure.name = f"error at {report.when}: {failure.name}"
    sections = [f"{title}:\n{content.rstrip()}" for title, content in report.sections]
    failure.message = "\n".join([explanation, *(list_remedies(error) if error else ()), *sections])
    failure.position = failure.position or fallback_position
    return failure


def describe_error(error: BaseException) -> Failure:
    summary = f"{type(error).__name__}: {traceback.TracebackException(type(error), error, None, limit=0)}"
    name, _, details = summary.removesuffix(": ").partition("\n")
    entries = _list_traceback_entries(error)
    own_entries = [entry for entry in entries if entry.tb_frame.f_code.co_filename in _host.own_sources]
    frames = traceback.format_tb(next(iter(own_entries), error.__traceback__), limit=-10)
    lines = [details, "".join(frames).rstrip(), *list_remedies(error)]
    failure = Failure(name, "\n".join(filter(None, lines)))
    if isinstance(error, SyntaxError) and error.filename in _host.own_sources:
        failure.position = _host.create_position(error.filename, error.lineno or 1, max(error.offset or 0, 0))
    elif own_entries:
        failure.position = _host.get_instruction_position(own_entries[-1].tb_frame.f_code, own_entries[-1].tb_lasti)
    if isinstance(error, _host.ScenarioStopped | _outcome.RecordedTypeError):
        failure.recorded_code = "stopped"
    elif isinstance(error, _host.Error) and error.code in ("denied", "limit"):
        failure.recorded_code = error.code
    for frame in (entry.tb_frame for entry in entries):
        if isinstance(error, AssertionError) and frame.f_code is unittest.TestCase.assertEqual.__code__:
            set_compared_values(failure, frame.f_locals["first"], frame.f_locals["second"])
    return failure


def set_compared_values(failure: Failure, actual: object, expected: object) -> None:
    actual_text = saferepr.saferepr_unlimited(actual)
    expected_text = saferepr.saferepr_unlimited(expected)
    if actual_text != expected_text:
        failure.actual = actual_text
        failure.expected = expected_text


def is_unsupported_import(error: BaseException) -> bool:
    """Whether the import fails only because it is in the sandbox."""
    return any(isinstance(cause, CompiledExtensionError) or _is_missing_stdlib(cause) for cause in _walk_causes(error))


def list_remedies(error: BaseException) -> list[str]:
    """Explains an error that a feature missing from the sandbox causes."""
    for cause in _walk_causes(error):
        if isinstance(cause, CompiledExtensionError):
            return [] if cause is error else [str(cause)]
        if isinstance(cause, ModuleNotFoundError):
            is_stdlib = _is_missing_stdlib(cause)
            return [_remedies.get_missing_module_remedy(cause.name or "") if is_stdlib else _MISSING_PACKAGE_REMEDY]
    if isinstance(error, OSError) and error.errno == errno.EROFS:
        return ["the project is read-only; write to `tmp_path`, or call `tapgate.context.write_out`"]
    modules = {entry.tb_frame.f_globals.get("__name__", "") for entry in _list_traceback_entries(error)}
    is_process_function = isinstance(error, AttributeError) and error.name in _PROCESS_FUNCTIONS
    if is_process_function or any(module.partition(".")[0] in _PROCESS_MODULES for module in modules):
        return [_remedies.PROCESS_REMEDY]
    return []


def _is_missing_stdlib(error: BaseException) -> bool:
    return isinstance(error, ModuleNotFoundError) and error.name in sys.stdlib_module_names


def _walk_causes(error: BaseException | None) -> Iterator[BaseException]:
    seen_ids = set()
    while error is not None and id(error) not in seen_ids:
        seen_ids.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _list_traceback_entries(error: BaseException) -> list[TracebackType]:
    entries = []
    entry = error.__traceback__
    while entry:
        entries.append(entry)
        entry = entry.tb_next
    return entries
