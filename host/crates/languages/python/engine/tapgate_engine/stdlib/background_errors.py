"""Fails the case for an exception in a thread, a task, a callback or a future that no caller receives.

pytest only warns of one, and a suite can raise one on purpose. In a test file, only a failed assertion counts.
"""

import asyncio
import concurrent.futures
import gc
import sys
import traceback
from typing import Any

from tapgate import _host, _outcome

from . import callers

# The names to which the code of a function that asserts refers, in a test file and in a scenario.
_ASSERTION_NAMES = {"@count_assertion", "@assertion", "check", "must"}

_cancel_remaining_tasks = vars(asyncio.runners)["_cancel_all_tasks"]
_future_errors: list[BaseException] = []
# A caller that has received the exception of one future commonly abandons the other futures.
_has_received_future_error = False


def install_error_tracking() -> None:
    vars(asyncio.runners)["_cancel_all_tasks"] = _report_and_cancel_tasks
    # `result` and `exception` both read this attribute.
    concurrent.futures.Future._exception = property(_get_future_error, _set_future_error)  # type: ignore[assignment]


def report_error(error: BaseException | None, origin: str) -> None:
    """`origin` has the form "a thread"."""
    if error is not None and _is_failure(error):
        error.add_note(f"it was raised in {origin}, and no caller received it")
        _outcome.record_exception(error)


def report_loop_error(context: dict[str, Any]) -> None:
    """`context` is the argument of an event loop's exception handler."""
    error = context.get("exception")
    future = context.get("future")
    # Of the futures that the end of a loop cancels, only that of `gather` reports it, and only if nothing awaits it.
    if isinstance(error, asyncio.CancelledError) and getattr(future, "_cancel_requested", True) is False:
        _outcome.record_failure("`asyncio.gather` was never awaited; add `await`", _host.find_caller_position())
    else:
        report_error(error, "a task or a callback")


def report_future_errors() -> None:
    global _has_received_future_error
    for error in () if _has_received_future_error else _future_errors:
        report_error(error, "a future whose `result` was never called")
    _future_errors.clear()
    _has_received_future_error = False


def report_referenced_tasks() -> None:
    """A task reports its exception when it is dropped. This finds those that are still referenced."""
    for value in gc.get_objects():
        if issubclass(type(value), asyncio.Future) and value._log_traceback:
            report_error(value.exception(), "a task or a callback")


def _is_failure(error: BaseException) -> bool:
    if callers.is_test_file():
        failure_types = (AssertionError, sys.modules["pytest"].fail.Exception)
    else:
        failure_types = (Exception,)  # type: ignore[assignment]
    frames = traceback.walk_tb(error.__traceback__)
    return isinstance(error, failure_types) and any(
        frame.f_code.co_filename in _host.own_sources for frame, _ in frames
    )


def _get_future_error(future: Any) -> Any:
    global _has_received_future_error
    error = vars(future)["_exception"]
    _has_received_future_error |= error is not None
    return error


def _set_future_error(future: Any, error: BaseException | None) -> None:
    vars(future)["_exception"] = error
    if error is not None:
        _future_errors.append(error)


def _report_and_cancel_tasks(loop: asyncio.AbstractEventLoop) -> None:
    """Runs when a loop ends. A task that nothing awaits would be cancelled before its assertions."""
    task: Any
    for task in asyncio.all_tasks(loop):
        frame = getattr(task.get_coro(), "cr_frame", None)
        if not frame or task.cancelling() or task._callbacks or frame.f_code.co_filename not in _host.own_sources:
            continue
        if not _ASSERTION_NAMES.isdisjoint(frame.f_code.co_names):
            message = f"the task `{frame.f_code.co_name}` was never awaited, and its assertions did not finish"
            position = _host.create_position(frame.f_code.co_filename, frame.f_lineno, 0)
            _outcome.record_failure(f"{message}; await or cancel it", position)
    _cancel_remaining_tasks(loop)
