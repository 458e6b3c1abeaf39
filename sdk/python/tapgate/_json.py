"""Converts values to and from JSON, and rejects those whose encoding would be ambiguous."""

import json
from typing import Any, NoReturn

_CONTAINERS = (dict, list, tuple)


def _reject_value(value: object) -> NoReturn:
    if callable(value):
        raise TypeError(f"`{getattr(value, '__name__', 'a function')}` is not a value; call it")
    raise TypeError(f"a value of type {type(value).__name__} is not JSON; convert it, or compare it with `assert`")


def _reject_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def _require_text_keys(container: Any) -> None:
    if isinstance(container, dict):
        for key in container:
            if not isinstance(key, str):
                raise TypeError(f"the key {key!r} is not JSON, whose keys are text")
        container = container.values()
    for item in container:
        if isinstance(item, _CONTAINERS):
            _require_text_keys(item)


_encode_compact = json.JSONEncoder(
    ensure_ascii=True, allow_nan=False, separators=(",", ":"), default=_reject_value
).encode
_decode_strict = json.JSONDecoder(parse_constant=_reject_constant).decode


def encode_json(value: object) -> str:
    if type(value) is int:
        return str(value)
    encoded = _encode_compact(value)
    if isinstance(value, _CONTAINERS):
        _require_text_keys(value)
    return encoded


def decode_json(text: str) -> Any:
    try:
        return _decode_strict(text)
    except ValueError as error:
        # The message has no excerpt, because part of a secret would not be redacted.
        raise ValueError(f"the text is not JSON: {error}") from None
