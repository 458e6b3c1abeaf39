"""Replaces pytest's capture of file descriptors, since WASI has no `dup2`.

The sandbox has neither subprocesses nor native code, so only `os.write` and `sys.__stdout__` bypass `sys.stdout`.
"""

import os
import sys
from typing import Any

from _pytest import capture, subtests

_write_descriptor = os.write
# The active captures, the innermost last.
_active_captures: list[Any] = []


class _DescriptorStream(capture.CaptureIO):
    def __init__(self, descriptor: int) -> None:
        super().__init__()
        self._descriptor = descriptor

    def fileno(self) -> int:
        return self._descriptor


class _DescriptorCaptureBase(capture.SysCaptureBase[Any]):
    def __init__(self, descriptor: int) -> None:
        super().__init__(descriptor, _DescriptorStream(descriptor) if descriptor else None)
        self.descriptor = descriptor
        self._original_stream = getattr(sys, f"__{self.name}__")

    def start(self) -> None:
        super().start()
        self._set_active(True)

    def resume(self) -> None:
        super().resume()
        self._set_active(True)

    def suspend(self) -> None:
        super().suspend()
        self._set_active(False)

    def done(self) -> None:
        super().done()
        self._set_active(False)

    def _set_active(self, is_active: bool) -> None:
        if self.descriptor and is_active != (self in _active_captures):
            (_active_captures.append if is_active else _active_captures.remove)(self)
            setattr(sys, f"__{self.name}__", self.tmpfile if is_active else self._original_stream)


class _TextCapture(_DescriptorCaptureBase, capture.SysCapture):
    def snap(self) -> str:
        # `os.write` can produce invalid UTF-8.
        return capture.SysCaptureBinary.snap(self).decode(errors="replace")  # type: ignore[arg-type]


class _BinaryCapture(_DescriptorCaptureBase, capture.SysCaptureBinary):
    pass


def patch_pytest() -> None:
    vars(capture).update(FDCapture=_TextCapture, FDCaptureBinary=_BinaryCapture)
    vars(subtests).update(FDCapture=_TextCapture)


def intercept_descriptor_writes() -> None:
    os.write = _write_captured


def _write_captured(descriptor: int, data: Any, /) -> int:
    for active_capture in reversed(_active_captures):
        if active_capture.descriptor == descriptor:
            return int(active_capture.tmpfile.buffer.write(data))
    return _write_descriptor(descriptor, data)
