"""A URL of the case's own, at which it receives the application's webhooks. The lane needs `inbox = true`."""

from typing import cast

from . import _host
from ._opaque import OpaqueHandle
from .http import Message

_inbox = _host.import_interface("inbox")


class Delivery(Message, OpaqueHandle):
    """A request that arrived, and was answered with 200."""

    __slots__ = ()
    _misuse_message = "a delivery is {}; compare its `text()`, `json()` or `bytes()`"

    @property
    def method(self) -> str:
        return cast(str, self._handle.method())

    @property
    def path(self) -> str:
        """The path and query after the inbox's URL."""
        return cast(str, self._handle.path())


def url() -> str:
    return cast(str, _host.call_host(_inbox.url))


def receive(*, timeout: float | None = None) -> Delivery:
    """The oldest delivery not yet received. Raises `Error` when none arrives in `timeout` seconds (10)."""
    return Delivery(_host.call_host(_inbox.receive, _host.to_milliseconds(timeout)))
