"""Makes an invalid call of the SDK fail the case even when the scenario catches the TypeError.

Otherwise a `try` around a call that is expected to fail would also accept a call that was never made.
"""

from collections.abc import Callable
from functools import wraps
from types import FunctionType, ModuleType
from typing import Any

import tapgate
from tapgate import _checks, _outcome


def install_guards() -> None:
    exports = [getattr(tapgate, name) for name in tapgate.__all__]
    for module in [_checks, *(export for export in exports if isinstance(export, ModuleType))]:
        _guard_functions(module, module.__name__)
        for member in vars(module).values():
            if isinstance(member, type) and member.__module__ == module.__name__:
                _guard_functions(member, module.__name__)
    _guard_functions(tapgate, _checks.__name__)


def _guard_functions(owner: object, module_name: str) -> None:
    for name, member in list(vars(owner).items()):
        if isinstance(member, FunctionType) and member.__module__ == module_name and not name.startswith("_"):
            setattr(owner, name, _guard_function(member))


def _guard_function(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call_guarded(*arguments: object, **keywords: object) -> Any:
        try:
            return function(*arguments, **keywords)
        except _outcome.RecordedTypeError:
            raise
        except TypeError as error:
            _outcome.record_exception(error)
            raise _outcome.RecordedTypeError(*error.args) from None

    return call_guarded
