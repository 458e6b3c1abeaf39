"""The one place where Python code blocks. While it does, other threads run and the host's pollables are served.

A thread that can be suspended yields to the scheduler. One that cannot, such as the main thread, is pinned: it runs
the scheduler on top of its own stack.
"""

import math
import sys
from asyncio import events, tasks
from collections.abc import Callable
from contextvars import Context
from dataclasses import dataclass
from time import monotonic
from types import FrameType
from typing import Any

from tapgate import _checks, _host

from .suspension import Suspendable, call_suspendably, register_replacement

_poll = _host.import_interface("poll")
_timers = _host.import_interface("timers")

_DEADLOCK_MESSAGE = "deadlock: every task and thread is blocked, and no request or timer is pending"
_PINNED_HINT = "; a thread that blocks inside a generator, a constructor or a property cannot yield to the main thread"


@dataclass
class _Wait:
    condition: Callable[[], object]
    deadline: float
    # A wait does not time out before the host's operations have had a turn.
    has_polled: bool = False

    def is_over(self) -> bool:
        return bool(self.condition()) or self.has_polled and monotonic() >= self.deadline


@dataclass(eq=False)
class GreenThread:
    ident: int
    generator: Suspendable
    # The frame of the `eventually` inside which it was started.
    poll_frame: FrameType | None
    wait: _Wait | None = None
    loop: events.AbstractEventLoop | None = None
    # The number of times that it has blocked while pinned, since it was last resumed.
    pinned_wait_count: int = 0


# The threads that are running: the last one runs on top of the others, which are pinned. The main thread is omitted.
running_threads: list[GreenThread] = []
_suspended_threads: list[GreenThread] = []
# By the id of a pollable: the pollable, and its callback.
_watchers: dict[int, tuple[Any, Callable[[], None]]] = {}
_idle_callbacks: list[Callable[[], None]] = []


def start_thread(ident: int, function: Callable[[], object]) -> None:
    """The thread first runs when the caller blocks."""
    _suspended_threads.append(GreenThread(ident, call_suspendably(function), _find_poll_frame()))


def has_threads() -> bool:
    return bool(_suspended_threads or running_threads)


def watch_pollable(pollable: Any, callback: Callable[[], None]) -> None:
    """Takes ownership of `pollable`. When it is ready, drops it and calls `callback`."""
    _watchers[id(pollable)] = (pollable, callback)


def drop_pollable(pollable: Any) -> None:
    del _watchers[id(pollable)]
    drop_handle(pollable)


def drop_handle(handle: Any) -> None:
    handle.__exit__(None, None, None)


def call_when_idle(callback: Callable[[], None]) -> None:
    """Calls `callback` once every thread has blocked."""
    if has_threads():
        _idle_callbacks.append(callback)
    else:
        callback()


def wait_until(condition: Callable[[], object], timeout: float | None = None) -> bool:
    """Blocks until `condition` returns true, and returns False if `timeout` seconds pass first."""
    if condition():
        return True
    wait = _create_wait(condition, timeout)
    if running_threads:
        running_threads[-1].pinned_wait_count += 1
    while not wait.is_over():
        if runnable := find_runnable_thread():
            _resume_thread(runnable)
        else:
            _poll_host([wait, *(thread.wait for thread in _list_resumable_threads() if thread.wait)])
    return bool(condition())


def _suspend_until(condition: Callable[[], object], timeout: float | None = None) -> Suspendable:
    if not condition():
        yield _create_wait(condition, timeout)
    return bool(condition())


register_replacement(wait_until, _suspend_until)


def wait_for_timeout(seconds: float) -> None:
    wait_until(lambda: False, seconds)


def find_runnable_thread() -> GreenThread | None:
    return next((thread for thread in _list_resumable_threads() if not thread.wait or thread.wait.is_over()), None)


def _list_resumable_threads() -> list[GreenThread]:
    """During an `eventually`, the failures of a thread from outside it would be discarded with the attempt."""
    poll_frame = _find_poll_frame() if _suspended_threads else None
    return [thread for thread in _suspended_threads if not poll_frame or thread.poll_frame is poll_frame]


def _find_poll_frame() -> FrameType | None:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code is not _checks._poll_until_passed.__code__:
        frame = frame.f_back
    return frame


def _create_wait(condition: Callable[[], object], timeout: float | None) -> _Wait:
    return _Wait(condition, math.inf if timeout is None else monotonic() + timeout)


def _resume_thread(thread: GreenThread) -> None:
    _suspended_threads.remove(thread)
    running_threads.append(thread)
    thread.pinned_wait_count = 0
    # asyncio keeps the running loop and task in the state of the interpreter's only thread.
    loop = events._get_running_loop()
    task = loop and tasks._swap_current_task(loop, None)  # type: ignore[attr-defined]
    events._set_running_loop(thread.loop)
    try:
        thread.wait = Context().run(next, thread.generator, None)
        if thread.wait:
            _suspended_threads.append(thread)
            thread.loop = events._get_running_loop()
    finally:
        running_threads.pop()
        events._set_running_loop(loop)
        if task:
            tasks._swap_current_task(loop, task)  # type: ignore[attr-defined]


def _poll_host(waits: list[_Wait]) -> None:
    if _idle_callbacks:
        while _idle_callbacks:
            _idle_callbacks.pop(0)()
        return
    timeout = min(wait.deadline for wait in waits) - monotonic()
    if timeout == math.inf and not _watchers:
        raise RuntimeError(_DEADLOCK_MESSAGE + (_PINNED_HINT if running_threads else ""))
    if timeout > 0 or _watchers:
        watchers = list(_watchers.values())
        timers = [] if timeout == math.inf else [_timers.start_timer(max(timeout, 0) * 1000.0)]
        ready_indices = _poll.poll([pollable for pollable, _ in watchers] + timers)
        for timer in timers:
            drop_handle(timer)
        for pollable, callback in (watchers[index] for index in ready_indices if index < len(watchers)):
            drop_pollable(pollable)
            callback()
    for wait in waits:
        wait.has_polled = True
