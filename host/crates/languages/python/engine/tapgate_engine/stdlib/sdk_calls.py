"""Keeps the blocking calls of the `tapgate` package from silently running one after another in several threads."""

from functools import cache
from typing import Any

from tapgate import _host

from . import scheduler
from .callers import fail_unsupported
from .connection import verify_overlap

_http = _host.import_interface("http")
_send_all_blocking = _http.send_all
_call_host_blocking = _host.call_host

# The interfaces whose calls act on the application.
_EFFECTFUL_INTERFACES = ("app", "browser", "docker")


@cache
def install_thread_guards() -> None:
    """Called when a thread starts, so that code without threads does not pay for it."""
    _http.send = _send_request
    _http.send_all = _send_all_requests
    _host.call_host = _call_host


def _send_request(request: Any) -> Any:
    finished_responses: list[Any] = []

    def start_request() -> None:
        pending_response = _http.start(request)
        scheduler.watch_pollable(pending_response.subscribe(), lambda: finished_responses.append(pending_response))

    verify_overlap()
    scheduler.call_when_idle(start_request)
    scheduler.wait_until(lambda: finished_responses)
    return _http.finish(finished_responses[0])


def _send_all_requests(requests: list[Any]) -> Any:
    _verify_exclusive("`http.all`")
    return _send_all_blocking(requests)


def _call_host(function: Any, *arguments: object) -> Any:
    interface = function.__module__.rpartition(".")[2]
    if interface in _EFFECTFUL_INTERFACES:
        _verify_exclusive(f"a call of `tapgate.{interface}`")
    return _call_host_blocking(function, *arguments)


def _verify_exclusive(description: str) -> None:
    if scheduler.running_threads and (len(scheduler.running_threads) > 1 or scheduler.find_runnable_thread()):
        fail_unsupported(f"{description} is not supported in concurrent threads, because the calls would not overlap")
