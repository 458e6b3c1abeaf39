"""Imports from the virtual filesystem, with bytecode from the host's cache."""

import _imp
import marshal
import os
import pkgutil
import sys
from collections.abc import Callable, Iterator
from importlib.abc import Loader
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import NoReturn

import pytest
from _pytest.assertion.rewrite import AssertionRewritingHook
from tapgate import _host

from .compiler import compile_source

TEMPORARY_DIRECTORY = "/tmp"
_EXTENSION_SUFFIXES = (".so", ".pyd")

_bytecode = _host.import_interface("bytecode")
# Each is called with the source of a first-party module before that module runs.
source_observers: list[Callable[[bytes], object]] = []


class CompiledExtensionError(ModuleNotFoundError):
    """A ModuleNotFoundError, since that is what PyJWT and others catch before they fall back to pure Python."""

    # A traceback then shows the name without the engine's module.
    __module__ = "builtins"


class _CachedSourceLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return _load_code(self.get_filename(fullname), is_rewritten=False)


class _CompiledExtensionLoader(Loader):
    def create_module(self, spec: ModuleSpec) -> NoReturn:
        package = spec.name.partition(".")[0]
        message = (
            f"`{spec.name}` is a compiled extension of the package `{_find_distribution_name(spec) or package}`, "
            "and the sandbox runs only pure Python"
        )
        # If `name` were the submodule's, `from package import submodule` would discard the message.
        raise CompiledExtensionError(message, name=package, path=spec.origin)

    def exec_module(self, module: ModuleType) -> NoReturn:
        raise AssertionError("create_module always raises")


class _DirectoryFinder(FileFinder):
    """Lists a read-only directory once, and then finds a module in it without a call of the host."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._entry_names = set(os.listdir(self.path))

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        self._refresh_entries()
        stem = fullname.rpartition(".")[2]
        path = f"{self.path}/{stem}"
        if stem in self._entry_names and os.path.isfile(f"{path}/__init__.py"):
            return _create_source_spec(fullname, f"{path}/__init__.py", [path])
        # A package that mypyc compiled also has its source.
        if f"{stem}.py" in self._entry_names:
            return _create_source_spec(fullname, f"{path}.py", None)
        for name in self._entry_names:
            if name.endswith(_EXTENSION_SUFFIXES) and name.partition(".")[0] == stem:
                return ModuleSpec(fullname, _CompiledExtensionLoader(), origin=f"{self.path}/{name}")
        if stem not in self._entry_names or not os.path.isdir(path):
            return None
        namespace_spec = ModuleSpec(fullname, None)
        namespace_spec.submodule_search_locations = [path]
        return namespace_spec

    def iterate_modules(self, prefix: str = "") -> Iterator[tuple[str, bool]]:
        """Serves `pkgutil.iter_modules`, which would list every subdirectory. Faker has hundreds."""
        self._refresh_entries()
        modules = {name[:-3]: False for name in self._entry_names if name.endswith(".py") and name != "__init__.py"}
        candidates = (name for name in self._entry_names if "." not in name and name != "__pycache__")
        modules.update((name, True) for name in candidates if os.path.isfile(f"{self.path}/{name}/__init__.py"))
        return ((prefix + name, is_package) for name, is_package in sorted(modules.items()) if "." not in name)

    def _refresh_entries(self) -> None:
        if self.path.startswith(TEMPORARY_DIRECTORY):
            self._entry_names = set(os.listdir(self.path) if os.path.isdir(self.path) else ())


def install_finder(search_path: list[str]) -> None:
    sys.path[:] = search_path
    sys.path_hooks[-1] = _create_finder
    sys.path_hooks.reverse()
    sys.path_importer_cache.clear()
    vars(pkgutil)["iter_importer_modules"].register(_DirectoryFinder, _DirectoryFinder.iterate_modules)
    AssertionRewritingHook.exec_module = _execute_rewritten_module  # type: ignore[method-assign, assignment]


def is_first_party(path: str) -> bool:
    return "/site-packages/" not in path and "/dist-packages/" not in path


def _create_finder(path: str) -> _DirectoryFinder:
    try:
        return _DirectoryFinder(path)
    except OSError as error:
        raise ImportError("only a directory can be searched", path=path) from error


def _create_source_spec(name: str, path: str, submodule_directories: list[str] | None) -> ModuleSpec | None:
    loader = _CachedSourceLoader(name, path)
    return spec_from_file_location(name, path, loader=loader, submodule_search_locations=submodule_directories)


def _execute_rewritten_module(hook: AssertionRewritingHook, module: ModuleType) -> None:
    __tracebackhide__ = True
    path = str(module.__spec__ and module.__spec__.origin)
    hook._rewritten_names[module.__name__] = Path(path)
    custom_config = hook.config if hook.config.getini("enable_assertion_pass_hook") else None
    exec(_load_code(path, is_rewritten=True, custom_config=custom_config), module.__dict__)


def _load_code(path: str, is_rewritten: bool, custom_config: pytest.Config | None = None) -> CodeType:
    """The cache has no bytecode for a `custom_config`, which changes how assertions are rewritten."""
    __tracebackhide__ = True
    source = _CachedSourceLoader("", path).get_data(path)
    is_own = is_first_party(path)
    if is_own:
        _host.own_sources[path] = source
        for observer in source_observers:
            observer(source)
    bytecode = None if custom_config else _bytecode.load_bytecode(path, source, is_rewritten, is_own)
    if not bytecode:
        return compile_source(source, path, is_rewritten, is_own, custom_config)
    code: CodeType = marshal.loads(bytecode)
    _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]
    return code


def _find_distribution_name(spec: ModuleSpec) -> str | None:
    """Names the distribution of a top-level extension such as `_cffi_backend`, whose own name does not."""
    if "." in spec.name:
        return None
    extension = Path(spec.origin or "")
    records = extension.parent.glob("*.dist-info/RECORD")
    owners = (record.parent.name for record in records if extension.name.encode() in record.read_bytes())
    return next(owners, "").partition("-")[0]
