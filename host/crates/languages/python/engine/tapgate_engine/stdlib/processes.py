"""Fails a test that starts a process, since it could mistake the sandbox's `OSError` for that of the program."""

import functools
import subprocess
from typing import Any

from tapgate import _host, _remedies

from . import callers

_initialize_process = subprocess.Popen.__init__


def install_process_guard() -> None:
    subprocess.Popen.__init__ = _initialize_guarded_process  # type: ignore[method-assign]


@functools.wraps(_initialize_process)
def _initialize_guarded_process(*arguments: Any, **options: Any) -> None:
    """Any module other than the test's own file gets the `OSError`, and can fall back."""
    caller = next(frame for frame in callers.iterate_callers() if callers.get_module_name(frame) != "subprocess")
    if callers.is_test_file() and caller.f_code.co_filename in _host.entry_files:
        callers.fail_unsupported(f"`subprocess` is not supported\n{_remedies.PROCESS_REMEDY}")
    _initialize_process(*arguments, **options)
