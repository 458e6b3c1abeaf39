"""The servers that the workloads call, on loopback. Each logs a line for every request."""

import asyncio
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ITEM = '{"id":7,"name":"tea","tags":["green","loose"],"price":4.5}'
DELAY_SECONDS = 0.02

NGINX_CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {{ worker_connections 4096; }}
http {{
  access_log access.log; keepalive_requests 1000000; default_type application/json;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{ listen 127.0.0.1:{port} backlog=4096; location / {{ return 200 '{body}'; }} }}
}}
"""


@dataclass(frozen=True)
class Server:
    port: int
    log: Path

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def take_count(self) -> int:
        """How many items were fetched since the last call."""
        time.sleep(0.02)  # A server logs a request after it has answered.
        count = self.log.read_bytes().count(b"GET /item")
        self.log.write_bytes(b"")
        return count


@contextmanager
def serve(directory: Path, *, slow: bool = False, body: str = ITEM) -> Iterator[Server]:
    """One nginx worker, or with `slow` a server that takes 20 ms over each request."""
    directory.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        server = Server(probe.getsockname()[1], directory / "access.log")
    (directory / "nginx.conf").write_text(NGINX_CONFIG.format(port=server.port, body=body))
    nginx = ["nginx", "-p", str(directory), "-c", "nginx.conf", "-e", "error.log"]
    with subprocess.Popen([sys.executable, __file__, str(server.port), str(server.log)] if slow else nginx) as process:
        try:
            while not _accepts(server.port):
                if process.poll() is not None:
                    raise SystemExit("a server did not start")
                time.sleep(0.01)
            yield server
        finally:
            process.terminate()


def _accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


async def _serve_slowly(port: int, log_path: str) -> None:
    reply = f"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: {len(ITEM)}\r\n\r\n{ITEM}".encode()

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                request = await reader.readuntil(b"\r\n\r\n")
                await asyncio.sleep(DELAY_SECONDS)
                log.write(request.partition(b"\r")[0] + b"\n")
                writer.write(reply)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    with Path(log_path).open("ab", buffering=0) as log:
        await (await asyncio.start_server(answer, "127.0.0.1", port)).serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve_slowly(int(sys.argv[1]), sys.argv[2]))
