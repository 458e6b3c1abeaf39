"""The plugin that collects the host's files, and records those that are skipped or cannot be collected."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
from _pytest.config import ConftestImportFailure, PluginImportFailure
from tapgate import _host

from .failures import Failure, describe_report, is_unsupported_import

_PLACEHOLDER_TITLE = "(module)"


@dataclass
class Placeholder:
    """The case that stands for the tests of a file or a class that pytest did not collect."""

    file: Path
    title: str = _PLACEHOLDER_TITLE
    skip_reason: str | None = None
    failure: Failure | None = None


class CollectionPlugin:
    def __init__(self, files: list[Path], pattern_base: Path) -> None:
        self.files = files
        self.placeholders: list[Placeholder] = []
        self.errors: list[Failure] = []
        self._pattern_base = pattern_base
        self._has_chosen_arguments = False
        self._files_with_deselection: set[Path] = set()

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, object, object]:
        skip_reasons = {file: self._find_skip_reason(session, file) for file in self.files}
        self.placeholders += (Placeholder(file, skip_reason=reason) for file, reason in skip_reasons.items() if reason)
        session.config.args = [str(file) for file, reason in skip_reasons.items() if not reason]
        self._has_chosen_arguments = True
        result = yield
        deselected_files = self._files_with_deselection.difference(item.path for item in session.items)
        for file in filter(deselected_files.__contains__, self.files):
            self.placeholders.append(Placeholder(file, skip_reason="pytest's options deselect every test"))
        return result

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self) -> bool | None:
        """pytest never asks about its arguments, and would otherwise create a node for each of their siblings."""
        return self._has_chosen_arguments or None

    @pytest.hookimpl(wrapper=True)
    def pytest_collectstart(self, collector: pytest.Collector) -> Generator[None, None, None]:
        """`--maxfail` must not end the collection, since the host needs every file's tests or errors."""
        collector.session.shouldfail = False
        return (yield)

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        self._files_with_deselection.update(item.path for item in items)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        title = collector.name if isinstance(collector, pytest.Class) else _PLACEHOLDER_TITLE
        if report.skipped and collector.path in self.files:
            self.placeholders.append(Placeholder(collector.path, title, skip_reason=get_skip_reason(report)))
        elif not report.passed:
            call = getattr(report, "call", None)
            error = unwrap_collection_error(call.excinfo.value) if call and call.excinfo else None
            failure = describe_report(report, error, _host.create_position(str(collector.path), 1, 0))
            is_tolerated = collector.config.option.continue_on_collection_errors
            if collector.path in self.files and (is_tolerated or error and is_unsupported_import(error)):
                self.placeholders.append(Placeholder(collector.path, title, failure=failure))
            else:
                self.errors.append(failure)
        return report

    def _find_skip_reason(self, session: pytest.Session, file: Path) -> str | None:
        """Applies the rules of `pytest DIRECTORY` to each part of the path that a wildcard matched."""
        config = session.config
        paths = [path for path in (*reversed(file.parents), file) if self._pattern_base in path.parents]
        # Collection reports a conftest.py that fails to import.
        with suppress(ConftestImportFailure):
            for path in paths:
                try:
                    config.pluginmanager._loadconftestmodules(
                        path.parent,
                        config.option.importmode,
                        config.rootpath,
                        consider_namespace_packages=config.getini("consider_namespace_packages"),
                    )
                except pytest.skip.Exception as skipped:
                    return skipped.msg or "skipped by conftest.py"
                if session.gethookproxy(path.parent).pytest_ignore_collect(collection_path=path, config=config):
                    return f"pytest's configuration ignores {path.name}"
        return None


def get_skip_reason(report: pytest.CollectReport | pytest.TestReport) -> str:
    if hasattr(report, "wasxfail"):
        return f"xfail: {report.wasxfail}".removesuffix(": ")
    reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
    return reason.removeprefix("Skipped: ") or "skipped"


def unwrap_collection_error(error: BaseException) -> BaseException:
    is_wrapper = isinstance(error, pytest.Collector.CollectError | ConftestImportFailure | PluginImportFailure)
    return error.__cause__ if is_wrapper and error.__cause__ else error
