"""Finds the imports and calls of test code that cannot work in the sandbox, for `tapgate check`.

Only an import shows whether a package needs its compiled extension, so this runs in the instance that collects.
Code that is conditional, skipped or mocked might work, so it is not reported.
"""

import ast
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pytest
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks
from tapgate import _host, _remedies

from .collection import CollectionPlugin
from .failures import Failure, describe_error, list_remedies

_PROCESS_CALLS = re.compile(
    r"subprocess\.(run|call|check_call|check_output|Popen|getoutput|getstatusoutput)"
    r"|os\.(system|popen|fork|forkpty|kill|killpg|exec[lv]\w*|spawn\w+|posix_spawnp?)"
    r"|multiprocessing\.(pool\.)?(Process|Pool|Manager|Queue|Pipe)"
    r"|concurrent\.futures\.ProcessPoolExecutor|asyncio\.create_subprocess_(exec|shell)"
)
_SOCKET_CALLS = re.compile(
    r"socket\.(socket|create_connection|create_server)|asyncio\.(open_connection|start_server)"
    r"|(http\.server|socketserver)\.\w+Server|wsgiref\.simple_server\.make_server|smtplib\.SMTP\w*|ftplib\.FTP\w*"
)
_SOCKET_REMEDY = "the sandbox does not offer sockets; use an HTTP client, `tapgate.inbox` or `tapgate.docker`"
_SKIP_CALLS = re.compile(r"\b(importorskip|skip|skipTest|xfail)\(")
_MOCK_CALLS = re.compile(r"patch|setattr")


def add_findings(collection: CollectionPlugin, items: list[pytest.Item]) -> list[Failure]:
    """Returns the collection errors and the findings, with one failure for each line."""
    skipped_files = {str(placeholder.file) for placeholder in collection.placeholders if placeholder.skip_reason}
    active_names = {getattr(item, "originalname", item.name) for item in items if _is_expected_to_pass(item)}
    collected_files = {str(item.path) for item in items}
    findings: list[Failure] = []
    visited_paths = set(skipped_files)
    # Trying an import can load further first-party modules.
    while paths := [path for path in _host.own_sources if path not in visited_paths]:
        visited_paths.update(paths)
        for path in paths:
            if _is_test_code(Path(path), collection.files):
                with suppress(SyntaxError, ValueError):
                    findings += _ModuleScanner(path, active_names if path in collected_files else None).scan_module()
    errors = collection.errors + [entry.failure for entry in collection.placeholders if entry.failure]
    failures: dict[object, Failure] = {}
    for failure in findings + errors:
        failures.setdefault(
            (failure.position.file, failure.position.line) if failure.position else id(failure), failure
        )
    return list(failures.values())


def _is_expected_to_pass(item: pytest.Item) -> bool:
    try:
        is_skipped = getattr(getattr(item, "obj", None), "__unittest_skip__", False)
        is_skipped = is_skipped or getattr(getattr(item, "cls", None), "__unittest_skip__", False)
        return not (is_skipped or evaluate_skip_marks(item) or evaluate_xfail_marks(item))
    except pytest.fail.Exception:
        return True


def _is_test_code(path: Path, test_files: list[Path]) -> bool:
    """The code under test is left out, since the tests might never reach its unsupported parts."""
    return path in test_files or any(part.startswith(("test", "conftest", "e2e")) for part in path.parts)


class _ModuleScanner:
    def __init__(self, path: str, active_test_names: set[str] | None) -> None:
        self._path = path
        self._source = _host.own_sources[path]
        self._tree = ast.parse(self._source, path)
        self._active_test_names = active_test_names
        # The qualified name that each imported name stands for.
        self._aliases: dict[str, str] = {}
        self._mock_calls: list[str] = []
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Import):
                roots = (alias.name.partition(".")[0] for alias in node.names if not alias.asname)
                self._aliases.update((root, root) for root in roots)
                self._aliases.update((alias.asname, alias.name) for alias in node.names if alias.asname)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                self._aliases.update(
                    (alias.asname or alias.name, f"{node.module}.{alias.name}") for alias in node.names
                )
            elif isinstance(node, ast.Call) and _MOCK_CALLS.search(ast.unparse(node.func)):
                self._mock_calls.append(ast.unparse(node))

    def scan_module(self) -> Iterator[Failure]:
        return self._scan_block(self._tree.body, is_in_function=False)

    def _scan_block(self, block: list[ast.stmt], is_in_function: bool) -> Iterator[Failure]:
        for statement in block:
            match statement:
                case ast.Import() | ast.ImportFrom():
                    yield from self._try_import(statement, is_in_function)
                case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                    names = self._active_test_names
                    if names is None or name in names or not name.startswith("test"):
                        yield from self._scan_block(statement.body, is_in_function=True)
                case ast.ClassDef() | ast.For() | ast.AsyncFor() | ast.While() | ast.Try(handlers=[]):
                    yield from self._scan_block(statement.body, is_in_function)
                case ast.With(items=items) | ast.AsyncWith(items=items):
                    if not re.search(r"[rR]aises|suppress", "".join(map(ast.unparse, items))):
                        yield from (failure for item in items for failure in self._scan_calls(item))
                        yield from self._scan_block(statement.body, is_in_function)
                case _ if _SKIP_CALLS.search(ast.unparse(statement)):
                    return
                case ast.Expr() | ast.Assign() | ast.AnnAssign() | ast.Return() | ast.Assert():
                    yield from self._scan_calls(statement)

    def _scan_calls(self, root: ast.AST) -> Iterator[Failure]:
        for call in (node for node in ast.walk(root) if isinstance(node, ast.Call)):
            head, dot, attributes = ast.unparse(call.func).partition(".")
            name = self._aliases.get(head, "") + dot + attributes
            remedy = _remedies.PROCESS_REMEDY if _PROCESS_CALLS.fullmatch(name) else None
            remedy = _SOCKET_REMEDY if _SOCKET_CALLS.fullmatch(name) else remedy
            mocked_name = re.compile(rf"""['".]({re.escape(head)}|{re.escape(name.rpartition(".")[2])})['"]""")
            if remedy and not any(map(mocked_name.search, self._mock_calls)):
                yield Failure(f"`{name}` is not supported", remedy, position=self._get_position(call))

    def _try_import(self, statement: ast.Import | ast.ImportFrom, is_in_function: bool) -> Iterator[Failure]:
        # A function can create or mock the module that it imports.
        can_be_provided = is_in_function and re.search(rb"sys\.modules|sys\.path|syspath_prepend", self._source)
        imports: list[tuple[ast.alias, str, list[str], int]]
        if isinstance(statement, ast.Import):
            imports = [(alias, alias.name, [], 0) for alias in statement.names]
        else:
            names = [alias.name for alias in statement.names]
            imports = [(statement.names[0], statement.module or "", names, statement.level)]
        for alias, module, names, level in imports:
            package = self._find_package_name() if level else ""
            if level and not package:
                continue
            try:
                __import__(module, {"__package__": package}, None, names, level)
            except ImportError as error:
                origin = describe_error(error).position
                is_in_test_code = origin and _is_test_code(Path(origin.file), [])
                if not can_be_provided and not is_in_test_code:
                    node = statement if isinstance(statement, ast.ImportFrom) else alias
                    name = f"cannot import `{'.' * level}{module}`: {error}"
                    yield Failure(name, "\n".join(list_remedies(error)) or None, position=self._get_position(node))
            except (Exception, pytest.skip.Exception):
                # It is not caused by the sandbox, and the run reports it.
                return

    def _find_package_name(self) -> str:
        directory = str(Path(self._path).parent)
        packages = (name for name, module in list(sys.modules.items()) if directory in _list_package_paths(module))
        return next(packages, "")

    def _get_position(self, node: ast.stmt | ast.expr | ast.alias) -> object:
        column = _host.get_column(self._source, node.lineno, node.col_offset)
        return _host.create_position(self._path, node.lineno, column)


def _list_package_paths(module: object) -> list[str]:
    return list(getattr(module, "__dict__", {}).get("__path__") or ())
