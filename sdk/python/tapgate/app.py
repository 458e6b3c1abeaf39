"""The capabilities of the application's adapter."""

from typing import Any

from . import _host, _json

_app = _host.import_interface("app")


def call(capability: str, input: object = None) -> Any:
    """Calls a capability that the lane's `app` lists, and returns its result."""
    return _json.decode_json(_host.call_host(_app.call, _host.require_text(capability), _json.encode_json(input)))
