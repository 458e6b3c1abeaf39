"""Makes `hashlib` deny the placeholder of a secret, whose digest is not that of the secret."""

import hashlib
import re
from typing import Any

from tapgate import _host

PLACEHOLDER_PREFIX = b"tapgatesecret"
_PLACEHOLDER_PATTERN = re.compile(PLACEHOLDER_PREFIX + rb"[0-9a-f]+")

_crypto = _host.import_interface("crypto")


class _Proxy:
    def __init__(self, target: Any) -> None:
        self._target = target

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_target"), name)


class _GuardedHash(_Proxy):
    def update(self, message: Any, /) -> None:
        reject_placeholders(message)
        self._target.update(message)

    def copy(self) -> "_GuardedHash":
        return _GuardedHash(self._target.copy())


class _GuardedConstructor(_Proxy):
    """A function would become a method in a class that stores `hashlib.sha256`, as those of PyJWT do."""

    def __call__(self, *arguments: object, **options: object) -> _GuardedHash:
        for value in (*arguments, *options.values()):
            reject_placeholders(value)
        return _GuardedHash(self._target(*arguments, **options))


def install_digest_guards() -> None:
    for name in ("new", *hashlib.algorithms_guaranteed):
        setattr(hashlib, name, _GuardedConstructor(getattr(hashlib, name)))


def reject_placeholders(message: object) -> None:
    """The host decides whether a match is a placeholder, and records the denial."""
    if isinstance(message, bytes | bytearray | memoryview):
        for placeholder in _PLACEHOLDER_PATTERN.findall(message):
            _host.call_host(_crypto.digest, "sha256", placeholder)
