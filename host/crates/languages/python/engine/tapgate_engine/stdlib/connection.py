"""What a client library takes for a TCP connection. Each request that it writes is sent by the host."""

from collections.abc import Callable
from typing import Any

from tapgate import _host

from . import client_errors, messages, scheduler, server_errors
from .callers import fail_unsupported

_http = _host.import_interface("http")

# The connections that were closed without waiting for their response. Their requests still have to be sent.
_detached_connections: set["Connection"] = set()


class Connection:
    def __init__(self, host: str, port: int, client_name: str) -> None:
        self.host = host
        self.port = port
        self.client_name = client_name
        self.tls_context: Any = None
        # Called when the connection becomes readable.
        self.on_readable: Callable[[], object] | None = None
        # Identifies the latest response to `server_errors`.
        self.response_id: int | None = None
        self._input = bytearray()
        self._output = bytearray()
        self._request: messages.ParsedRequest | None = None
        self._is_request_complete = False
        self._pending_response: Any = None
        self._pollable: Any = None
        self._error: Any = None
        self._is_response_awaited = False
        self._has_ended = False

    def start_tls(self, context: Any, server_hostname: str | None) -> None:
        context.verify_supported(self.host, server_hostname)
        self.tls_context = context

    def write_bytes(self, data: Any) -> None:
        self._input += data
        if not self._request:
            self._request = messages.parse_head(self._input)
            if self._request and self._request.get_header("expect") == b"100-continue":
                self._add_output(b"HTTP/1.1 100 Continue\r\n\r\n")
        if self._request and not self._is_request_complete and messages.parse_body(self._request, self._input):
            verify_overlap()
            self._is_request_complete = True
            self._is_response_awaited = False
            # The requests of several threads leave together, which is what a test of a race needs.
            scheduler.call_when_idle(self._start_request)
        if self._is_request_complete and self._input:
            fail_unsupported("data after the end of a request is not supported; check its `Content-Length`")

    def is_readable(self) -> bool:
        return bool(self._output or self._error or self._has_ended)

    def expect_response(self) -> None:
        """Announces that the client is about to wait, so that closing the connection cancels the request."""
        self._is_response_awaited = True

    def read_bytes(self, max_length: int) -> bytes:
        """Call it only while the connection is readable. An empty result is the end of the stream."""
        server_errors.current_response_id.set(self.response_id)
        if error := self._error:
            self._error = None
            raise client_errors.convert_error(error, self.client_name, self.host, self.port, self.tls_context)
        data = bytes(self._output[:max_length])
        del self._output[:max_length]
        return data

    def close(self) -> None:
        self._has_ended = True
        self.on_readable = None
        if self._is_request_complete and not self._is_response_awaited:
            _detached_connections.add(self)
        elif self._pending_response:
            scheduler.drop_pollable(self._pollable)
            scheduler.drop_handle(self._pending_response)
            self._pending_response = None

    def _start_request(self) -> None:
        assert self._request
        scheme = "https" if self.tls_context else "http"
        host = f"[{self.host}]" if ":" in self.host else self.host
        request = _http.Request.passthrough(
            self._request.method, f"{scheme}://{host}:{self.port}{self._request.target}"
        )
        for name, value in self._request.headers:
            request.header_bytes(name, value)
        if self._request.body_chunks:
            request.body(b"".join(self._request.body_chunks))
        self._pending_response = _http.start(request)
        self._pollable = self._pending_response.subscribe()
        scheduler.watch_pollable(self._pollable, self._finish_request)

    def _finish_request(self) -> None:
        assert self._request
        method = self._request.method
        pending_response = self._pending_response
        self._pending_response = None
        self._request = None
        self._is_request_complete = False
        _detached_connections.discard(self)
        try:
            response = _host.call_host(_http.finish, pending_response)
        except _host.Error as error:
            self._has_ended = True
            # Each client has its own exception for a stream that ends early.
            self._error = None if error.code == "disconnected" else error
            self._add_output(b"")
            return
        message, ends_connection = messages.format_response(response, method)
        self._has_ended |= ends_connection
        self.response_id = server_errors.track_response(response)
        self._add_output(message)

    def _add_output(self, data: bytes) -> None:
        self._output += data
        if self.on_readable:
            self.on_readable()


def wait_for_detached_requests() -> None:
    scheduler.wait_until(lambda: not _detached_connections)


def verify_overlap() -> None:
    """A pinned thread cannot continue until those above it yield, so their further requests would run without it."""
    threads = scheduler.running_threads
    if len(threads) > 1 and threads[-1].pinned_wait_count:
        fail_unsupported(
            "the requests of these threads cannot overlap, because they are made inside a generator, a constructor, "
            "a property or a callback of native code; make them in ordinary functions"
        )
