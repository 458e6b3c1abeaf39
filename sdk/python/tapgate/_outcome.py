"""Runs the scenario's functions, and records their exceptions as failures."""

import traceback
from collections.abc import AsyncIterator, Callable, Iterator, ValuesView
from functools import partial
from types import AsyncGeneratorType, BuiltinFunctionType, CoroutineType, FunctionType, GeneratorType, MethodType
from typing import Any

from . import _host, _remedies

_FUNCTION_TYPES = (FunctionType, MethodType, BuiltinFunctionType, partial)
_LAZY_TYPES = (CoroutineType, Iterator, AsyncIterator)
_COLLECTION_TYPES = (list, tuple, set, frozenset, ValuesView)


class FailedAssert(AssertionError):
    """A bare `assert` whose failure is already recorded."""


class RecordedTypeError(TypeError):
    """An invalid call of the SDK whose failure is already recorded."""


def evaluate_condition(condition: object) -> bool:
    """Returns the truth value. Rejects objects that are truthy only because they have not been evaluated."""
    if type(condition) is bool:
        return condition
    if isinstance(condition, _FUNCTION_TYPES):
        raise TypeError("the condition is a function, which is always true; call it")
    if isinstance(condition, _LAZY_TYPES):
        type_name = type(condition).__name__
        raise TypeError(f"the condition is a {type_name} object, which is always true; use `await`, `all` or `any`")
    # Tasks and both kinds of future have this method.
    if hasattr(type(condition), "add_done_callback"):
        raise TypeError("the condition is a task or a future, which is always true; use `await` or `result()`")
    match condition:
        case tuple((None | bool() | str() | list() | dict() as first_item, str())) if not first_item:
            raise TypeError("a condition and its name in parentheses are a tuple, which is always true")
    if isinstance(condition, _COLLECTION_TYPES) and _has_only_conditions(condition) and not all(condition):
        raise TypeError("a collection is true even though its items are False or None; use `all`, `any` or `len`")
    return bool(condition)


def _has_only_conditions(items: Any) -> bool:
    return all(item is None or isinstance(item, bool) for item in items)


def run_to_completion(function: Callable[[], Any]) -> Any:
    """Calls `function` and returns its result. A coroutine is run until it returns."""
    result = function()
    if isinstance(result, GeneratorType | AsyncGeneratorType):
        raise TypeError(f"`{result.__name__}` is a generator, so its body never ran; remove the `yield`")
    if not isinstance(result, CoroutineType):
        return result
    try:
        result.send(None)
        while True:
            result.throw(RuntimeError("this `await` can never end, since no event loop runs this function"))
    except StopIteration as stop:
        return stop.value


def record_exception(error: BaseException, fallback_position: Any = None) -> None:
    """Fails the case, or the attempt of a poll, at the author's innermost line in the traceback."""
    position = None
    trace = error.__traceback__
    scenario_frames = []
    modules = []
    while trace:
        code = trace.tb_frame.f_code
        modules.append(trace.tb_frame.f_globals.get("__name__", ""))
        if code.co_filename in _host.own_sources:
            position = (code, trace.tb_lasti)
            scenario_frames.append(f"in {code.co_name} at {code.co_filename}:{trace.tb_lineno}")
        trace = trace.tb_next
    if isinstance(error, _host.ScenarioStopped | FailedAssert | RecordedTypeError):
        error_code = "stopped"
        message = "stopped after a failed check"
    elif isinstance(error, _host.Error):
        error_code = error.code
        message = error.message
    else:
        lines = ["".join(traceback.format_exception_only(error)).strip(), *_remedies.get_error_remedies(error, modules)]
        if cause := error.__cause__:
            lines.append(f"caused by {type(cause).__name__}: {cause}")
        if len(scenario_frames) > 1:
            lines += reversed(scenario_frames[-10:])
        error_code = "failed"
        message = "\n".join(lines)
    record_failure(
        message,
        _host.get_instruction_position(*position) if position else fallback_position or _host.find_caller_position(),
        error_code,
    )


def record_failure(message: str, position: Any, code: str = "failed") -> None:
    _host.asserts.raised(_host.types.Error(code, _host.to_printable_text(message)), position)
