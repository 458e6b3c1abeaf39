"""Counts the assertions that pass, so that the host can fail a test that made none."""

import ast
import builtins
import doctest
import sys
import unittest.case
import unittest.mock
from importlib import import_module
from types import CodeType, FunctionType
from typing import Any

import pytest
from _pytest.raises import RaisesExc
from _pytest.recwarn import WarningsChecker
from tapgate import _host

# A source with none of these has nothing to instrument.
ASSERTION_WORDS = (b"assert", b"AssertionError", b"assume", b"check", b"fail")
# The names of two built-ins. They are not valid identifiers, so no source can refer to them.
_COUNT_ASSERTION = "@count_assertion"
_COUNT_LIBRARY_CALL = "@count_library_call"
_MONITORING_TOOL_ID = 4
_BLOCK_FIELDS = ("body", "orelse", "finalbody", "handlers", "cases")
# These return a context manager, whose `__exit__` is the assertion.
_CONTEXT_METHOD_PREFIXES = ("assertRaises", "assertWarns", "assertLogs", "assertNoLogs")

_tests = _host.import_interface("tests")
_monitored_code: set[CodeType] = set()
_pending_count = 0


def install_counter() -> None:
    """Observes the assertion methods with `sys.monitoring`, because a wrapper would appear in tracebacks."""
    setattr(builtins, _COUNT_ASSERTION, _count_assertion)
    setattr(builtins, _COUNT_LIBRARY_CALL, _count_library_call)
    context_classes = (
        RaisesExc,
        pytest.RaisesGroup,
        WarningsChecker,
        unittest.case._AssertRaisesContext,
        unittest.case._AssertWarnsContext,
        import_module("unittest._log")._AssertLogsContext,
    )
    functions: list[Any] = [pytest.WarningsRecorder.pop, doctest.DocTestRunner.report_success]
    functions += (context_class.__exit__ for context_class in context_classes)
    for owner in (unittest.TestCase, unittest.mock.NonCallableMock, unittest.mock.AsyncMockMixin):
        names = (name for name in vars(owner) if name.startswith("assert"))
        functions += (getattr(owner, name) for name in names if not name.startswith(_CONTEXT_METHOD_PREFIXES))
    _monitored_code.update(function.__code__ for function in functions)
    monitoring = vars(sys)["monitoring"]
    monitoring.use_tool_id(_MONITORING_TOOL_ID, "tapgate")
    monitoring.register_callback(_MONITORING_TOOL_ID, monitoring.events.PY_RETURN, _count_method_return)
    for code in _monitored_code:
        monitoring.set_local_events(_MONITORING_TOOL_ID, code, monitoring.events.PY_RETURN)


def reset_count() -> None:
    global _pending_count
    _pending_count = 0


def flush_count() -> None:
    if _pending_count:
        _tests.count_assertions(min(_pending_count, 2**32 - 1))
        reset_count()


def _count_assertion() -> None:
    global _pending_count
    _pending_count += 1


def _count_method_return(*_: object) -> None:
    # `assertEqual`, for example, delegates to `assertListEqual`.
    if sys._getframe(2).f_code not in _monitored_code:
        _count_assertion()


def _count_library_call(function: Any) -> Any:
    """Counts a call such as Hamcrest's `assert_that`. A first-party function counts its own assertions."""
    unbound_function = getattr(function, "__func__", function)
    if isinstance(unbound_function, FunctionType):
        is_counted = unbound_function.__globals__.get("__name__", "").startswith(("unittest.", "tapgate"))
        if not is_counted and unbound_function.__code__.co_filename not in _host.own_sources:
            _count_assertion()
    return function


def insert_count_calls(node: ast.AST) -> None:
    """Instruments the statements under `node`."""
    for field in _BLOCK_FIELDS:
        block = getattr(node, field, None)
        if not block:
            continue
        statements = []
        for statement in block:
            if _is_manual_assertion(statement):
                statements.append(_create_count_statement(statement))
            statements.append(statement)
            if isinstance(statement, ast.Assert):
                statements.append(_create_count_statement(statement))
            elif isinstance(statement, ast.Expr):
                _instrument_call_chain(statement.value)
            else:
                insert_count_calls(statement)
        block[:] = statements


def _create_call(name: str, arguments: list[ast.expr], origin: ast.AST) -> ast.Call:
    function = ast.copy_location(ast.Name(name, ast.Load()), origin)
    return ast.copy_location(ast.Call(function, arguments, []), origin)


def _create_count_statement(origin: ast.AST) -> ast.stmt:
    return ast.copy_location(ast.Expr(_create_call(_COUNT_ASSERTION, [], origin)), origin)


def _instrument_call_chain(node: ast.expr) -> None:
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if _is_assertion_call(node, name):
            node.func = _create_call(_COUNT_LIBRARY_CALL, [node.func], node.func)
        case ast.Call(func=inner) | ast.Attribute(value=inner) | ast.Await(value=inner):
            _instrument_call_chain(inner)


def _is_assertion_call(call: ast.Call, name: str) -> bool:
    """Recognizes Hamcrest, assertpy, pytest-assume and pytest-check, among others."""
    match call.func:
        case ast.Attribute(value=ast.Name(id="check")):
            return True
    return name.startswith("assert") or name == "assume"


def _is_manual_assertion(statement: ast.AST) -> bool:
    """Whether it is an `if` or a `try` with a branch that fails the test."""
    if isinstance(statement, ast.If):
        branches = [statement.body, statement.orelse]
    elif isinstance(statement, ast.Try):
        branches = [statement.body, statement.orelse, *(handler.body for handler in statement.handlers)]
    else:
        return False
    return any(_is_failure_statement(branch[-1]) for branch in branches if branch)


def _is_failure_statement(statement: ast.stmt) -> bool:
    match statement:
        case (
            ast.Expr(value=ast.Call(func=ast.Name(id="fail") | ast.Attribute(attr="fail")))
            | ast.Raise(exc=ast.Name(id="AssertionError") | ast.Call(func=ast.Name(id="AssertionError")))
            | ast.Assert(test=ast.Constant(value=False | 0))
        ):
            return True
    return False
