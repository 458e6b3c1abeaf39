"""Finds code that looks like a check but can never fail, so that the scenario is rejected before it runs."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from tapgate import _host

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Finding(NamedTuple):
    node: ast.stmt | ast.expr
    message: str
    help: str


def check_module(tree: ast.Module, source: bytes) -> None:
    """Raises SyntaxError at the first finding."""
    if finding := find_in_module(tree):
        column = _host.get_column(source, finding.node.lineno, finding.node.col_offset)
        raise SyntaxError(f"{finding.message}\n{finding.help}", (None, finding.node.lineno, column, None))


def find_in_module(tree: ast.Module) -> Finding | None:
    """The first finding in a scenario or a helper."""
    return min(_list_findings(tree), key=lambda finding: (finding.node.lineno, finding.node.col_offset), default=None)


def find_in_entry_module(tree: ast.Module) -> Finding | None:
    """The first definition that would never run if this module were a scenario's entry."""
    entry_points = [node for node in tree.body if isinstance(node, _FUNCTIONS) and node.name == "run"]
    if len(entry_points) > 1:
        message = f"this `def run` replaces the one on line {entry_points[0].lineno}, which would never run"
        return Finding(entry_points[1], message, "merge the two, or move one to a scenario of its own")
    tests = [node for node in tree.body if isinstance(node, (*_FUNCTIONS, ast.ClassDef)) and _is_test(node)]
    if not tests or not entry_points:
        return None
    used_names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    for test in tests:
        if test.name not in used_names:
            return Finding(test, f"`{test.name}` would never run, since only `run` is called", "call it from `run`")
    return None


def _is_test(node: ast.stmt) -> bool:
    if isinstance(node, ast.ClassDef):
        return any(map(_is_test, node.body))
    return isinstance(node, _FUNCTIONS) and node.name.startswith("test_")


def _list_findings(tree: ast.Module) -> Iterator[Finding]:
    nodes = list(ast.walk(tree))
    step_names = _find_step_names(nodes)
    for node in nodes:
        match node:
            case ast.Assert(test=ast.Tuple(elts=[_, *_])):
                yield Finding(node, "a tuple is always true", "write `assert condition, message` without parentheses")
            case ast.Call(args=[ast.Tuple() | ast.List(), *_]):
                # `ok` inspects the items of a collection when it runs.
                pass
            case (
                ast.Assert(test=condition)
                | ast.Call(func=ast.Attribute(value=ast.Name(id="check" | "must"), attr="ok"), args=[condition, *_])
            ):
                if description := _describe_constant_condition(condition):
                    yield Finding(node, *description)
            case ast.Expr(value=value) if _is_comparison(value):
                yield Finding(node, "the result of this comparison is discarded", "add `assert`, or assign it to `_`")
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                for decorator in node.decorator_list:
                    if ast.unparse(decorator.func if isinstance(decorator, ast.Call) else decorator) in step_names:
                        yield Finding(decorator, "`step` is not a decorator", "write `with step(name):` inside `run`")


def _find_step_names(nodes: list[ast.AST]) -> set[str]:
    """The spellings under which the module imports `tapgate.step`."""
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module == "tapgate":
            names.update(alias.asname or "step" for alias in node.names if alias.name in ("step", "*"))
        elif isinstance(node, ast.Import):
            names.update(f"{alias.asname or alias.name}.step" for alias in node.names if alias.name == "tapgate")
    return names


def _is_comparison(node: ast.expr) -> bool:
    """`a == b or fail()` is control flow, so only the last operand counts."""
    match node:
        case ast.BoolOp(values=[*_, inner]) | ast.UnaryOp(op=ast.Not(), operand=inner) | ast.Tuple(elts=[inner, *_]):
            return _is_comparison(inner)
    return isinstance(node, ast.Compare)


def _describe_constant_condition(condition: ast.expr) -> tuple[str, str] | None:
    """Returns a message and a help text if a part of `condition` is always true. A plain `True` is deliberate."""
    match condition:
        case ast.Constant(value=True):
            return None
        case ast.BoolOp(op=operator, values=operands):
            # In `ready and "text"`, the constant does not change the outcome.
            deciding_operands = operands if isinstance(operator, ast.Or) else operands[:-1]
            if constant := next(filter(_is_always_true, deciding_operands), None):
                return _describe_constant_operand(constant)
            nested = (operand for operand in operands if not _is_always_true(operand))
            return next(filter(None, map(_describe_constant_condition, nested)), None)
        case ast.IfExp(body=first, orelse=second):
            return _describe_constant_condition(first) or _describe_constant_condition(second)
        case ast.Compare(left=left, comparators=comparators):
            for operand in (left, *comparators):
                if isinstance(operand, ast.BoolOp) and _is_always_true(operand.values[0]):
                    return _describe_constant_operand(operand.values[0])
    if _is_always_true(condition):
        return f"`{ast.unparse(condition)}` is always true", "write the condition first, and then its message"
    return None


def _describe_constant_operand(operand: ast.expr) -> tuple[str, str]:
    return (
        f"the operand `{ast.unparse(operand)}` is always true",
        "compare on both sides of `or` and `and`, or write `value in (first, second)`",
    )


def _is_always_true(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value=value) | ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=value)):
            return bool(value)
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            return any(not isinstance(item, ast.Starred) for item in items)
        case ast.Dict(keys=keys):
            return any(keys)
        case ast.Attribute(value=ast.Name(id="HTTPStatus")):
            return True
        case (
            ast.BinOp(left=ast.Constant(value=str() as template), op=ast.Mod() | ast.Add())
            | ast.Call(func=ast.Attribute(value=ast.Constant(value=str() as template), attr="format"))
        ):
            return bool(template)
    # The name of the node of a t-string, which Python 3.14 added.
    return isinstance(node, ast.JoinedStr | ast.Lambda) or type(node).__name__ == "TemplateStr"
