"""Compiles a module and describes it, so that the host can reject a scenario before any code runs."""

import ast
import json
import marshal
import symtable
import sys
from collections.abc import Iterator
from difflib import get_close_matches
from importlib import import_module
from importlib.util import decode_source
from types import CodeType, ModuleType
from typing import NamedTuple

from tapgate import _host, _remedies

from . import assertion, lint
from .importer import is_built_in

# A module that uses one of these can define names that its source does not show.
_DYNAMIC_NAMES = {"__getattr__", "globals", "locals", "vars", "exec", "setattr", "modules"}

_JsonObject = dict[str, object]


class _ImportFailure(NamedTuple):
    message: str
    help: str | None


def translate_module(path: str, source: bytes, is_first_party: bool) -> bytes:
    """The JSON line of the result is the `Translation` of src/translation.rs."""
    try:
        tree = ast.parse(source, path)
        imports = [_describe_import(*item, source) for item in _find_unconditional_imports(tree.body, False)]
        entry_finding = lint.find_in_entry_module(tree) if is_first_party else None
        if is_first_party and (finding := lint.find_in_module(tree)):
            return _encode_summary({"lint_error": _describe_finding(finding, source)})
        if is_first_party and b"assert" in source:
            assertion.rewrite_assertions(tree, decode_source(source).split("\n"))
        code = compile(tree, path, "exec", dont_inherit=True, optimize=0)
    except SyntaxError as error:
        # A null byte is the only error without a position.
        line = error.lineno or source.partition(b"\0")[0].count(b"\n") + 1
        end_column = max(error.end_offset or 1, 1) if error.end_lineno == error.lineno else None
        span = _create_span(line, error.offset or 1, end_column)
        return _encode_syntax_error(span, f"{type(error).__name__}: {error.msg}")
    except (ValueError, RecursionError, MemoryError) as error:
        return _encode_syntax_error(_create_span(1, 1, 1), f"{type(error).__name__}: {error}")
    summary: _JsonObject = {
        "imports": [description for description in imports if description],
        "names": _list_defined_names(tree, code, source) if is_first_party else None,
        "entry_lint_error": _describe_finding(entry_finding, source) if entry_finding else None,
    }
    return _encode_summary(summary) + marshal.dumps(code)


def _encode_summary(summary: _JsonObject) -> bytes:
    return json.dumps(summary).encode() + b"\n"


def _encode_syntax_error(span: _JsonObject, message: str) -> bytes:
    return _encode_summary({"syntax_error": {"span": span, "message": _host.to_printable_text(message)}})


def _create_span(line: int, column: int, end_column: int | None) -> _JsonObject:
    return {"line": max(line, 1), "column": max(column, 1), "end_column": end_column}


def _get_node_span(node: ast.stmt | ast.expr | ast.alias, source: bytes) -> _JsonObject:
    end_column = (
        _host.get_column(source, node.lineno, node.end_col_offset or 0) if node.end_lineno == node.lineno else None
    )
    return _create_span(node.lineno, _host.get_column(source, node.lineno, node.col_offset), end_column)


def _describe_finding(finding: lint.Finding, source: bytes) -> _JsonObject:
    span = _get_node_span(finding.node, source)
    return {"span": span, "message": _host.to_printable_text(finding.message), "help": finding.help}


def _find_unconditional_imports(
    block: list[ast.stmt], is_in_function: bool
) -> Iterator[tuple[ast.alias, ast.stmt, bool]]:
    """An import under `if`, `try` or `with` can be optional, so it fails only at run time."""
    for statement in block:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            yield from ((alias, statement, is_in_function) for alias in statement.names)
        elif isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _find_unconditional_imports(statement.body, True)
        elif isinstance(statement, ast.ClassDef):
            yield from _find_unconditional_imports(statement.body, is_in_function)


def _describe_import(alias: ast.alias, statement: ast.stmt, is_in_function: bool, source: bytes) -> _JsonObject | None:
    """Returns None if the engine itself satisfies the import."""
    level = 0
    module = alias.name
    name = None
    if isinstance(statement, ast.ImportFrom):
        level = statement.level
        module = statement.module or ""
        name = None if alias.name == "*" else alias.name
    failure = None
    if level == 0 and is_built_in(module):
        failure = _try_import(module, name)
        if failure is None:
            return None
    return {
        "level": level,
        "module": module,
        "name": name,
        "is_in_function": is_in_function,
        "span": _get_node_span(alias, source),
        "built_in_error": failure.message if failure else None,
        "help": failure.help if failure else _remedies.get_missing_module_remedy(module),
    }


def _try_import(module: str, name: str | None) -> _ImportFailure | None:
    try:
        imported = import_module(module)
    except Exception:
        parent, _, child = module.rpartition(".")
        if parent == "tapgate":
            return _describe_missing_name(sys.modules[parent], child)
        return _ImportFailure(f"cannot import `{module}`", _remedies.get_missing_module_remedy(module))
    # Reading an attribute of `context` would call the host, which has no case yet.
    if name is None or name in getattr(imported, "__annotations__", ()) or hasattr(imported, name):
        return None
    return _describe_missing_name(imported, name) if _try_import(f"{module}.{name}", None) else None


def _describe_missing_name(module: ModuleType, name: str) -> _ImportFailure:
    matches = get_close_matches(name, dir(module), 1)
    return _ImportFailure(f"`{module.__name__}` has no `{name}`", f"did you mean `{matches[0]}`?" if matches else None)


def _list_defined_names(tree: ast.Module, code: CodeType, source: bytes) -> list[str] | None:
    """Returns None if the names are known only at run time."""
    wildcards = (node for node in ast.walk(tree) if isinstance(node, ast.alias) and node.name == "*")
    has_wildcard_import = (b"import *" in source or b"import*" in source) and any(wildcards)
    if has_wildcard_import or _DYNAMIC_NAMES.intersection(code.co_names):
        return None
    symbols = symtable.symtable(decode_source(source), code.co_filename, "exec").get_symbols()
    return [
        symbol.get_name()
        for symbol in symbols
        if symbol.is_assigned() or symbol.is_imported() or symbol.is_declared_global()
    ]
