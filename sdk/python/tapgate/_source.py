"""Inspects the scenario's source to determine where a None came from."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from types import CodeType, FrameType, FunctionType, MethodType
from typing import cast

from . import _host

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_MAX_CALL_DEPTH = 16

MISSING_KEYS_MESSAGE = (
    "both lookups returned None; is a key misspelt, or a header absent?\n"
    "index with `[key]` so that a missing key raises, or compare each side with None"
)


def is_procedure(function: object, depth: int = 0) -> bool:
    """Whether `function` has no result: it returns only nothing, a literal False, or calls of other procedures."""
    if depth > _MAX_CALL_DEPTH:
        return False
    if isinstance(function, partial):
        return is_procedure(function.func, depth + 1)
    receiver = None
    if isinstance(function, MethodType):
        receiver = function.__self__
        function = function.__func__
    if not isinstance(function, FunctionType) or not (node := _find_function_node(function.__code__)):
        return False
    namespace = _get_namespace(function, receiver)
    return all(_is_void(result, namespace, depth) for result in _find_results(node))


def is_comparing_two_lookups() -> bool:
    """Whether the scenario's current check or `assert` compares the results of two `.get` or `.header` calls."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename not in _host.own_sources:
        frame = frame.f_back
    if not frame:
        return False
    _, end_line, _, end_column = list(frame.f_code.co_positions())[frame.f_lasti // 2]
    # Breadth first, so an `assert` precedes the call at its end.
    for node in _get_nodes(frame.f_code.co_filename):
        if isinstance(node, ast.Assert | ast.Call) and (node.end_lineno, node.end_col_offset) == (end_line, end_column):
            match node:
                case ast.Assert(test=ast.Compare(left=left, comparators=[right])) | ast.Call(args=[left, right, *_]):
                    return _is_lookup(left) and _is_lookup(right)
    return False


def _is_lookup(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in ("get", "header")


@cache
def _get_nodes(path: str) -> list[ast.AST]:
    return list(ast.walk(ast.parse(_host.own_sources[path]))) if path in _host.own_sources else []


def _find_function_node(code: CodeType) -> FunctionNode | None:
    spans = [
        ((line, column), (end_line, end_column))
        for line, end_line, column, end_column in code.co_positions()
        if line and end_line and column is not None and end_column
    ]
    # Several lambdas can share a line. In reverse, the innermost one that contains every instruction comes first.
    for node in reversed(_get_nodes(code.co_filename)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            if (node.name, first_line) == (code.co_name, code.co_firstlineno):
                return node
        elif isinstance(node, ast.Lambda) and (code.co_name, code.co_firstlineno) == ("<lambda>", node.lineno):
            start = (node.lineno, node.col_offset)
            end = (node.end_lineno or 0, node.end_col_offset or 0)
            body_start = (node.body.lineno, node.body.col_offset)
            is_inside = all(start <= span_start and span_end <= end for span_start, span_end in spans)
            if is_inside and any(body_start <= span_start for span_start, _ in spans):
                return node
    return None


def _find_results(node: ast.AST) -> Iterator[ast.expr]:
    """The expressions that a function returns, without those of the functions nested in it."""
    if isinstance(node, ast.Lambda):
        yield node.body
        return
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return) and child.value:
            yield child.value
        elif not isinstance(child, FunctionNode | ast.expr):
            yield from _find_results(child)


def _get_namespace(function: FunctionType, receiver: object) -> dict[str, object]:
    """The values of the names that `function` sees. Its local variables are unknown, and so None."""
    code = function.__code__
    namespace = function.__globals__ | dict.fromkeys(code.co_varnames + code.co_cellvars + code.co_freevars)
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            namespace[name] = cell.cell_contents
    if code.co_argcount:
        namespace[code.co_varnames[0]] = receiver
    return namespace


def _is_void(result: ast.expr, namespace: dict[str, object], depth: int) -> bool:
    match result:
        case ast.Constant(value=False):
            return True
        case ast.Await(value=inner) | ast.ListComp(elt=inner) if not isinstance(inner, ast.Constant):
            return _is_void(inner, namespace, depth)
        case ast.Tuple(elts=items) | ast.List(elts=items) if items:
            return all(isinstance(item, ast.Call) and _is_void(item, namespace, depth) for item in items)
        case ast.Call(func=callee):
            return is_procedure(_resolve_name(callee, namespace), depth + 1)
    return False


def _resolve_name(node: ast.expr, namespace: dict[str, object]) -> object:
    """The value of `a.b.c`, or None. A call of a class stands for the class, which has the instance's methods."""
    match node:
        case ast.Name(id=name):
            return namespace.get(name)
        case ast.Attribute(value=owner, attr=name):
            receiver = _resolve_name(owner, namespace)
            member = getattr(receiver, name, None)
            is_unbound_method = isinstance(receiver, type) and isinstance(member, FunctionType)
            return MethodType(cast(FunctionType, member), receiver) if is_unbound_method else member
        case ast.Call(func=callee) if isinstance(constructor := _resolve_name(callee, namespace), type):
            return constructor
    return None
