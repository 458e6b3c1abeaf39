"""Converts the host's errors to those that each client library raises when it cannot connect.

A library learns of such an error only when it reads the response, where it would otherwise report a broken connection.
"""

import errno
import socket
from importlib import import_module
from types import SimpleNamespace
from typing import Any
from urllib.error import URLError

from tapgate import _host

from . import tls
from .callers import fail_unsupported


def convert_error(error: _host.Error, client_name: str, host: str, port: int, tls_context: Any) -> Exception:
    """A denial, a limit and an invalid request stay what they are, so that no library retries them."""
    if error.code == "certificate":
        if tls_context.verify_mode == tls.CERT_NONE or not tls_context.check_hostname:
            fail_unsupported(
                f"`verify=False` is not supported: the host verifies every certificate\n{error}\n"
                "set the surface's `ca` to the server's certificate or to its authority"
            )
        cause: OSError = tls.SSLCertVerificationError(tls.SSL_ERROR_SSL, f"[SSL: CERTIFICATE_VERIFY_FAILED] {error}")
    elif error.code == "unresolved":
        cause = socket.gaierror(socket.EAI_NONAME, error.message)
    elif error.code == "unreachable":
        cause = ConnectionRefusedError(errno.ECONNREFUSED, error.message)
    elif error.code == "failed":
        return ConnectionAbortedError(errno.ECONNABORTED, error.message)
    else:
        return error
    converted: Exception = _wrap_connect_error(cause, client_name, SimpleNamespace(host=host, port=port, ssl=True))
    if converted is not cause:
        converted.__cause__ = cause
    return converted


def _wrap_connect_error(cause: OSError, client_name: str, address: SimpleNamespace) -> Any:
    is_certificate_error = isinstance(cause, tls.SSLError)
    match client_name:
        case "urllib":
            return URLError(cause)
        case "urllib3" if not is_certificate_error:
            message = f"Failed to establish a new connection: {cause}"
            return import_module("urllib3.exceptions").NewConnectionError(f"{address.host}:{address.port}", message)
        case "httpcore":
            return import_module("httpcore").ConnectError(cause)
        case "aiohttp" if is_certificate_error:
            return import_module("aiohttp").ClientConnectorCertificateError(address, cause)
        case "aiohttp":
            return import_module("aiohttp").ClientConnectorError(address, cause)
    return cause
