"""The parts of a POSIX system that libraries take for granted and WASI lacks: a user, a umask and `termios`."""

import errno
import os
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import NamedTuple, NoReturn

from .finder import TEMPORARY_DIRECTORY

_USER_ID = 1000
_TERMINAL_FUNCTIONS = ("tcdrain", "tcflush", "tcgetattr", "tcgetwinsize", "tcsetattr")

_creation_mask = 0o022


class _TerminalError(Exception):
    pass


class _PasswordEntry(NamedTuple):
    pw_name: str = "tapgate"
    pw_passwd: str = "x"
    pw_uid: int = _USER_ID
    pw_gid: int = _USER_ID
    pw_gecos: str = ""
    pw_dir: str = TEMPORARY_DIRECTORY
    pw_shell: str = ""


_USER = _PasswordEntry()


def install_system() -> None:
    vars(os).update(dict.fromkeys(("getuid", "geteuid", "getgid", "getegid"), lambda: _USER_ID))
    vars(os).update(getlogin=lambda: _USER.pw_name, umask=_replace_creation_mask)
    _create_module("pwd", getpwuid=_find_user, getpwnam=_find_user, getpwall=lambda: [_USER])
    terminal_functions = dict.fromkeys(_TERMINAL_FUNCTIONS, _reject_terminal_call)
    _create_module("termios", error=_TerminalError, TCSANOW=0, TCSADRAIN=1, TCSAFLUSH=2, **terminal_functions)


def _create_module(name: str, **attributes: object) -> None:
    sys.modules[name] = ModuleType(name)
    vars(sys.modules[name]).update(attributes, __spec__=ModuleSpec(name, None))


def _reject_terminal_call(*_: object) -> NoReturn:
    raise _TerminalError(errno.ENOTTY, "the sandbox has no terminal")


def _find_user(key: int | str) -> _PasswordEntry:
    if key not in (_USER.pw_uid, _USER.pw_name):
        raise KeyError(f"no user has the name or id {key!r}")
    return _USER


def _replace_creation_mask(mask: int) -> int:
    """The mask has no effect, since a file of the sandbox has no permissions."""
    global _creation_mask
    previous_mask = _creation_mask
    _creation_mask = mask
    return previous_mask
