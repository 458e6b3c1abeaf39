"""The plugin that drives the `tests` interface: it declares the items, runs the selected ones and reports them."""

import sys
from collections import deque
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest
from tapgate import _host

from .. import stdlib
from . import assertion_counter, options, plugin_loader, unsupported
from .collection import CollectionPlugin, Placeholder, get_skip_reason, unwrap_collection_error
from .failures import Failure, describe_error, describe_report, set_compared_values

_tests = _host.import_interface("tests")


class DriverPlugin:
    def __init__(self, collection: CollectionPlugin, reports_unsupported: bool) -> None:
        self._collection = collection
        self._reports_unsupported = reports_unsupported
        self._has_ended_collection = False
        self._has_failed = False
        self.has_run_tests = False
        self._stop_reason = "pytest stopped"
        self._items: list[pytest.Item] = []
        # The selected tests that have not begun, with their indices.
        self._pending_items: deque[tuple[int, pytest.Item]] = deque()
        self._pending_placeholders: list[tuple[int, Placeholder]] = []
        self._reset_test_state()

    def _reset_test_state(self) -> None:
        self._current_item: pytest.Item | None = None
        self._has_outcome = False
        self._skip_reason: str | None = None
        # By phase, since a plugin that reruns tests logs the reports after all phases.
        self._errors: dict[str | None, BaseException | None] = {}
        # The line of the last failed `==`, and its operands.
        self._last_comparison: tuple[tuple[str, int], object, object] | None = None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        self._items = session.items[:]
        self._end_collection()
        session.items[:] = [item for _, item in self._pending_items]
        if not session.items:
            # The host lists tests without any grant, so a hook that cleans up after them would be denied.
            for hook in (session.config.hook.pytest_sessionfinish, session.config.hook.pytest_unconfigure):
                hook._hookimpls.clear()
        # Each collection error is now either a placeholder or a failure that leaves no test selected.
        session.testsfailed = 0
        session.shouldfail = False
        try:
            return (yield)
        finally:
            self._stop_reason = str(session.shouldfail or session.shouldstop or self._stop_reason)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        if not self._pending_items or self._pending_items[0][1] is not item:
            raise pytest.UsageError(f"a plugin ran {item.nodeid} twice or out of order, which tapgate does not support")
        index, _ = self._pending_items.popleft()
        self.has_run_tests = True
        self._current_item = item
        _host.entry_files[:] = [str(item.path)]
        assertion_counter.reset_count()
        _tests.begin_test(index, _host.to_milliseconds(options.get_timeout(item)))
        try:
            result = yield
            (stdlib.finish_test if self._pending_items else stdlib.join_threads)()
            if not self._has_outcome:
                self._record_failure(Failure("pytest did not call the test", position=_get_item_position(item)))
            if self._pending_items and (stop_reason := item.session.shouldfail or item.session.shouldstop):
                _tests.disable_retry()
                self._record_failure(Failure(f"the remaining tests of the session do not run: {stop_reason}"))
            return result
        except BaseException as error:
            if self._pending_items:
                _tests.disable_retry()
            self.record_error(error)
            raise
        finally:
            skip_reason = self._skip_reason
            # The frames of a failure can hold a coroutine, which must be reported in this test.
            self._reset_test_state()
            for name in ("last_type", "last_value", "last_traceback", "last_exc"):
                vars(sys).pop(name, None)
            assertion_counter.flush_count()
            _tests.end_test(skip_reason and _host.to_printable_text(skip_reason))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item, nextitem: pytest.Item | None) -> None:
        # Any test that used a shared fixture can be the cause of a failure in its teardown.
        if _finalizes_shared_fixture(item, nextitem):
            _tests.disable_retry()

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        position = _host.find_caller_position()
        self._last_comparison = ((position.file, position.line), left, right) if op == "==" and position else None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, object, object]:
        report = yield
        self._errors[call.when] = call.excinfo.value if call.excinfo else None
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        is_subtest = isinstance(report, pytest.SubtestReport)
        if report.failed:
            self._has_outcome = True
            self._record_failure(self._describe_failed_report(report))
        elif not is_subtest and report.skipped:
            self._has_outcome = True
            self._skip_reason = get_skip_reason(report)
        elif not is_subtest and report.passed and report.when == "call":
            self._has_outcome = True

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._stop_reason = excinfo.exconly().partition("\n")[0].removeprefix("_pytest.outcomes.")
        if not self._has_failed:
            self.record_error(excinfo.value)

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> bool:
        self.pytest_keyboard_interrupt(excinfo)
        return True

    def record_error(self, error: BaseException) -> None:
        """Records an exception that ended the session."""
        failure = describe_error(unwrap_collection_error(error))
        if isinstance(error, pytest.UsageError):
            name, _, details = "\n".join(map(str, error.args)).partition("\n")
            failure = Failure(name, details or None)
        self._record_failure(failure)

    def finish_session(self, exit_status: int) -> None:
        """Ends every selected test that pytest did not run."""
        is_successful = exit_status in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
        if not self._has_ended_collection:
            self._end_collection()
        if not self._has_failed and (self._pending_items or not is_successful):
            self._record_failure(Failure(f"{self._stop_reason}, with the exit status {int(exit_status)}"))
        for index, _ in self._pending_items:
            _tests.begin_test(index, None)
            _tests.end_test(_host.to_printable_text(f"not run: {self._stop_reason}"))
        for index, placeholder in self._pending_placeholders:
            _tests.begin_test(index, None)
            if placeholder.failure:
                placeholder.failure.send_to_host()
            _tests.end_test(placeholder.skip_reason and _host.to_printable_text(placeholder.skip_reason))

    def _end_collection(self) -> None:
        self._has_ended_collection = True
        collection = self._collection
        errors = collection.errors
        if self._reports_unsupported:
            errors = unsupported.add_findings(collection, self._items)
        for failure in errors:
            self._record_failure(failure)
        for item in self._items:
            file = item.path if item.path in collection.files else collection.files[0]
            _declare_test(file, _list_titles(item), _get_item_position(item))
        for placeholder in collection.placeholders:
            _declare_test(placeholder.file, [placeholder.title], _host.create_position(str(placeholder.file), 1, 0))
        for index in _tests.select_tests():
            if index < len(self._items):
                self._pending_items.append((index, self._items[index]))
            else:
                self._pending_placeholders.append((index, collection.placeholders[index - len(self._items)]))

    def _record_failure(self, failure: Failure) -> None:
        self._has_failed = True
        if not self._has_ended_collection:
            self._collection.errors.append(failure)
            return
        failure.send_to_host()

    def _describe_failed_report(self, report: pytest.TestReport) -> Failure:
        error = self._errors.get(report.when)
        failure = describe_report(report, error, self._current_item and _get_item_position(self._current_item))
        if isinstance(report, pytest.SubtestReport):
            failure.name = f"subtest {report._sub_test_description()}: {failure.name}"
        if isinstance(error, pytest.FixtureLookupError):
            failure.message = "\n".join([failure.message or "", *plugin_loader.describe_unavailable_plugins()])
        if isinstance(error, AssertionError) and self._last_comparison and failure.position:
            line, actual, expected = self._last_comparison
            if line == (failure.position.file, failure.position.line):
                set_compared_values(failure, actual, expected)
        return failure


def _declare_test(file: Path, titles: list[str], position: Any) -> None:
    _tests.declare_test(str(file), [_host.to_printable_text(title) for title in titles], position, False)


def _finalizes_shared_fixture(item: pytest.Item, next_item: pytest.Item | None) -> bool:
    """Returns whether the teardown of `item` includes a fixture whose scope is wider than a function."""
    remaining_nodes = next_item.listchain() if next_item else []
    # The first finalizer of each node is its own `teardown` method.
    return any(
        len(finalizers) > 1
        for node, (finalizers, _) in item.session._setupstate.stack.items()
        if node is not item and node not in remaining_nodes
    )


def _list_titles(item: pytest.Item) -> list[str]:
    nodes = item.listchain()
    return [node.name for node in nodes if not isinstance(node, pytest.Session | pytest.Directory | pytest.File)]


def _get_item_position(item: pytest.Item) -> Any:
    path, line_index, _ = item.location
    file = item.config.rootpath / path
    # An inherited test can be defined in an installed package.
    if str(file) not in _host.own_sources or line_index is None or line_index < 0:
        return _host.create_position(str(item.path), 1, 0)
    return _host.create_position(str(file), line_index + 1, 0)
