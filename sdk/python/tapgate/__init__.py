"""Write a tapgate scenario in Python: a file with `def run()`."""

from . import app, browser, context, docker, http, inbox, judge, log, sign
from ._checks import check, must, select, step
from ._host import Error

__all__ = [
    "Error",
    "app",
    "browser",
    "check",
    "context",
    "docker",
    "http",
    "inbox",
    "judge",
    "log",
    "must",
    "select",
    "sign",
    "step",
]
