"""HTTP requests, under the lane's `http` rules."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypedDict, Unpack, cast

from . import _host, _json
from ._headers import HeaderName, Headers
from ._host import call_host, require_text, to_bytes
from ._opaque import NonBooleanHandle

_http = _host.import_interface("http")

Scalar = str | int | float | bool
Fields = Mapping[str, Scalar | Sequence[Scalar] | None] | Sequence[tuple[str, Scalar]]
Part = str | bytes | tuple[str, str | bytes] | tuple[str, str | bytes, str]


class Options(TypedDict, total=False):
    """What a request may carry. It has at most one of `json`, `form`, `multipart` and `body`."""

    headers: Mapping[str, str] | None
    query: Fields | None
    """A list repeats its name, and None leaves it out."""
    json: object
    form: Fields | None
    multipart: Mapping[str, Part] | Sequence[tuple[str, Part]] | None
    """A part is its contents, `(filename, contents)` or `(filename, contents, content_type)`."""
    body: str | bytes | None
    auth: tuple[str, str] | None
    """The user and password of Basic authentication."""
    redirect: bool
    """False returns a redirect instead of following it."""
    timeout: float | None
    """Seconds for the whole exchange."""


class Message:
    """The headers and body of a response, or of a delivery to the inbox."""

    __slots__ = ("_handle",)

    def __init__(self, handle: Any) -> None:
        self._handle = handle

    def header(self, name: str) -> str | None:
        """A header's values, joined by `, `. The name may be in any letter case."""
        return cast("str | None", self._handle.header(require_text(name)))

    def text(self) -> str:
        """The body, decoded by its declared charset, or else as UTF-8."""
        return cast(str, self._handle.text())

    def json(self) -> Any:
        """The body as JSON. Raises ValueError when it is not."""
        return _json.decode_json(self._handle.text())

    def bytes(self) -> bytes:
        """The body."""
        return cast(bytes, self._handle.bytes())


class Response(Message, NonBooleanHandle):
    """A whole response, with every secret redacted."""

    __slots__ = ()
    _misuse_message = "a response is {}; check its `status`"

    @property
    def status(self) -> int:
        return cast(int, self._handle.status())

    @property
    def url(self) -> str:
        """The URL that answered, after redirects."""
        return cast(str, self._handle.url())

    @property
    def headers(self) -> dict[str, str]:
        """Every header by its name in any letter case, repeated ones joined by `, `. The keys are in lower case."""
        return Headers({HeaderName(name): self._handle.header(name) for name, _ in self._handle.headers()})

    @property
    def version(self) -> str:
        """The protocol, such as `HTTP/1.1`."""
        return cast(str, self._handle.version())

    def __repr__(self) -> str:
        # Reading `status` here would mark a 5xx response as handled by the scenario.
        return f"<Response from {self.url}>"


class _SetterRecorder:
    """Replaces the host's request, and records each call with its arguments, which are immutable."""

    def __init__(self) -> None:
        self.calls: list[tuple[str, tuple[object, ...]]] = []

    def __getattr__(self, setter: str) -> Callable[..., None]:
        return lambda *arguments: self.calls.append((setter, arguments))


class Request:
    """A request that is ready for `http.all`. Later changes to its options reach neither a first send nor a repeat."""

    def __init__(self, client: "Client", method: str, path: str, options: Options) -> None:
        recorder = _SetterRecorder()
        _configure_request(recorder, options)
        self._setter_calls = recorder.calls
        self._client = client
        self._header_revision = client._header_revision
        self._method = require_text(method)
        self._path = require_text(path)
        self._unsent = [self._build_handle()]

    def _take_handle(self) -> Any:
        """Returns an unsent request resource. Sending consumes it."""
        return self._unsent.pop() if self._unsent else self._build_handle()

    def _build_handle(self) -> Any:
        if self._client._header_revision != self._header_revision:
            raise TypeError(
                "`set_header` was called after `prepare`, so the request cannot be repeated; prepare it again"
            )
        request = _http.Request(self._client._handle, self._method, self._path)
        for setter, arguments in self._setter_calls:
            getattr(request, setter)(*arguments)
        return request


class Client:
    """A base URL, default headers and a cookie jar of its own. Any status is a response."""

    def __init__(self, handle: Any, headers: Mapping[str, str] | None = None) -> None:
        self._handle = handle
        self._header_revision = 0
        for name, value in (headers or {}).items():
            self.set_header(name, value)

    @property
    def base_url(self) -> str:
        """Without a final slash; empty on a client for full URLs."""
        return cast(str, self._handle.base_url())

    def set_header(self, name: str, value: str) -> None:
        """Sets a header on every later request."""
        self._handle.set_header(require_text(name), require_text(value))
        self._header_revision += 1

    def request(self, method: str, path: str, **options: Unpack[Options]) -> Response:
        return self._send_request(method, path, options)

    def prepare(self, method: str, path: str, **options: Unpack[Options]) -> Request:
        """Describes a request without sending it."""
        return Request(self, method, path, options)

    def get(self, path: str, **options: Unpack[Options]) -> Response:
        return self._send_request("GET", path, options)

    def post(self, path: str, **options: Unpack[Options]) -> Response:
        return self._send_request("POST", path, options)

    def put(self, path: str, **options: Unpack[Options]) -> Response:
        return self._send_request("PUT", path, options)

    def patch(self, path: str, **options: Unpack[Options]) -> Response:
        return self._send_request("PATCH", path, options)

    def delete(self, path: str, **options: Unpack[Options]) -> Response:
        return self._send_request("DELETE", path, options)

    def head(self, path: str, **options: Unpack[Options]) -> Response:
        return self._send_request("HEAD", path, options)

    def _send_request(self, method: str, path: str, options: Options) -> Response:
        request = _http.Request(self._handle, require_text(method), require_text(path))
        _configure_request(request, options)
        return Response(call_host(_http.send, request))


def surface(name: str, *, headers: Mapping[str, str] | None = None) -> Client:
    """A client whose requests give a path under a surface of the registry."""
    return Client(call_host(_http.Client.surface, require_text(name)), headers)


def client(*, headers: Mapping[str, str] | None = None) -> Client:
    """A client for full URLs."""
    return Client(_http.Client(), headers)


def all(requests: Iterable[Request]) -> list[Response]:
    """Sends requests concurrently and returns the responses in order. Raises the first error among them."""
    results = _http.send_all([request._take_handle() for request in requests])
    errors = [_host.create_error(result.value) for result in results if isinstance(result.value, _host.types.Error)]
    if errors:
        raise errors[0]
    return [Response(result.value) for result in results]


def _configure_request(request: Any, options: Options) -> None:
    if not options:
        return
    if unknown := options.keys() - Options.__optional_keys__:
        valid_options = ", ".join(sorted(Options.__optional_keys__))
        raise TypeError(f"a request has no option `{min(unknown)}`; use one of: {valid_options}")
    for name, value in (options.get("headers") or {}).items():
        request.header(require_text(name), require_text(value))
    for name, value in _encode_fields(options.get("query")):
        request.query(name, value)
    if auth := options.get("auth"):
        credentials = _host.require_texts(auth)
        if len(credentials) != 2:
            raise TypeError(f"`auth` must be (user, password), but its length is {len(credentials)}")
        request.basic_auth(*credentials)
    if not isinstance(follows_redirects := options.get("redirect", True), bool):
        raise TypeError(f"`redirect` must be True or False, not {follows_redirects!r}")
    request.follow_redirects(follows_redirects)
    if (timeout := options.get("timeout")) is not None:
        request.timeout(_host.to_milliseconds(timeout))
    _add_body(request, options)


def _add_body(request: Any, options: Options) -> None:
    body_options = [kind for kind in ("json", "form", "multipart", "body") if options.get(kind) is not None]
    if len(body_options) > 1:
        raise TypeError(f"a request has one body, not both `{body_options[0]}` and `{body_options[1]}`")
    if (document := options.get("json")) is not None:
        request.json_body(_json.encode_json(document))
    for name, value in _encode_fields(options.get("form")):
        request.form(name, value)
    for name, part in _get_entries(options.get("multipart")):
        _add_part(request, require_text(name), part)
    if (body := options.get("body")) is not None:
        request.body(to_bytes(body))


def _add_part(request: Any, name: str, part: Any) -> None:
    match part:
        case tuple((filename, contents)):
            content_type = None
        case tuple((filename, contents, content_type)):
            pass
        case tuple():
            raise TypeError(f"the part `{name}` must be (filename, contents) or (filename, contents, content_type)")
        case contents:
            filename = None
            content_type = None
    request.part(
        name, to_bytes(contents), filename and require_text(filename), content_type and require_text(content_type)
    )


def _get_entries(entries: Any) -> Iterable[tuple[str, Any]]:
    return entries.items() if isinstance(entries, Mapping) else entries or ()


def _encode_fields(fields: Fields | None) -> Iterator[tuple[str, str]]:
    for name, values in _get_entries(fields):
        for value in values if isinstance(values, list | tuple) else (values,):
            if value is not None:
                yield (
                    require_text(name),
                    _json.encode_json(value) if isinstance(value, int | float) else require_text(value),
                )
