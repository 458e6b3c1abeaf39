"""Gives the HTTP client libraries sockets on a `Connection`. Any other caller's socket is real, and is denied."""

import errno
import io
import socket
from typing import Any, NoReturn

from . import callers, scheduler
from .connection import Connection

_get_real_addresses = socket.getaddrinfo


class ClientSocket:
    def __init__(self, family: int = socket.AF_INET, type: int = socket.SOCK_STREAM, proto: int = 0) -> None:
        self.family = family
        self.type = type
        self.proto = proto
        self.connection: Connection
        self._timeout = socket.getdefaulttimeout()
        # Like a real socket, it stays open until it and each of its files are closed.
        self._reference_count = 1
        self._is_closed = False

    def connect(self, address: tuple[Any, ...]) -> None:
        frames = [frame for frame in callers.iterate_callers() if callers.is_client_frame(frame)]
        if frames and frames[-1].f_code.co_name == "connect":
            callers.fail_unsupported(
                "calling `connect()` is not supported: the host connects only to send a request, "
                "so the call would succeed for any address"
            )
        packages = [callers.get_module_name(frame).partition(".")[0] for frame in frames]
        client_name = next((name for name in packages if name not in ("http", "aiohappyeyeballs")), "http")
        self.connection = Connection(address[0], address[1], client_name)

    def bind(self, address: object) -> NoReturn:
        """urllib3 calls it to probe for IPv6."""
        raise OSError(errno.EADDRNOTAVAIL, f"the source address {address} is not supported in the sandbox")

    def setsockopt(self, *_: object) -> None:
        """The options of a TCP socket do not change what a request or a response contains."""

    def settimeout(self, timeout: float | None) -> None:
        if timeout is not None and timeout < 0:
            raise ValueError("Timeout value out of range")
        self._timeout = timeout

    def gettimeout(self) -> float | None:
        return self._timeout

    def setblocking(self, is_blocking: bool) -> None:
        self._timeout = None if is_blocking else 0

    def fileno(self) -> int:
        return -1

    def getpeername(self) -> tuple[str, int]:
        return self.connection.host, self.connection.port

    def getsockname(self) -> tuple[str, int]:
        return "0.0.0.0", 0

    def getpeercert(self, binary_form: bool = False) -> NoReturn:
        callers.fail_unsupported("reading the server's certificate is not supported, because the host does TLS")

    def send(self, data: Any) -> int:
        self.connection.write_bytes(data)
        return memoryview(data).nbytes

    def sendall(self, data: Any) -> None:
        self.connection.write_bytes(data)

    def wait_until_readable(self) -> None:
        self.connection.expect_response()
        if not scheduler.wait_until(self.connection.is_readable, self._timeout):
            raise TimeoutError("timed out")

    def recv(self, max_length: int) -> bytes:
        self.wait_until_readable()
        return self.connection.read_bytes(max_length)

    def makefile(self, mode: str, *_: object) -> io.BufferedReader:
        if mode != "rb":
            callers.fail_unsupported(f"`makefile({mode!r})` is not supported on the socket of an HTTP client")
        self._reference_count += 1
        return _ResponseReader(self)

    def shutdown(self, _: int) -> None:
        self.connection.close()

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self.release_reference()

    def release_reference(self) -> None:
        self._reference_count -= 1
        if self._reference_count == 0 and hasattr(self, "connection"):
            self.connection.close()


class _RawReader(io.RawIOBase):
    def __init__(self, client_socket: ClientSocket) -> None:
        self._sock = client_socket

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._sock.recv(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        if not self.closed:
            super().close()
            self._sock.release_reference()


class _ResponseReader(io.BufferedReader):
    """Waits for a response outside the native reader, inside which a thread could not be suspended."""

    def __init__(self, client_socket: ClientSocket) -> None:
        super().__init__(_RawReader(client_socket))
        self._socket = client_socket
        self._has_response = False

    def readline(self, size: int | None = -1, /) -> bytes:
        if not self._has_response:
            self._socket.wait_until_readable()
            self._has_response = True
        return super().readline(size)


def install_sockets() -> None:
    socket.socket.__new__ = staticmethod(_create_socket)  # type: ignore[assignment]
    socket.getaddrinfo = get_addresses


def _create_socket(socket_class: Any, *arguments: Any, **keywords: Any) -> Any:
    if callers.is_called_by_client():
        return ClientSocket(*arguments, **keywords)
    return socket.SocketType.__new__(socket_class)


def get_addresses(host: Any, port: Any, *arguments: Any, **keywords: Any) -> list[Any]:
    """A client's name stays unresolved, since the host authorizes a request by it."""
    if callers.is_called_by_client():
        return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (host, int(port)))]
    return _get_real_addresses(host, port, *arguments, **keywords)


def deny_socket() -> NoReturn:
    socket.SocketType()
    raise AssertionError("the host did not deny a socket")
