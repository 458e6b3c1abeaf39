"""Imports from memory, since a case has no file system: the standard library first, then the scenario's modules."""

import ast
import marshal
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

import tapgate

from . import lint

# Where componentize-py mounts the standard library while it builds.
_STDLIB_DIRECTORY = Path("/python")
_EXCLUDED = {"test", "idlelib", "tkinter", "turtle", "turtledemo", "ensurepip", "venv", "pydoc_data"}
# These are imported before the snapshot, which saves a case several milliseconds for each.
_PRELOADED = """
    __future__ _strptime base64 binascii bisect calendar collections contextlib copy csv dataclasses datetime decimal
    difflib encodings.ascii encodings.latin_1 encodings.utf_8_sig enum fnmatch fractions functools gzip hashlib heapq
    hmac html html.parser http http.cookies io ipaddress itertools json logging math operator pathlib pprint random re
    secrets statistics string struct textwrap time tomllib typing unicodedata urllib.parse uuid xml.etree.ElementTree
"""

# By name: whether the module is a package, and its bytecode.
_stdlib_modules: dict[str, tuple[bool, bytes]] = {}
scenario_modules: dict[str, Any] = {}


class _Importer(Loader):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in _stdlib_modules:
            return ModuleSpec(name, self, is_package=_stdlib_modules[name][0])
        if name not in scenario_modules or is_built_in(name):
            return None
        record = scenario_modules[name]
        spec = ModuleSpec(name, self, origin=record.path, is_package=record.is_package)
        spec.has_location = True
        return spec

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        if name in _stdlib_modules:
            code = marshal.loads(_stdlib_modules[name][1])
        elif bytecode := scenario_modules[name].bytecode:
            code = marshal.loads(bytecode)
        else:
            # The module is empty, or it has an error that is raised only when an optional import reaches it.
            record = scenario_modules[name]
            if record.is_first_party:
                lint.check_module(ast.parse(record.source, record.path), record.source)
            code = compile(record.source, record.path, "exec", dont_inherit=True)
        exec(code, module.__dict__)

    def get_source(self, name: str) -> str | None:
        return decode_source(scenario_modules[name].source) if name in scenario_modules else None


def is_built_in(name: str) -> bool:
    """These names take precedence, so that a scenario named `email.py` does not break the others in its directory."""
    package = name.partition(".")[0]
    return package == "tapgate" or package in sys.stdlib_module_names


def install_importer() -> None:
    for name in _PRELOADED.split():
        import_module(name)
    # The others look for a network interface. Without them, `uuid1` uses a random node.
    vars(sys.modules["uuid"])["_GETTERS"] = []
    for module in pkgutil.iter_modules(tapgate.__path__, "tapgate."):
        import_module(module.name)
    for file in _STDLIB_DIRECTORY.rglob("*.py"):
        parts = file.relative_to(_STDLIB_DIRECTORY).with_suffix("").parts
        if parts[0] in _EXCLUDED or "-" in parts[0] and len(parts) > 1:
            continue
        is_package = parts[-1] == "__init__"
        code = compile(file.read_bytes(), str(file), "exec", dont_inherit=True)
        _stdlib_modules[".".join(parts[:-1] if is_package else parts)] = (is_package, marshal.dumps(code))
    # componentize-py still needs the path finder for its bindings.
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Importer())
