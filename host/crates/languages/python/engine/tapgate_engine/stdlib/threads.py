"""Runs `threading`, and so `queue` and `concurrent.futures`, on the scheduler's cooperative threads."""

import _threading_local
import itertools
import queue
import sys
import threading
import time
from types import MethodType
from typing import Any

from tapgate import _outcome

from . import background_errors, callers, scheduler, sdk_calls

_MAIN_IDENT = threading.get_ident()
_idents = itertools.count(_MAIN_IDENT + 1)
_sleep_in_host = time.sleep
# The module, for access to its private names.
_threading: Any = threading


class Lock:
    def __init__(self) -> None:
        self._is_locked = False

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if self._is_locked and not (blocking and self._wait_for_release(None if timeout < 0 else timeout)):
            return False
        self._is_locked = True
        return True

    def _wait_for_release(self, timeout: float | None) -> bool:
        return scheduler.wait_until(lambda: not self._is_locked, timeout)

    def release(self) -> None:
        if not self._is_locked:
            raise RuntimeError("release unlocked lock")
        self._is_locked = False

    def locked(self) -> bool:
        return self._is_locked

    __enter__ = acquire

    def __exit__(self, *_: object) -> None:
        self.release()


class _ThreadHandle:
    def __init__(self) -> None:
        self.has_finished = False

    def is_done(self) -> bool:
        return self.has_finished

    def join(self, timeout: float | None = None) -> None:
        scheduler.wait_until(self.is_done, timeout)


def install_threads() -> None:
    _threading.Lock = _threading._allocate_lock = _threading._LockType = Lock
    _threading._CRLock = None
    _threading._ThreadHandle = _ThreadHandle
    _threading._start_joinable_thread = _start_thread
    _threading.get_ident = _get_ident
    _threading.local = _threading_local.local
    _threading.excepthook = _record_thread_exception
    _threading.Thread.is_alive = _is_thread_alive
    queue.SimpleQueue = queue._PySimpleQueue  # type: ignore[attr-defined,misc]
    time.sleep = sleep


def join_threads() -> None:
    """Waits for every thread that is not a daemon, as the interpreter does when it exits."""
    if not scheduler.has_threads():
        return
    for callback in reversed(_threading._threading_atexits):
        callback()
    while threads := [thread for thread in threading.enumerate() if not thread.daemon and thread.ident != _MAIN_IDENT]:
        threads[0].join()


def sleep(seconds: Any, /) -> None:
    if scheduler.has_threads() and seconds >= 0:
        scheduler.wait_for_timeout(seconds)
    else:
        _sleep_in_host(seconds)


def _get_ident() -> int:
    return scheduler.running_threads[-1].ident if scheduler.running_threads else _MAIN_IDENT


def _start_thread(bootstrap: MethodType, handle: _ThreadHandle, daemon: bool) -> None:
    """Marks the thread as started, so that `Thread.start` does not block and a batch of threads begins together."""
    thread: Any = bootstrap.__self__

    def run_thread() -> None:
        try:
            bootstrap()
        finally:
            handle.has_finished = True

    def handle_exception(thread: threading.Thread) -> None:
        """pytest's `threading.excepthook` only warns."""
        background_errors.report_error(sys.exception(), "a thread")
        invoke_excepthook(thread)

    if callers.is_test_file():
        invoke_excepthook = thread._invoke_excepthook
        thread._invoke_excepthook = handle_exception
    sdk_calls.install_thread_guards()
    thread._ident = next(_idents)
    thread._started.set()
    scheduler.start_thread(thread._ident, run_thread)


def _is_thread_alive(thread: Any) -> bool:
    """Gives the other threads a turn, since the caller may be polling in a loop."""
    if thread is threading.current_thread():
        return True
    if not thread._started.is_set():
        return False
    return not scheduler.wait_until(thread._os_thread_handle.is_done, 0)


def _record_thread_exception(arguments: threading.ExceptHookArgs) -> None:
    """pytest replaces this hook with its own."""
    if arguments.exc_value and arguments.exc_type is not SystemExit:
        _outcome.record_exception(arguments.exc_value)
