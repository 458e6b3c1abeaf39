"""Rewrites each first-party `assert` statement to a check that keeps Python's semantics and acts like `must`."""

import ast
import operator
from collections.abc import Callable
from types import BuiltinFunctionType, CoroutineType, MethodType
from typing import Any, NoReturn

from tapgate import _host, _json, _outcome, _source

# The name of this module among the built-ins. It is not a valid identifier, so no source can refer to it.
BUILTIN_NAME = "@assertion"

_SYMBOLS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Is: "is",
    ast.IsNot: "is not",
}
_OPERATORS: dict[str, Callable[[Any, Any], object]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda item, container: item in container,
    "not in": lambda item, container: item not in container,
    "is": operator.is_,
    "is not": operator.is_not,
}
_UNEVALUATED_TYPES = (MethodType, BuiltinFunctionType, CoroutineType)
_BLOCK_FIELDS = ("body", "orelse", "finalbody", "handlers", "cases")

# The comparison that `report_failure` is about to report.
_failed_comparisons: list[tuple[object, str, object]] = []


def rewrite_assertions(node: ast.AST, lines: list[str]) -> None:
    for field in _BLOCK_FIELDS:
        block = getattr(node, field, ())
        for index, statement in enumerate(block):
            if isinstance(statement, ast.Assert):
                block[index] = _convert_to_check(statement, lines)  # type: ignore[index]
            else:
                rewrite_assertions(statement, lines)


def _convert_to_check(statement: ast.Assert, lines: list[str]) -> ast.stmt:
    """Returns `if not check_condition(test, name): report_failure(name, message)`, at the statement's position."""
    test = statement.test
    message = statement.msg
    if isinstance(message, ast.Constant) and isinstance(message.value, str):
        name = ast.Constant(_host.to_printable_text(message.value))
        message = None
    elif test.lineno == test.end_lineno:
        test_source = lines[test.lineno - 1].encode()[test.col_offset : test.end_col_offset].decode()
        name = ast.Constant(f"assert {test_source}")
    else:
        name = ast.Constant(f"assert {ast.unparse(test)}")

    def create_call(function: str, *arguments: ast.expr) -> ast.Call:
        return ast.Call(ast.Attribute(ast.Name(BUILTIN_NAME, ast.Load()), function, ast.Load()), list(arguments), [])

    if isinstance(test, ast.Compare) and len(test.ops) == 1:
        condition = create_call(
            "check_comparison", test.left, ast.Constant(_SYMBOLS[type(test.ops[0])]), test.comparators[0], name
        )
    else:
        condition = create_call("check_condition", test, name)
    report = ast.Expr(create_call("report_failure", name, message or ast.Constant(None)))
    check = ast.If(ast.UnaryOp(ast.Not(), condition), [report], [])
    return ast.fix_missing_locations(ast.copy_location(check, statement))


def check_condition(condition: object, name: str) -> bool:
    _failed_comparisons.clear()
    return _outcome.evaluate_condition(condition) and _host.handle_check_result(_host.asserts.ok(True, name))


def check_comparison(left: object, symbol: str, right: object, name: str) -> bool:
    if symbol in ("!=", "not in") and isinstance(left, _UNEVALUATED_TYPES) and not callable(right):
        raise TypeError(f"`{left.__name__}` is compared before it is called or awaited, so this is always true")
    if left is None and right is None and symbol in ("==", "is") and _source.is_comparing_two_lookups():
        _outcome.record_failure(_source.MISSING_KEYS_MESSAGE, _host.find_caller_position())
        raise _outcome.FailedAssert(name)
    if check_condition(_OPERATORS[symbol](left, right), name):
        return True
    _failed_comparisons.append((left, symbol, right))
    return False


def report_failure(name: str, message: object) -> NoReturn:
    if message is not None:
        name = _host.to_printable_text(message)
    comparison = _failed_comparisons.pop() if _failed_comparisons else None
    if not (comparison and _report_with_diff(*comparison, name)):
        detail = ": {!r} {} {!r} is false".format(*comparison) if comparison else ""
        _host.asserts.ok(False, _host.to_printable_text(name + detail))
    _host.report_position()
    raise _outcome.FailedAssert(name)


def _report_with_diff(left: object, symbol: str, right: object, name: str) -> bool:
    """Records the failure with a diff and returns True, if the values also differ as JSON."""
    if symbol != "==":
        return False
    try:
        actual = _json.encode_json(left)
        expected = _json.encode_json(right)
    except (TypeError, ValueError, RecursionError):
        return False
    return _json.decode_json(actual) != _json.decode_json(expected) and not _host.asserts.equal(actual, expected, name)
