"""The engine's exports. Module-level code runs once, before componentize-py takes its snapshot."""

import gc
import os
from importlib import import_module
from typing import Any

from . import importer, runner, stdlib, time_zones, translator, usage_errors

importer.install_importer()
stdlib.install_patches()
time_zones.install_time_zones()
# These import pytest, which imports modules that must have been patched.
_compiler = import_module(".testing.compiler", __name__)
_session = import_module(".testing.session", __name__)
_session.prepare_pytest()
runner.install_hooks()
usage_errors.install_guards()


class WitWorld:
    def translate(self, path: str, source: bytes, is_first_party: bool) -> bytes:
        return translator.translate_module(path, source, is_first_party)

    def run(self, modules: list[Any]) -> None:
        runner.run_scenario(modules)

    def compile_module(self, source: bytes, is_rewritten: bool, is_first_party: bool) -> bytes:
        return bytes(_compiler.compile_for_cache(source, is_rewritten, is_first_party))

    def run_tests(self, settings: Any) -> None:
        _session.run_test_files(settings)


os.environ.clear()
# A collection would otherwise write to every object of the snapshot, and so copy all its pages in every case.
gc.collect()
gc.freeze()
