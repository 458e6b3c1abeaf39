"""Digests and signatures. A key is text, or the placeholder of a secret whose `in` lists `sign`."""

from collections.abc import Mapping
from typing import Any, cast

from . import _host, _json
from ._host import call_host, require_text, to_bytes

_crypto = _host.import_interface("crypto")


def digest(algorithm: str, message: str | bytes) -> str:
    """The hexadecimal digest under `sha1`, `sha256`, `sha384` or `sha512`."""
    return cast(str, call_host(_crypto.digest, require_text(algorithm), to_bytes(message)))


def hmac(algorithm: str, key: str, message: str | bytes) -> str:
    """The hexadecimal HMAC under one of the algorithms of `digest`."""
    return cast(str, call_host(_crypto.hmac, require_text(algorithm), require_text(key), to_bytes(message)))


def verify_hmac(algorithm: str, key: str, message: str | bytes, signature: str) -> bool:
    """Whether a hexadecimal or base64 signature is the message's HMAC. Not a check by itself."""
    return cast(
        bool,
        call_host(
            _crypto.verify_hmac, require_text(algorithm), require_text(key), to_bytes(message), require_text(signature)
        ),
    )


def jwt(algorithm: str, key: str, claims: Mapping[str, object]) -> str:
    """A JWT. The key is the shared secret for the `HS` algorithms, and a PEM private key for the others."""
    return cast(
        str, call_host(_crypto.sign_jwt, require_text(algorithm), require_text(key), _json.encode_json(dict(claims)))
    )


def verify_jwt(algorithm: str, key: str, token: str) -> Any:
    """The claims of a JWT. Raises `Error` on a wrong signature or algorithm, or outside `nbf` and `exp`."""
    return _json.decode_json(
        call_host(_crypto.verify_jwt, require_text(algorithm), require_text(key), require_text(token))
    )
