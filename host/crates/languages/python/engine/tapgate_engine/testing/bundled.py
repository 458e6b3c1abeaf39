"""pytest and its dependencies, which are in the snapshot but visible only to test files."""

import pkgutil
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module, metadata
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

# These replace an installed copy.
_PINNED_PACKAGES = ("pytest", "_pytest", "pluggy")
# An installed copy replaces these, since the project's own code can depend on their versions.
_FALLBACK_PACKAGES = ("iniconfig", "packaging", "pygments", "py")

# The modules of each package, by qualified name.
_hidden_modules: dict[str, dict[str, ModuleType]] = {}


class _PinnedDistribution(metadata.Distribution):
    def __init__(self, name: str) -> None:
        self._metadata_text = f"Name: {name}\nVersion: {metadata.version(name)}\n"

    def read_text(self, filename: str) -> str | None:
        return self._metadata_text if filename == "METADATA" else None

    def locate_file(self, path: Any) -> Any:
        return Path(path)


class _PinnedDistributionFinder:
    def __init__(self) -> None:
        self._distributions = {name: _PinnedDistribution(name) for name in ("pytest", "pluggy")}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> None:
        return None

    def find_distributions(self, context: metadata.DistributionFinder.Context) -> Iterator[metadata.Distribution]:
        if distribution := self._distributions.get((context.name or "").lower()):
            yield distribution


class _FallbackImporter(Loader):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _FALLBACK_PACKAGES else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules.update(_hidden_modules[module.__name__])


_distribution_finder = _PinnedDistributionFinder()


def hide_packages() -> None:
    """Runs before the snapshot. It imports every submodule first, since an instance cannot read their files."""
    for package in ("_pytest", "pluggy", "packaging"):
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            import_module(module.name)
    import_module("py")
    for package in _PINNED_PACKAGES + _FALLBACK_PACKAGES:
        names = [name for name in sys.modules if name.partition(".")[0] == package]
        _hidden_modules[package] = {name: sys.modules.pop(name) for name in names}


def restore_packages() -> None:
    for package in _PINNED_PACKAGES:
        sys.modules.update(_hidden_modules[package])
    sys.meta_path.insert(0, _distribution_finder)
    sys.meta_path.append(_FallbackImporter())
