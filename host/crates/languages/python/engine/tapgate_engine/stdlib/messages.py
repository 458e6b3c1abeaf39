"""Converts between HTTP/1.1 as a client library writes and reads it, and the host's requests and responses."""

import re
import zlib
from dataclasses import dataclass
from typing import Any

from .callers import fail_unsupported

_DOT_SEGMENT = re.compile(r"/(\.|%2e){1,2}(/|$)|\\", re.IGNORECASE)
# The `wbits` of zlib for each coding that is applied again.
_WINDOW_BITS = {"gzip": 31, "deflate": 15}
_IRREGULAR_NAMES = {"etag": "ETag", "www-authenticate": "WWW-Authenticate"}
_BODYLESS_STATUSES = (204, 304)


@dataclass
class ParsedRequest:
    method: str
    target: str
    headers: list[tuple[str, bytes]]
    body_chunks: list[bytes]

    def get_header(self, name: str) -> bytes:
        """Returns the value in lower case, which is empty if the header is absent."""
        return next((value.lower() for actual, value in self.headers if actual.lower() == name), b"")


def parse_head(buffer: bytearray) -> ParsedRequest | None:
    """Removes the head of a request from `buffer`, if all of it is there."""
    end = buffer.find(b"\r\n\r\n")
    if end < 0:
        return None
    request_line, *lines = bytes(buffer[:end]).replace(b"\r\n ", b" ").replace(b"\r\n\t", b" ").split(b"\r\n")
    del buffer[: end + 4]
    method, _, rest = request_line.decode(errors="replace").partition(" ")
    target = rest.rpartition(" ")[0]
    if not target.startswith("/"):
        fail_unsupported(
            f"the request target of `{method} {target}` is not supported; "
            "to use a proxy, set `proxy` on the surface and not in the client"
        )
    if _DOT_SEGMENT.search(target.partition("?")[0]):
        fail_unsupported(f"the path `{target}` is not supported: the host would normalize its `.`, `..` or `\\`")
    fields = (line.partition(b":") for line in lines)
    return ParsedRequest(method, target, [(name.decode("latin-1"), value.strip()) for name, _, value in fields], [])


def parse_body(request: ParsedRequest, buffer: bytearray) -> bool:
    """Moves the body from `buffer` to `request`, and returns whether it is complete."""
    if request.get_header("transfer-encoding").endswith(b"chunked"):
        return _parse_chunks(request.body_chunks, buffer)
    length = request.get_header("content-length") or b"0"
    if not length.isdigit():
        fail_unsupported(f"the malformed `Content-Length` {length!r} is not supported")
    if len(buffer) < int(length):
        return False
    if int(length):
        request.body_chunks.append(bytes(memoryview(buffer)[: int(length)]))
        del buffer[: int(length)]
    return True


def _parse_chunks(chunks: list[bytes], buffer: bytearray) -> bool:
    while (line_end := buffer.find(b"\r\n")) >= 0:
        try:
            length = int(buffer[:line_end].partition(b";")[0], 16)
        except ValueError:
            fail_unsupported("a request body with malformed chunks is not supported")
        start = line_end + 2
        if len(buffer) < start + length + 2:
            break
        chunks.append(bytes(memoryview(buffer)[start : start + length]))
        del buffer[: start + length + 2]
        if length == 0:
            return True
    return False


def format_response(response: Any, method: str) -> tuple[bytes, bool]:
    """Returns the message, and whether its body ends only with the connection."""
    status = response.peek_status()
    headers: list[tuple[str, bytes]] = response.header_bytes()
    body = response.bytes()
    # The host decompresses a body to redact it. The client must still see the coding that the server chose.
    if (coding := response.removed_encoding()) in _WINDOW_BITS:
        body = zlib.compress(body, 1, _WINDOW_BITS[coding])
        headers = [(name, b"%d" % len(body) if name == "content-length" else value) for name, value in headers]
        headers.append(("content-encoding", coding.encode()))
    names = {name for name, _ in headers}
    has_body = method != "HEAD" and status not in _BODYLESS_STATUSES
    if has_body and "transfer-encoding" in names:
        body = (b"%x\r\n%b\r\n" % (len(body), body) if body else b"") + b"0\r\n\r\n"
    version = "HTTP/1.0" if response.version() == "HTTP/1.0" else "HTTP/1.1"
    lines = [f"{version} {status} {response.reason()}".encode()]
    lines += (_IRREGULAR_NAMES.get(name, name.title()).encode() + b": " + value for name, value in headers)
    return b"\r\n".join([*lines, b"", body]), has_body and names.isdisjoint(("content-length", "transfer-encoding"))
