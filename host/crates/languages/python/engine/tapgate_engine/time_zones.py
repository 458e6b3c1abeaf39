"""The package `tzdata`, served from an archive in memory, so that `zoneinfo` needs no files."""

import io
import sys
import zipfile
import zoneinfo
from collections.abc import Sequence
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType, SimpleNamespace

_PACKAGE = "tzdata"


class _ArchiveImporter(Loader):
    def __init__(self, root: zipfile.Path) -> None:
        self._root = root

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        is_present = name.partition(".")[0] == _PACKAGE and (self._get_directory(name) / "__init__.py").exists()
        return ModuleSpec(name, self, is_package=True) if is_present else None

    def exec_module(self, module: ModuleType) -> None:
        exec((self._get_directory(module.__name__) / "__init__.py").read_bytes(), module.__dict__)

    def get_resource_reader(self, name: str) -> object:
        return SimpleNamespace(files=lambda: self._get_directory(name))

    def _get_directory(self, name: str) -> zipfile.Path:
        return self._root.joinpath(*name.split("."))


def install_time_zones() -> None:
    spec = find_spec(_PACKAGE)
    directory = Path(str(spec and spec.origin)).parent
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for file in sorted(filter(Path.is_file, directory.rglob("*"))):
            archive.writestr(zipfile.ZipInfo(str(file.relative_to(directory.parent))), file.read_bytes())
    sys.meta_path.insert(0, _ArchiveImporter(zipfile.Path(buffer)))
    zoneinfo.reset_tzpath([])
    # This imports what reading a zone needs.
    zoneinfo.ZoneInfo.no_cache("Europe/Paris")
