"""Compiles the modules that test files import. The translator and a test's instance run the same code."""

import ast
import marshal
import warnings
from types import CodeType

import pytest
from _pytest.assertion.rewrite import rewrite_asserts

from .assertion_counter import ASSERTION_WORDS, insert_count_calls


def compile_source(
    source: bytes, path: str, is_rewritten: bool, is_first_party: bool, config: pytest.Config | None = None
) -> CodeType:
    """`is_rewritten` selects pytest's assertion rewriting."""
    is_instrumented = is_first_party and any(word in source for word in ASSERTION_WORDS)
    if not is_instrumented and not (is_rewritten and b"assert" in source):
        return compile(source, path, "exec", dont_inherit=True)
    tree = ast.parse(source, path)
    if is_instrumented:
        insert_count_calls(tree)
    if is_rewritten:
        rewrite_asserts(tree, source, path, config)
    return compile(tree, path, "exec", dont_inherit=True)


def compile_for_cache(source: bytes, is_rewritten: bool, is_first_party: bool) -> bytes:
    """Returns no bytes if the importer must compile `source` itself, to raise its error or its warnings."""
    with warnings.catch_warnings(action="error" if is_first_party else "ignore"):
        try:
            return marshal.dumps(compile_source(source, "", is_rewritten, is_first_party))
        except Exception:
            return b""
