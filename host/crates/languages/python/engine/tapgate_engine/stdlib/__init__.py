"""Adapts the networking and concurrency modules of the standard library to the sandbox."""

import sys

from . import tls

# asyncio and http.client look for `ssl` when they are imported.
sys.modules["ssl"] = tls

from . import (  # noqa: E402
    background_errors,
    connection,
    digests,
    event_loop,
    libraries,
    processes,
    scheduler,
    signing,
    sockets,
    threads,
)


def install_patches() -> None:
    """Runs once, before the snapshot. It creates no handle of the host."""
    threads.install_threads()
    sockets.install_sockets()
    event_loop.install_event_loop()
    libraries.install_library_patches()
    signing.install_signing()
    digests.install_digest_guards()
    processes.install_process_guard()
    background_errors.install_error_tracking()


def finish_test() -> None:
    """Runs the threads until they block, and waits for the requests whose response nobody will read."""
    scheduler.wait_for_timeout(0)
    connection.wait_for_detached_requests()
    background_errors.report_future_errors()


def join_threads() -> None:
    """Like `finish_test`, and also waits for every thread that is not a daemon."""
    threads.join_threads()
    finish_test()
    if event_loop.EventLoop.has_instances:
        background_errors.report_referenced_tasks()
