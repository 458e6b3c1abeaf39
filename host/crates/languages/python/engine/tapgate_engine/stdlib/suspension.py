"""Calls a function so that it can be suspended, which gives threads on an interpreter that has none.

The function and, transitively, the Python functions that it calls run as generators. A call that native code makes,
such as that of a constructor, a property or a generator's body, is an ordinary one and cannot be suspended.
"""

import sys
from collections.abc import Callable, Generator
from contextvars import Context
from functools import partial
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR
from types import BuiltinMethodType, CodeType, FunctionType, GeneratorType, MethodType
from typing import Any

from .bytecode import convert_to_generator

Suspendable = Generator[Any, None, Any]

# The rest of the standard library does not block, and is faster as it is.
_BLOCKING_STDLIB_MODULES = ("threading", "queue", "concurrent.", "asyncio.", "http.client", "urllib.request", "sched")
# Their state assumes that a call ends before the next one starts.
_EXCLUDED_PACKAGES = {"tapgate", "wit_world", "_pytest", "pluggy"}
_INCLUDED_MODULES = {"tapgate.http", "tapgate._host"}
_GENERATOR_FLAGS = CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR

# By the id of the original code: that code, which keeps the id in use, and its replacement if it has one.
_replacements: dict[int, tuple[CodeType, CodeType | None]] = {}
_suspendable_code_ids: set[int] = set()


def register_replacement(function: Callable[..., Any], replacement: Callable[..., Suspendable]) -> None:
    """Makes a suspendable call of `function` run `replacement`, which has the same globals and parameters."""
    _replacements[id(function.__code__)] = (function.__code__, replacement.__code__)
    _suspendable_code_ids.add(id(replacement.__code__))


def call_suspendably(function: Callable[..., Any], /, *arguments: object, **keywords: object) -> Suspendable:
    result = _resolve_callee(function)(*arguments, **keywords)
    return (yield from result) if _is_suspendable(result) else result


def _run_in_context(context: Context, /, *arguments: Any, **keywords: object) -> Suspendable:
    """Replaces `Context.run`. The context is left while the call is suspended."""
    generator = call_suspendably(*arguments, **keywords)
    while True:
        try:
            suspension = context.run(next, generator)
        except StopIteration as stop:
            return stop.value
        yield suspension


_suspendable_code_ids.add(id(_run_in_context.__code__))


def _is_suspendable(result: Any) -> bool:
    return type(result) is GeneratorType and id(result.gi_code) in _suspendable_code_ids


def _resolve_callee(callee: Any) -> Any:
    """Returns a version of `callee` that returns a suspendable generator, or `callee` if there is none."""
    kind = type(callee)
    if kind is FunctionType:
        return _convert_function(callee)
    if kind is MethodType:
        return MethodType(_resolve_callee(callee.__func__), callee.__self__)
    if kind is BuiltinMethodType:
        is_context_run = type(callee.__self__) is Context and callee.__name__ == "run"
        return MethodType(_run_in_context, callee.__self__) if is_context_run else callee
    if kind is partial:
        return partial(_resolve_callee(callee.func), *callee.args, **callee.keywords)
    if callee is Context.run:
        return _run_in_context
    method = vars(kind).get("__call__")
    return MethodType(_convert_function(method), callee) if type(method) is FunctionType else callee


def _convert_function(function: FunctionType) -> FunctionType:
    code = function.__code__
    if id(code) not in _replacements:
        _replacements[id(code)] = (code, _convert_code(code, function.__globals__.get("__name__", "")))
    replacement = _replacements[id(code)][1]
    if replacement is None:
        return function
    converted = FunctionType(replacement, function.__globals__, None, function.__defaults__, function.__closure__)
    converted.__kwdefaults__ = function.__kwdefaults__
    return converted


def _convert_code(code: CodeType, module_name: str) -> CodeType | None:
    package = module_name.partition(".")[0]
    if code.co_flags & _GENERATOR_FLAGS or package in _EXCLUDED_PACKAGES and module_name not in _INCLUDED_MODULES:
        return None
    if package in sys.stdlib_module_names and not module_name.startswith(_BLOCKING_STDLIB_MODULES):
        return None
    converted = convert_to_generator(code, _resolve_callee, _is_suspendable)
    if converted:
        _suspendable_code_ids.add(id(converted))
    return converted
