"""The network backend of `httpx.AsyncClient`. It replaces that of anyio, which would do TLS itself."""

import asyncio
from importlib import import_module
from typing import Any, Self

from .callers import fail_unsupported
from .connection import Connection


class AsyncStream:
    """Implements `httpcore.AsyncNetworkStream`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        if not self._connection.is_readable():
            loop = asyncio.get_running_loop()
            readable = asyncio.Event()
            self._connection.on_readable = lambda: None if loop.is_closed() else readable.set()
            self._connection.expect_response()
            try:
                async with asyncio.timeout(timeout):
                    await readable.wait()
            except TimeoutError as error:
                raise import_module("httpcore").ReadTimeout(error) from error
        return self._connection.read_bytes(max_bytes)

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._connection.write_bytes(buffer)

    async def aclose(self) -> None:
        self._connection.close()

    async def start_tls(self, ssl_context: Any, server_hostname: str | None = None, timeout: object = None) -> Self:
        self._connection.start_tls(ssl_context, server_hostname)
        return self

    def get_extra_info(self, info: str) -> Any:
        connection = self._connection
        return {"is_readable": connection.is_readable(), "server_addr": (connection.host, connection.port)}.get(info)


async def connect_tcp(
    backend: object, host: str, port: int, local_address: str | None = None, **_: object
) -> AsyncStream:
    if local_address:
        fail_unsupported(f"the source address {local_address} is not supported in the sandbox")
    return AsyncStream(Connection(host, port, "httpcore"))
