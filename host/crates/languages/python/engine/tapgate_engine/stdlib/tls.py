"""The module `ssl`, as far as HTTP clients need it. The host does TLS, with the settings of the surface."""

import enum
from typing import Any, NoReturn

from tapgate import log

from . import callers

# urllib3 checks these at import.
OPENSSL_VERSION = "OpenSSL 3.0.0 interface, with TLS in the host"
OPENSSL_VERSION_INFO = (3, 0, 0, 0, 0)
OPENSSL_VERSION_NUMBER = 0x30000000
HAS_ALPN = HAS_ECDH = HAS_NEVER_CHECK_COMMON_NAME = HAS_SNI = HAS_TLSv1_2 = HAS_TLSv1_3 = True

PROTOCOL_TLS = PROTOCOL_SSLv23 = 2
PROTOCOL_TLSv1 = 3
PROTOCOL_TLSv1_1 = 4
PROTOCOL_TLSv1_2 = 5
PROTOCOL_TLS_CLIENT = 16
PROTOCOL_TLS_SERVER = 17

OP_ALL = 0x80000050
OP_NO_SSLv2 = 0
OP_NO_TICKET = 0x4000
OP_NO_COMPRESSION = 0x20000
OP_NO_SSLv3 = 0x2000000
OP_NO_TLSv1 = 0x4000000
OP_NO_TLSv1_1 = 0x10000000

VERIFY_DEFAULT = 0
VERIFY_X509_STRICT = 0x20
VERIFY_X509_PARTIAL_CHAIN = 0x80000

SSL_ERROR_SSL = 1
SSL_ERROR_WANT_READ = 2
SSL_ERROR_WANT_WRITE = 3
SSL_ERROR_EOF = 8


class VerifyMode(enum.IntEnum):
    CERT_NONE = 0
    CERT_OPTIONAL = 1
    CERT_REQUIRED = 2


CERT_NONE = VerifyMode.CERT_NONE
CERT_OPTIONAL = VerifyMode.CERT_OPTIONAL
CERT_REQUIRED = VerifyMode.CERT_REQUIRED


class TLSVersion(enum.IntEnum):
    MINIMUM_SUPPORTED = -2
    MAXIMUM_SUPPORTED = -1
    SSLv3 = 0x300
    TLSv1 = 0x301
    TLSv1_1 = 0x302
    TLSv1_2 = 0x303
    TLSv1_3 = 0x304


class Purpose(enum.Enum):
    SERVER_AUTH = "1.3.6.1.5.5.7.3.1"
    CLIENT_AUTH = "1.3.6.1.5.5.7.3.2"


class SSLError(OSError):
    def __str__(self) -> str:
        return self.strerror or super().__str__()


class SSLCertVerificationError(SSLError, ValueError): ...


class SSLEOFError(SSLError): ...


class SSLSyscallError(SSLError): ...


class SSLWantReadError(SSLError): ...


class SSLWantWriteError(SSLError): ...


class SSLZeroReturnError(SSLError): ...


CertificateError = SSLCertVerificationError


class _UnsupportedClass:
    """Libraries refer to its subclasses in annotations and in `isinstance`."""

    def __init__(self, *_: object, **__: object) -> None:
        _fail_in_host(f"`ssl.{type(self).__name__}`")


class MemoryBIO(_UnsupportedClass): ...


class SSLObject(_UnsupportedClass): ...


class SSLSession(_UnsupportedClass): ...


class SSLSocket(_UnsupportedClass): ...


class SSLContext:
    def __init__(self, protocol: int = PROTOCOL_TLS) -> None:
        self.protocol = protocol
        self.check_hostname = protocol == PROTOCOL_TLS_CLIENT
        self.verify_mode = CERT_REQUIRED if self.check_hostname else CERT_NONE
        self.verify_flags = VERIFY_DEFAULT
        self.options = OP_ALL
        self.minimum_version = TLSVersion.TLSv1_2
        self.maximum_version = TLSVersion.MAXIMUM_SUPPORTED
        self.hostname_checks_common_name = True
        self.post_handshake_auth = False
        self.keylog_filename = None
        self._has_client_certificate = False
        self._has_custom_ciphers = False

    def load_verify_locations(self, cafile: object = None, capath: object = None, cadata: object = None) -> None:
        """The host trusts the surface's `ca`, or else the system's authorities."""

    def load_default_certs(self, purpose: Purpose = Purpose.SERVER_AUTH) -> None:
        """See `load_verify_locations`."""

    def set_default_verify_paths(self) -> None:
        """See `load_verify_locations`."""

    def set_alpn_protocols(self, protocols: object) -> None:
        """The host negotiates the protocol, and always speaks HTTP/1.1 to the client library."""

    def load_cert_chain(self, certfile: object, keyfile: object = None, password: object = None) -> None:
        self._has_client_certificate = True

    def set_ciphers(self, ciphers: str) -> None:
        self._has_custom_ciphers = True

    def wrap_socket(self, sock: Any, *_: object, server_hostname: str | None = None, **__: object) -> Any:
        sock.connection.start_tls(self, server_hostname)
        return sock

    def wrap_bio(self, *_: object, **__: object) -> NoReturn:
        _fail_in_host("`SSLContext.wrap_bio`")

    def verify_supported(self, host: str, server_hostname: str | None) -> None:
        """Fails on a setting that the host would not apply to a connection to `host`."""
        if self._has_client_certificate:
            callers.fail_unsupported(
                "a client certificate is not supported in the client; set the surface's `client_cert` and `client_key`"
            )
        if self._has_custom_ciphers:
            _fail_in_host("choosing the ciphers")
        is_version_limited = self.maximum_version not in (TLSVersion.MAXIMUM_SUPPORTED, TLSVersion.TLSv1_3)
        is_version_fixed = self.protocol not in (PROTOCOL_TLS, PROTOCOL_TLS_CLIENT)
        if is_version_limited or is_version_fixed or self.minimum_version > TLSVersion.TLSv1_2:
            _fail_in_host("choosing the TLS version")
        if server_hostname and server_hostname.rstrip(".").lower() != host.rstrip(".").lower():
            _fail_in_host(f"a `server_hostname` other than `{host}`")
        if self.verify_mode == CERT_NONE and host not in _reported_hosts:
            _reported_hosts.add(host)
            log.warn(f"`verify=False` has no effect: the host verifies the certificate of {host}")


_reported_hosts: set[str] = set()


def create_default_context(purpose: Purpose = Purpose.SERVER_AUTH, **_: object) -> SSLContext:
    return SSLContext(PROTOCOL_TLS_CLIENT if purpose == Purpose.SERVER_AUTH else PROTOCOL_TLS_SERVER)


def _create_unverified_context(*_: object, **__: object) -> SSLContext:
    return SSLContext(PROTOCOL_TLS)


_create_default_https_context = create_default_context
_create_stdlib_context = _create_unverified_context


def get_server_certificate(address: tuple[str, int], *_: object, **__: object) -> NoReturn:
    _fail_in_host("`ssl.get_server_certificate`")


def _fail_in_host(feature: str) -> NoReturn:
    callers.fail_unsupported(f"{feature} is not supported, because the host does TLS")
