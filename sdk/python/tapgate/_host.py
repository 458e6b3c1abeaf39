"""Access to the host's interfaces: argument conversion, errors, and the source position of a failure."""

import math
import re
import sys
from collections.abc import Callable, Container, Iterable
from importlib import import_module
from types import CodeType, FrameType
from typing import Any


def import_interface(name: str) -> Any:
    """Imports the bindings that the engine generates for an interface of the WIT."""
    return import_module(f"wit_world.imports.{name}")


try:
    _HostError = import_module("componentize_py_types").Err
except ModuleNotFoundError:
    raise ImportError("the tapgate package works only in tapgate's sandbox: use `tapgate run`") from None

asserts = import_interface("assert_")
types = import_interface("types")
_log = import_interface("log")

# The source of each first-party module, by path. The engine populates it.
own_sources: dict[str, bytes] = {}
# Holds the path of the scenario, or of the running test's file.
entry_files: list[str] = []
# Reports the assertions that pytest has passed since the last call. The engine replaces it for a test file.
flush_assertion_count: Callable[[], None] = lambda: None  # noqa: E731


class Error(Exception):
    """A call that failed. `code` is denied, limit, invalid, not-found, unreachable, timeout or failed."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class ScenarioStopped(BaseException):
    """Ends the scenario after a failure that is already recorded. `except Exception` does not catch it."""


def call_host(function: Any, *arguments: object) -> Any:
    """Calls a host function that can fail, and raises its error as `Error`."""
    try:
        return function(*arguments)
    except _HostError as raised:
        payload = raised.value
    raise create_error(payload)


def create_error(payload: Any) -> Error:
    if payload.code in ("denied", "limit"):
        report_position()
    return Error(payload.code, payload.message)


def handle_check_result(passed: bool) -> bool:
    """Returns a check's result, and reports the position of a failure."""
    if not passed:
        report_position()
    return passed


def report_position() -> None:
    if not (position := find_caller_position()):
        return
    asserts.locate(position)
    # A helper's line does not identify the call in the scenario that reached it.
    if (entry_position := find_caller_position(entry_files)) and entry_position.file != position.file:
        _log.write(_log.Level.INFO, f"reached from {entry_position.file}:{entry_position.line}:{entry_position.column}")


def find_caller_position(files: Container[str] = own_sources) -> Any:
    """Returns the position of the innermost running line in one of `files`, if any."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename not in files:
        frame = frame.f_back
    return frame and get_instruction_position(frame.f_code, frame.f_lasti)


def get_instruction_position(code: CodeType, instruction: int) -> Any:
    line, _, offset, _ = list(code.co_positions())[instruction // 2]
    line = line or code.co_firstlineno
    return create_position(code.co_filename, line, get_column(own_sources[code.co_filename], line, offset or 0))


def create_position(path: str, line: int, column: int) -> Any:
    """A test file sees the registry's directory as /project, and a position is relative to that directory."""
    return types.Position(to_printable_text(path.removeprefix("/project/")), line, column)


def get_column(source: bytes, line: int, offset: int) -> int:
    """Converts Python's 0-based byte `offset` to the 1-based character column that editors use."""
    lines = source.removeprefix(b"\xef\xbb\xbf").splitlines()
    return len(b"".join(lines[line - 1 : line])[:offset].decode(errors="replace")) + 1


def to_milliseconds(seconds: float | None) -> int | None:
    if seconds is None:
        return None
    if not 0 <= seconds < 1e9:
        raise ValueError(f"{seconds!r} is not a duration in seconds")
    # Rounds up, as the other SDKs do. The inner rounding removes floating-point error: 4.03 * 1000 exceeds 4030.
    return math.ceil(round(seconds * 1000, 6))


def to_bytes(contents: str | bytes) -> bytes:
    if type(contents) is bytes:
        return contents
    return contents.encode() if isinstance(contents, str) else bytes(memoryview(contents))


def require_text(value: str) -> str:
    """The bindings trap on anything but well-formed text, which would hide the author's line."""
    if not isinstance(value, str):
        raise TypeError(f"expected a str, not {type(value).__name__}")
    if not value.isascii():
        value.encode()
    return value


def require_pattern(pattern: str) -> str:
    """Rejects a compiled pattern, whose flags and semantics would be lost in the host's regex syntax."""
    if isinstance(pattern, re.Pattern):
        raise TypeError(
            "expected a str, not a compiled pattern\n"
            "write the pattern as a str with inline flags, such as `(?i)`, or use `assert pattern.search(text)`"
        )
    return require_text(pattern)


def require_texts(values: Iterable[str]) -> list[str]:
    if isinstance(values, str):
        raise TypeError("expected a list of str, not one str")
    return [require_text(value) for value in values]


def to_printable_text(value: object) -> str:
    return str(value).encode(errors="backslashreplace").decode()
