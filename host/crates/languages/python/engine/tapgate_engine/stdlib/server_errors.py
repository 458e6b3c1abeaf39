"""Tells the host when a test has read the status of a 5xx response. What a client library reads does not count."""

import itertools
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from . import callers, scheduler

# The library functions that act on the status for the test: by raising, by a configured retry, or by returning it.
_RAISING_FUNCTIONS = {"raise_for_status", "http_response", "increment"}
_STATUS_ACCESSORS = {"__bool__", "getcode", "is_error", "is_server_error", "is_success", "ok"}
_ID_ATTRIBUTE = "_tapgate_response_id"

# The response that the current task or thread received last, if it has a 5xx status.
current_response_id: ContextVar[int | None] = ContextVar("current_response_id", default=None)
_unread_responses: dict[int, Any] = {}
_response_ids = itertools.count()


def track_response(response: Any) -> int | None:
    """Takes ownership of the host's `response`, and returns an id if it has a 5xx status."""
    if response.peek_status() // 100 != 5:
        scheduler.drop_handle(response)
        return None
    response_id = next(_response_ids)
    _unread_responses[response_id] = response
    return response_id


def observe_status(
    response_class: type, name: str, get_response_id: Callable[[Any], int | None] = lambda _: current_response_id.get()
) -> None:
    """Replaces the attribute `name` of a library's response with a property that reports reads."""
    has_default = hasattr(response_class, name)
    default = getattr(response_class, name, None)

    def get_status(instance: Any) -> Any:
        attributes = vars(instance)
        if name not in attributes and not has_default:
            raise AttributeError(name)
        if attributes.get(_ID_ATTRIBUTE) in _unread_responses and _is_read_by_test():
            with _unread_responses.pop(attributes[_ID_ATTRIBUTE]) as response:
                response.status()
        return attributes.get(name, default)

    def set_status(instance: Any, status: Any) -> None:
        attributes = vars(instance)
        attributes[name] = status
        if isinstance(status, int) and status // 100 == 5 and _ID_ATTRIBUTE not in attributes:
            attributes[_ID_ATTRIBUTE] = get_response_id(instance)

    def delete_status(instance: Any) -> None:
        del vars(instance)[name]

    setattr(response_class, name, property(get_status, set_status, delete_status))


def _is_read_by_test() -> bool:
    frames = itertools.takewhile(callers.is_client_frame, callers.iterate_callers())
    names = [frame.f_code.co_name for frame in frames]
    return not names or names[0] in _RAISING_FUNCTIONS or names[-1] in _STATUS_ACCESSORS
