"""Tells the code of the HTTP client libraries from any other, and reports what the sandbox does not support."""

import itertools
import sys
from collections.abc import Iterator
from types import FrameType
from typing import NoReturn

from tapgate import _host, _outcome

from ..importer import scenario_modules

_CLIENT_PACKAGES = {"aiohappyeyeballs", "aiohttp", "httpcore", "httpx", "requests", "urllib3"}
_CLIENT_MODULES = {"http.client", "http.cookiejar", "urllib.request"}


class UnsupportedError(_host.ScenarioStopped):
    """Its failure is already recorded. Neither a library's retry nor `except Exception` catches it."""


def fail_unsupported(message: str) -> NoReturn:
    _outcome.record_failure(message, _host.find_caller_position())
    raise UnsupportedError(message)


def is_test_file() -> bool:
    return not scenario_modules


def get_module_name(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def is_client_frame(frame: FrameType) -> bool:
    name = get_module_name(frame)
    return name in _CLIENT_MODULES or name.partition(".")[0] in _CLIENT_PACKAGES


def iterate_callers() -> Iterator[FrameType]:
    """Yields the frames outside this package and `socket`, the innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if frame.f_globals.get("__package__") != __package__ and get_module_name(frame) != "socket":
            yield frame
        frame = frame.f_back


def is_called_by_client() -> bool:
    return any(map(is_client_frame, itertools.islice(iterate_callers(), 1)))
