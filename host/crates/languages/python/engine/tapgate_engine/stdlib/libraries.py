"""The few changes that each client library needs, which are applied right after its import."""

import http.client
import os
import sys
from collections.abc import Callable, Sequence
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from . import async_streams, scheduler
from .server_errors import observe_status


def _patch_certifi(module: Any) -> None:
    """The original needs package data, which a released scenario does not have."""
    module.where = lambda: os.path.join(os.path.dirname(module.__file__), "cacert.pem")


def _patch_requests_adapters(module: Any) -> None:
    """The default bundle need not exist, since the host verifies certificates."""
    configure_verification = module.HTTPAdapter.cert_verify

    def cert_verify(self: Any, conn: Any, url: str, verify: object, cert: object) -> None:
        lacks_bundle = verify is True and not os.access(module.DEFAULT_CA_BUNDLE_PATH, os.F_OK)
        configure_verification(self, conn, url, False if lacks_bundle else verify, cert)
        if lacks_bundle:
            conn.cert_reqs = "CERT_REQUIRED"

    module.HTTPAdapter.cert_verify = cert_verify


def _patch_urllib3_wait(module: Any) -> None:
    def wait_for_socket(sock: Any, read: bool = False, write: bool = False, timeout: float | None = None) -> bool:
        connection = sock.connection
        return write or (
            connection.is_readable() if timeout == 0 else scheduler.wait_until(connection.is_readable, timeout)
        )

    module.wait_for_socket = wait_for_socket


def _get_aiohttp_response_id(response: Any) -> Any:
    return getattr(response._protocol, "response_id", None)


_PATCHES: dict[str, Callable[[Any], None]] = {
    "aiohttp.client_reqrep": lambda module: observe_status(module.ClientResponse, "status", _get_aiohttp_response_id),
    "certifi.core": _patch_certifi,
    "httpcore._backends.anyio": lambda module: setattr(module.AnyIOBackend, "connect_tcp", async_streams.connect_tcp),
    "httpx._models": lambda module: observe_status(module.Response, "status_code"),
    "requests.adapters": _patch_requests_adapters,
    "requests.models": lambda module: observe_status(module.Response, "status_code"),
    "urllib3.response": lambda module: observe_status(module.HTTPResponse, "status"),
    "urllib3.util.wait": _patch_urllib3_wait,
}


class _PatchingLoader(Loader):
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _PATCHES[module.__name__](module)


class _PatchingFinder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _PATCHES:
            return None
        specs = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
        if spec := next(filter(None, specs), None):
            spec.loader = _PatchingLoader(spec.loader)
        return spec


def install_library_patches() -> None:
    observe_status(http.client.HTTPResponse, "status")
    observe_status(http.client.HTTPResponse, "code")
    sys.meta_path.insert(0, _PatchingFinder())
