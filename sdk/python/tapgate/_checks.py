"""`check` records a result and continues; `must` stops the case on a failure. The host compares the values."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NoReturn, TypeVar, cast

from . import _host, _json, _outcome, _source
from ._headers import normalize_header_name
from ._host import asserts
from ._json import encode_json
from ._opaque import NonBooleanHandle
from .http import Response

T = TypeVar("T")


class _Checks:
    _stops_on_failure = False

    def ok(self, condition: object, name: str = "") -> bool:
        """The condition is true."""
        return self._run_check(name, lambda: (asserts.ok, _outcome.evaluate_condition(condition)))

    def equal(self, actual: object, expected: object, name: str = "") -> bool:
        """Two JSON values, or two `bytes`, are the same. Numbers compare exactly, and keys in any order."""
        return self._run_check(name, lambda: (asserts.equal, *_encode_equal_pair(actual, expected)))

    def not_equal(self, actual: object, unexpected: object, name: str = "") -> bool:
        """The opposite of `equal`."""
        return self._run_check(name, lambda: (asserts.not_equal, *_encode_pair(actual, unexpected)))

    def json_equal(self, actual_text: str, expected_text: str, name: str = "") -> bool:
        """Two texts hold the same JSON value."""
        return self._run_check(
            name, lambda: (asserts.equal, _host.require_text(actual_text), _host.require_text(expected_text))
        )

    def subset(self, actual: object, expected: object, name: str = "") -> bool:
        """As `equal`, but dictionaries in `actual` may have further keys, at any depth."""
        return self._run_check(name, lambda: (asserts.subset, encode_json(actual), encode_json(expected)))

    def same_items(self, actual: Sequence[object], expected: Sequence[object], name: str = "") -> bool:
        """Two lists hold equal items, as many times each, in any order."""
        return self._run_check(name, lambda: (asserts.same_items, encode_json(actual), encode_json(expected)))

    def contains(self, actual: Sequence[object], wanted: object, name: str = "") -> bool:
        """A text holds this substring, or a list an item of which `wanted` is a subset."""
        return self._run_check(
            name, lambda: (asserts.contains, encode_json(actual), encode_json(normalize_header_name(actual, wanted)))
        )

    def lacks(self, actual: Sequence[object], unwanted: object, name: str = "") -> bool:
        """The opposite of `contains`."""
        return self._run_check(
            name, lambda: (asserts.lacks, encode_json(actual), encode_json(normalize_header_name(actual, unwanted)))
        )

    def less(self, actual: float | str, bound: float | str, name: str = "") -> bool:
        return self._check_order(actual, asserts.Order.LESS, bound, name)

    def at_most(self, actual: float | str, bound: float | str, name: str = "") -> bool:
        return self._check_order(actual, asserts.Order.AT_MOST, bound, name)

    def at_least(self, actual: float | str, bound: float | str, name: str = "") -> bool:
        return self._check_order(actual, asserts.Order.AT_LEAST, bound, name)

    def greater(self, actual: float | str, bound: float | str, name: str = "") -> bool:
        return self._check_order(actual, asserts.Order.GREATER, bound, name)

    def sorted(self, values: Sequence[float | str], name: str = "", *, descending: bool = False) -> bool:
        """A list of numbers, or of texts, is in order. Equal neighbours are allowed."""
        return self._run_check(name, lambda: (asserts.sorted, encode_json(values), bool(descending)))

    def matches(self, text: str, pattern: str, name: str = "") -> bool:
        """A regular expression, in the syntax of Rust's `regex`, matches somewhere in the text."""
        return self._run_check(
            name, lambda: (asserts.matches, _host.require_text(text), _host.require_pattern(pattern))
        )

    def json_path(self, document: object, path: str, expected: object, name: str = "") -> bool:
        """A JSONPath selects `expected`: its one node, or the list of its nodes when it can select several."""
        return self._run_check(
            name, lambda: (asserts.json_path, encode_json(document), _host.require_text(path), encode_json(expected))
        )

    def schema(self, actual: object, schema: object, name: str = "") -> bool:
        """A value is valid under a JSON Schema."""
        return self._run_check(name, lambda: (asserts.schema, encode_json(actual), encode_json(schema)))

    def status(self, response: Response, expected: int, name: str = "") -> bool:
        """A response has this status. A failure shows the exchange."""
        return self._run_check(
            name, lambda: (asserts.status, _get_response_handle(response), _require_status_code(expected))
        )

    def header(self, response: Response, header: str, expected: str | None, name: str = "") -> bool:
        """A response's header has this value, or is absent when `expected` is None."""

        def prepare_call() -> tuple[Any, ...]:
            value = None if expected is None else _host.require_text(expected)
            return asserts.header, _get_response_handle(response), _host.require_text(header), value

        return self._run_check(name, prepare_call)

    def file_exists(self, path: str, name: str = "") -> bool:
        """A file exists under the case's `out/`."""
        return self._run_check(name, lambda: (asserts.file_exists, _host.require_text(path)))

    def file_absent(self, path: str, name: str = "") -> bool:
        """Nothing exists at this path under `out/`."""
        return self._run_check(name, lambda: (asserts.file_absent, _host.require_text(path)))

    def file_matches(self, path: str, pattern: str, name: str = "") -> bool:
        """Some line of a file under `out/` matches a regular expression."""
        return self._run_check(
            name, lambda: (asserts.file_matches, _host.require_text(path), _host.require_pattern(pattern))
        )

    def _check_order(self, actual: object, order: object, bound: object, name: str) -> bool:
        return self._run_check(name, lambda: (asserts.compare, encode_json(actual), order, encode_json(bound)))

    def _run_check(self, name: str, prepare: Callable[[], tuple[Any, ...]]) -> bool:
        # A check with invalid arguments is recorded as failed, because the scenario could catch an exception.
        try:
            function, *arguments = prepare()
            arguments.append(_host.require_text(name))
        except (TypeError, ValueError, RecursionError) as error:
            _outcome.record_failure(f"{name or 'the check cannot be made'}: {error}", _host.find_caller_position())
        else:
            if _host.handle_check_result(function(*arguments)):
                return True
        if self._stops_on_failure:
            raise _host.ScenarioStopped
        return False


class Check(_Checks):
    """Each check records its result and returns whether it passed."""

    def eventually(
        self,
        attempt: Callable[[], Awaitable[T] | T],
        name: str = "",
        *,
        timeout: float | None = None,
        interval: float | None = None,
    ) -> T | None:
        """Repeats `attempt` until it has no failure and returns its value, or None after `timeout` seconds (10).

        An attempt also fails by returning False, None, 0 or an empty value, and returning True counts as a passed
        check. A function that returns no value passes when it makes a check and none fails.
        """
        return cast("T | None", _poll_until_passed(attempt, name, timeout, interval)[1])


class Must(_Checks):
    """The same checks, each of which stops the case when it fails."""

    _stops_on_failure = True

    def eventually(
        self,
        attempt: Callable[[], Awaitable[T] | T],
        name: str = "",
        *,
        timeout: float | None = None,
        interval: float | None = None,
    ) -> T:
        """As `check.eventually`, but stops the case on timeout."""
        passed, value = _poll_until_passed(attempt, name, timeout, interval)
        if not passed:
            raise _host.ScenarioStopped
        return cast(T, value)


check = Check()
must = Must()


class _Step:
    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        asserts.begin_step(self._name)

    def __exit__(self, *_: object) -> None:
        asserts.end_step()

    def __call__(self, *_: object) -> NoReturn:
        raise TypeError("`step` is not a decorator; write `with step(name):` inside `run`")


def step(name: str) -> AbstractContextManager[None, None]:
    """Groups the checks of a `with` block under a name in the drill-down. Steps nest."""
    return _Step(_host.require_text(name))


def select(document: object, path: str) -> list[Any]:
    """The nodes that a JSONPath (RFC 9535) selects. Not a check."""
    return cast(
        "list[Any]", _json.decode_json(_host.call_host(asserts.select, encode_json(document), _host.require_text(path)))
    )


def _poll_until_passed(
    attempt: Callable[[], object], name: str, timeout: float | None, interval: float | None
) -> tuple[bool, Any]:
    if not callable(attempt):
        raise TypeError("`eventually` takes a function to call repeatedly; write `lambda: ...`")
    if not isinstance(name, str):
        raise TypeError(f"the name of `eventually` is text; for a deadline, write `timeout={name!r}`")
    _host.require_text(name)
    _host.flush_assertion_count()
    asserts.begin_poll(_host.to_milliseconds(timeout), _host.to_milliseconds(interval))
    while True:
        value = None
        try:
            value = _outcome.run_to_completion(attempt)
            _host.flush_assertion_count()
            _check_attempt_result(attempt, value, name)
        except (Exception, _host.ScenarioStopped) as error:
            _host.flush_assertion_count()
            _outcome.record_exception(error)
        status = asserts.end_attempt()
        if status is not asserts.Attempt.AGAIN:
            return (True, value) if status is asserts.Attempt.PASSED else (False, None)


def _check_attempt_result(attempt: Callable[[], object], value: object, name: str) -> None:
    if isinstance(value, BaseException):
        _outcome.record_failure(f"{name or 'eventually'}: the attempt returned {value!r}", _host.find_caller_position())
    else:
        _host.handle_check_result(asserts.check_attempt_result(_classify_result(attempt, value), name))


def _classify_result(attempt: Callable[[], object], value: object) -> object:
    """Returns the WIT's `attempt-result`. Raises for a value that is true by accident, such as an iterator."""
    if isinstance(value, bool):
        return asserts.AttemptResult_Condition(value)
    if isinstance(value, NonBooleanHandle):
        return asserts.AttemptResult_Handle(value._describe_use_as_condition())
    if _is_procedure_result(attempt, value):
        return asserts.AttemptResult_Nothing()
    if _outcome.evaluate_condition(value):
        return asserts.AttemptResult_Value()
    return asserts.AttemptResult_Empty(_host.to_printable_text(repr(value)))


def _is_procedure_result(attempt: Callable[[], object], value: object) -> bool:
    items = value if isinstance(value, list | tuple) else (value,)
    return bool(items) and all(item is None for item in items) and _source.is_procedure(attempt)


def _encode_equal_pair(actual: object, expected: object) -> tuple[str, str]:
    if actual is None and expected is None and _source.is_comparing_two_lookups():
        raise ValueError(_source.MISSING_KEYS_MESSAGE)
    return _encode_pair(actual, expected)


def _encode_pair(left: object, right: object) -> tuple[str, str]:
    if isinstance(left, bytes | bytearray) and isinstance(right, bytes | bytearray):
        return encode_json(repr(bytes(left))), encode_json(repr(bytes(right)))
    return encode_json(left), encode_json(right)


def _get_response_handle(response: Response) -> object:
    if not isinstance(response, Response):
        raise TypeError(f"expected a response, not {type(response).__name__}")
    return response._handle


def _require_status_code(code: int) -> int:
    if not isinstance(code, int) or not 100 <= code <= 999:
        raise TypeError(f"{code!r} is not a status code")
    return int(code)
