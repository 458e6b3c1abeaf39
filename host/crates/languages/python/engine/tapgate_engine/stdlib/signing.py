"""Makes `hmac` sign in the host when its key is the placeholder of a secret."""

import copy
import hashlib
import hmac
from typing import Any, Self

from tapgate import _host

from .callers import fail_unsupported
from .digests import PLACEHOLDER_PREFIX, reject_placeholders

_crypto = _host.import_interface("crypto")

_ALGORITHMS = ("sha1", "sha256", "sha384", "sha512")

_initialize_in_guest = hmac.HMAC._HMAC__init  # type: ignore[attr-defined]
_update_message = hmac.HMAC.update
_compute_digest_in_guest = hmac.digest


class _HostHmac:
    """Takes the place of the native object inside `hmac.HMAC`."""

    def __init__(self, key: bytes, algorithm: str) -> None:
        self.name = f"hmac-{algorithm}"
        self._key = key.decode(errors="replace")
        self._algorithm = algorithm
        self._message = bytearray()

    def update(self, message: Any) -> None:
        self._message += message

    def copy(self) -> Self:
        return copy.deepcopy(self)

    def hexdigest(self) -> str:
        return str(_host.call_host(_crypto.hmac, self._algorithm, self._key, bytes(self._message)))

    def digest(self) -> bytes:
        return bytes.fromhex(self.hexdigest())


def install_signing() -> None:
    hmac.HMAC._HMAC__init = _initialize_hmac  # type: ignore[attr-defined]
    hmac.HMAC.update = _update_hmac  # type: ignore[method-assign]
    hmac.digest = _compute_digest


def _initialize_hmac(self: Any, key: bytes, message: Any, digestmod: Any) -> None:
    if PLACEHOLDER_PREFIX not in key:
        reject_placeholders(message)
        _initialize_in_guest(self, key, message, digestmod)
        return
    hasher = hashlib.new(digestmod) if isinstance(digestmod, str) else getattr(digestmod, "new", digestmod)()
    if hasher.name not in _ALGORITHMS:
        fail_unsupported(f"an HMAC with a secret does not support {hasher.name}; use {', '.join(_ALGORITHMS)}")
    self._hmac = _HostHmac(key, hasher.name)
    self._inner = self._outer = None
    self.digest_size = hasher.digest_size
    self.block_size = hasher.block_size
    if message is not None:
        self.update(message)


def _update_hmac(self: Any, msg: Any) -> None:
    reject_placeholders(msg)
    _update_message(self, msg)


def _compute_digest(key: Any, msg: Any, digest: Any) -> bytes:
    if not isinstance(key, str) and PLACEHOLDER_PREFIX in bytes(key):
        return hmac.new(bytes(key), msg, digest).digest()
    reject_placeholders(msg)
    return _compute_digest_in_guest(key, msg, digest)
