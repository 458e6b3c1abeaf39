"""The application of wide.py: large bodies, a form and webhooks. It prints its port, and serves until it is ended."""

import hmac
import json
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

BODY_BYTES = 50_000_000
# Of about 10 MB together.
ORDERS = 62_000
LINE = "2031-05-04 12:00:07 GET /menu/thé-vert answered 200 in 12 ms\n".encode()
FORM = b"""<label>Name <input id="guest"></label><h1 id="greeting">nobody</h1>
<button onclick="greeting.textContent = guest.value">Greet</button>"""


def orders(last_note: str, *, sort_keys: bool = False) -> bytes:
    listed = [
        {
            "id": number,
            "sku": f"thé-{number * 7919:09x}",
            "paid": number % 3 == 0,
            "lines": [{"count": number % 7, "price": number % 997 / 4}, {"count": 1, "price": None}],
            "note": last_note if number == ORDERS - 1 else 'say "hello"',
        }
        for number in range(ORDERS)
    ]
    return json.dumps(listed, sort_keys=sort_keys, ensure_ascii=False).encode()


PAGES = {
    "/text": ("text/plain; charset=utf-8", (LINE * (BODY_BYTES // len(LINE) - 1) + b"the end").rjust(BODY_BYTES)),
    "/orders": ("application/json", orders("the end")),
    "/reordered": ("application/json", orders("the end", sort_keys=True)),
    "/changed": ("application/json", orders("another end")),
    "/form": ("text/html", FORM),
}


def notify(inbox: str) -> None:
    url = urlsplit(inbox)
    connection = HTTPConnection(url.netloc)
    for number in range(1000):
        body = json.dumps({"order": number}).encode()
        connection.request("POST", url.path, body, {"x-signature": hmac.digest(b"key", body, "sha256").hex()})
        connection.getresponse().read()
    connection.close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.answer(*PAGES.get(self.path, ("text/plain", b"")))

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        if self.path == "/notify":
            notify(body.decode())
        self.answer("application/json", str(len(body)).encode())

    def answer(self, kind: str, body: bytes) -> None:
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        print(server.server_port, flush=True)
        server.serve_forever()
