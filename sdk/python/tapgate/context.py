"""The case's settings from the registry, and its `fixtures` and `out/` directories."""

from typing import TYPE_CHECKING, Any, NoReturn, cast

from . import _host, _json
from ._host import call_host, require_text

_context = _host.import_interface("context")

variant: str | None
"""The name of the case's variant."""
reference: str
"""A name for what this case creates. It is the same on every run, and no two running cases share one."""
run_id: str
"""The id of this run."""

# Hidden from type checkers, which would otherwise accept any misspelt attribute.
if not TYPE_CHECKING:
    _ATTRIBUTES = {"variant": _context.variant_name, "reference": _context.reference, "run_id": _context.run_id}

    def __getattr__(name: str) -> str | None:
        if name not in _ATTRIBUTES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return _ATTRIBUTES[name]()


def param(name: str, default: object = None) -> Any:
    """A value from the `params` of the row, or else of the variant."""
    encoded = _context.param(require_text(name))
    return default if encoded is None else _json.decode_json(encoded)


def secret(name: str) -> str:
    """A placeholder for a secret that the lane lists. The host substitutes the value where the registry allows it."""
    return cast(str, call_host(_context.secret, require_text(name)))


def fixture(path: str) -> str:
    """A file under the row's `fixtures`, as UTF-8 text."""
    return cast(str, call_host(_context.fixture_text, require_text(path)))


def fixture_bytes(path: str) -> bytes:
    """A file under the row's `fixtures`."""
    return cast(bytes, call_host(_context.fixture, require_text(path)))


def read_out(path: str) -> bytes:
    """A file under the case's `out/`."""
    return cast(bytes, call_host(_context.read_out, require_text(path)))


def write_out(path: str, contents: str | bytes) -> None:
    """Writes a file under the case's `out/`, which is kept with the reports."""
    call_host(_context.write_out, require_text(path), _host.to_bytes(contents))


def skip(reason: str) -> NoReturn:
    """Ends the case as skipped, unless it has already failed."""
    _context.skip(require_text(reason))
    raise _host.ScenarioStopped


def unique(prefix: str) -> str:
    """`prefix`, a hyphen and 10 random hexadecimal digits."""
    return cast(str, _context.unique(require_text(prefix)))
