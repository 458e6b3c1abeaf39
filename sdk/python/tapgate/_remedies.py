"""Remedies for errors that a feature missing from the sandbox causes."""

import sys
from collections.abc import Sequence

_FILE_REMEDY = "the sandbox does not offer files; use `context.fixture` to read and `context.write_out` to write"
PROCESS_REMEDY = "the sandbox does not offer processes; use `app.call` or `tapgate.docker`"
_ENVIRONMENT_REMEDY = "the environment has only the variables of the row's `env`; add it there"

_REMEDIES_BY_MODULE = {
    **dict.fromkeys(("subprocess", "multiprocessing"), PROCESS_REMEDY),
    **dict.fromkeys(("tempfile", "shutil"), _FILE_REMEDY),
    "pytest": "only a test file can import pytest; replace `def run()` with test functions, or use `assert` in it",
}

# The attribute names of a response in `requests` and `httpx`.
_REMEDIES_BY_RESPONSE_ATTRIBUTE = {
    **dict.fromkeys(("status_code", "ok", "is_success", "reason"), "use `status`"),
    **dict.fromkeys(("content", "body", "read"), "use `bytes()`, `text()` or `json()`"),
    "raise_for_status": "use `must.status(response, 200)`",
}


def get_missing_module_remedy(name: str) -> str:
    package = name.partition(".")[0]
    if package in _REMEDIES_BY_MODULE:
        return _REMEDIES_BY_MODULE[package]
    if package in sys.stdlib_module_names:
        return "the sandbox does not offer this part of the standard library; `app.call` reaches native code"
    return (
        "the sandbox offers the standard library and pure-Python modules inside `roots`; "
        "put it beside the scenario, or install it with `pip install --target scenarios/site-packages`"
    )


def get_error_remedies(error: BaseException, modules: Sequence[str]) -> list[str]:
    """`modules` are those that the traceback passes through, the outermost first."""
    if isinstance(error, SystemExit):
        return ["a scenario cannot exit; return from `run`, or call `context.skip`"]
    # The outermost module is the cause.
    for module in modules:
        if remedy := _REMEDIES_BY_MODULE.get(module.partition(".")[0]):
            return [remedy]
    if isinstance(error, ModuleNotFoundError):
        return [get_missing_module_remedy(error.name or "")]
    if isinstance(error, OSError) and error.filename is not None:
        return [_FILE_REMEDY]
    if isinstance(error, KeyError) and modules[-1:] == ["os"]:
        return [_ENVIRONMENT_REMEDY]
    if isinstance(error, AttributeError) and error.name in ("system", "fork", "popen", "execv"):
        return [PROCESS_REMEDY]
    if isinstance(error, AttributeError) and error.name in _REMEDIES_BY_RESPONSE_ATTRIBUTE:
        return [_REMEDIES_BY_RESPONSE_ATTRIBUTE[error.name]] if type(error.obj).__module__ == "tapgate.http" else []
    return []
