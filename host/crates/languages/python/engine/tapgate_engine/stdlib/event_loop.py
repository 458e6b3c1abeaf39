"""An asyncio event loop on the scheduler, with transports for the HTTP client libraries."""

import _threading_local
import asyncio
import sys
from asyncio import unix_events
from typing import Any

from . import background_errors, callers, scheduler, sockets


class EventLoop(asyncio.BaseEventLoop):
    has_instances = False
    _ready: Any
    _stopping: bool

    def __init__(self) -> None:
        super().__init__()
        self._selector = self
        EventLoop.has_instances = True

    def default_exception_handler(self, context: dict[str, Any]) -> None:
        super().default_exception_handler(context)
        background_errors.report_loop_error(context)

    def select(self, timeout: float | None) -> list[Any]:
        """With a `timeout` of 0, callbacks are ready already, and requests and threads get one turn."""
        if timeout == 0:
            scheduler.wait_for_timeout(0)
        else:
            scheduler.wait_until(lambda: self._ready, timeout)
        return []

    def _process_events(self, events: list[Any]) -> None:
        """The scheduler has called the callbacks of the pollables."""

    def _write_to_self(self) -> None:
        """`select` sees a callback that another thread has added."""

    async def getaddrinfo(self, host: Any, port: Any, **options: Any) -> list[Any]:
        return sockets.get_addresses(host, port, **options)

    async def sock_connect(self, sock: Any, address: Any) -> None:
        sock.connect(address)

    async def create_connection(
        self, protocol_factory: Any, *_: object, sock: Any = None, ssl: Any = None, **options: Any
    ) -> tuple[asyncio.Transport, Any]:
        if not isinstance(sock, sockets.ClientSocket):
            sockets.deny_socket()
        if ssl:
            ssl.wrap_socket(sock, server_hostname=options.get("server_hostname"))
        protocol = protocol_factory()
        transport = ClientTransport(self, sock, protocol)
        protocol.connection_made(transport)
        return transport, protocol

    def add_signal_handler(self, *_: object) -> None:
        raise NotImplementedError("the sandbox has no signals")

    async def _make_subprocess_transport(self, *_: object, **__: object) -> None:
        callers.fail_unsupported("asyncio subprocesses are not supported; use `app.call` or `tapgate.docker`")


class ClientTransport(asyncio.Transport):
    def __init__(self, loop: EventLoop, client_socket: sockets.ClientSocket, protocol: Any) -> None:
        self.connection = client_socket.connection
        super().__init__({"peername": client_socket.getpeername(), "sslcontext": self.connection.tls_context})
        self._loop = loop
        self._protocol = protocol
        self._is_closing = False
        self.connection.on_readable = lambda: loop.is_closed() or loop.call_soon(self._deliver_output)

    def write(self, data: Any) -> None:
        self.connection.write_bytes(data)
        self.connection.expect_response()

    def get_write_buffer_size(self) -> int:
        return 0

    def pause_reading(self) -> None:
        """A response is delivered at once, so there is nothing to hold back."""

    def resume_reading(self) -> None:
        """See `pause_reading`."""

    def is_closing(self) -> bool:
        return self._is_closing

    def close(self) -> None:
        if not self._is_closing:
            self._is_closing = True
            self.connection.close()
            if not self._loop.is_closed():
                self._loop.call_soon(self._protocol.connection_lost, None)

    abort = close

    def _deliver_output(self) -> None:
        while not self._is_closing and self.connection.is_readable():
            try:
                data = self.connection.read_bytes(sys.maxsize)
            except BaseException as error:
                # aiohttp would wrap an error that `connection_lost` receives.
                self._protocol.set_exception(error)
                data = b""
            if data:
                self._protocol.response_id = self.connection.response_id
                self._protocol.data_received(data)
            else:
                self.close()


class _ThreadState(_threading_local.local):
    """Replaces that of asyncio's policy, which all cooperative threads would share."""

    _loop = None
    _set_called = False


def install_event_loop() -> None:
    for module in (asyncio, unix_events):
        vars(module).update(EventLoop=EventLoop, SelectorEventLoop=EventLoop)
    policy_class: Any = unix_events._UnixDefaultEventLoopPolicy
    policy_class._loop_factory = EventLoop
    policy_class._Local = _ThreadState
