"""One workload, written for each tool. A step is a GET, a status check and a check of a JSON field."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from servers import Server
from timing import Contender, expect

BENCH = Path(__file__).parent.resolve()
TAPGATE = str(Path(os.environ.get("TAPGATE", BENCH.parent / "target/release/tapgate")).resolve())

TYPESCRIPT = """import {{ check, http }} from "tapgate";

export default function (): void {{
  const api = http.surface("api");
  for (let step = 0; step < {steps}; step++) {{
    const item = api.get("/item");
    check.status(item, 200);
    check.equal(item.json().name, "tea", "scenario {index} gets tea");
  }}
}}
"""

PYTHON = """from tapgate import check, http

def run():
    api = http.surface("api")
    for _ in range({steps}):
        item = api.get("/item")
        check.status(item, 200)
        check.equal(item.json()["name"], "tea", "scenario {index} gets tea")
"""

HURL = 'GET {url}/item\n{options}HTTP 200\n[Asserts]\njsonpath "$.name" == "tea"\n\n'

K6 = """import http from "k6/http";
import {{ check }} from "k6";
export const options = {{ iterations: {scenarios}, thresholds: {{ checks: ["rate==1"] }} }};
export default function () {{
  for (let step = 0; step < {steps}; step++) {{
    check(http.get("{url}/item"), {{ status: (it) => it.status === 200, name: (it) => it.json().name === "tea" }});
  }}
}}
"""

PYTEST = """import requests

def test_{index}():
    with requests.Session() as session:
        session.trust_env = False
        for _ in range({steps}):
            item = session.get("{url}/item")
            assert item.status_code == 200
            assert item.json()["name"] == "tea"
"""

NODE = """import assert from "node:assert";
import test from "node:test";
test("scenario {index}", async () => {{
  for (let step = 0; step < {steps}; step++) {{
    const item = await fetch("{url}/item");
    assert.equal(item.status, 200);
    assert.equal((await item.json()).name, "tea");
  }}
}});
"""

BATS = """@test "scenario {index}" {{
  for _ in $(seq {steps}); do
    item=$(curl --noproxy '*' -s -w ' %{{http_code}}' {url}/item)
    [[ $item == *' 200' && $item == *'"name":"tea"'* ]]
  done
}}
"""


def registry_head(server: Server) -> str:
    return (
        f'[surfaces.api]\nurl = "{server.url}"\n[gate]\nfiles = ["{server.log}"]\nsettle = "0s"\n'
        '[lanes.runtime]\nhttp = [{ surface = "api", methods = ["GET"], paths = ["/item"] }]\n'
    )


def rust_component() -> bytes:
    subprocess.run([TAPGATE, "build", "--registry", BENCH / "registry.toml"], check=True, capture_output=True)
    return (BENCH / "guest/.tapgate/Cargo.toml.wasm").read_bytes()


@dataclass(frozen=True)
class Workload:
    scratch: Path
    server: Server
    scenarios: int
    steps: int

    def tapgate(self, language: str, *, components: int = 50) -> Contender:
        """With grants, lock, gate and reports on. Rust rows share that many distinct `components`."""
        if language == "wasm":
            wasm, directory = rust_component(), self._directory()
            for index in range(min(self.scenarios, components)):
                # A custom section makes each one a component of its own to the compile cache.
                (directory / f"scenarios/s{index}.wasm").write_bytes(wasm + bytes([0, 3, 1, ord("n"), index]))
        else:
            directory = self._write(f"scenarios/s{{index}}.{language}", TYPESCRIPT if language == "ts" else PYTHON)
        distinct = components if language == "wasm" else self.scenarios
        rows = (
            f'[scenarios.s{index}]\nsource = "scenarios/s{index % distinct}.{language}"\nlane = "runtime"\n'
            + (f"params = {{ steps = {self.steps} }}\n" if language == "wasm" else "")
            for index in range(self.scenarios)
        )
        (directory / "registry.toml").write_text(registry_head(self.server) + "".join(rows))

        def verify() -> None:
            self._verify_requests()
            events = max(directory.glob(".tapgate/runs/*/events.jsonl"), key=lambda path: path.stat().st_mtime_ns)
            expect("checks", events.read_bytes().count(b'"type":"check"'), 2 * self.scenarios * self.steps)

        return Contender("tapgate", [TAPGATE, "run"], directory, verify=verify)

    def tapgate_cold(self) -> Contender:
        contender = self.tapgate("ts")
        cache = contender.directory / "cache"
        contender.environment["TAPGATE_CACHE_DIR"] = str(cache)
        contender.before = lambda: shutil.rmtree(cache, ignore_errors=True)
        return contender

    def hurl(self, *jobs: int | None) -> list[Contender]:
        """Each step written out, and as one step repeated; `None` is Hurl's default for --jobs."""
        spelt_out = self._write("s{index}.hurl", HURL.replace("{options}", "") * self.steps)
        repeated = self._write("s{index}.hurl", HURL.replace("{options}", "[Options]\nrepeat: {steps}\n"))
        settings = [[] if count is None else ["--jobs", str(count)] for count in jobs]
        return [
            self._peer("Hurl", ["hurl", "--test", *flags, "."], directory, " ".join(flags))
            for directory in ([spelt_out, repeated] if self.steps > 1 else [spelt_out])
            for flags in settings
        ]

    def k6(self, *users: int) -> list[Contender]:
        directory = self._write("script.js", K6)
        command = ["k6", "run", "--quiet", "--no-usage-report", "--address=", f"--iterations={self.scenarios}"]
        return [self._peer("k6", [*command, f"--vus={n}", "script.js"], directory, f"{n} VUs") for n in users]

    def pytest(self) -> Contender:
        directory = self._write("test_{index}.py", PYTEST)
        return self._peer("pytest", ["pytest", "-q", "-p", "no:cacheprovider"], directory)

    def node(self) -> Contender:
        directory = self._write("s{index}.test.mjs", NODE)
        return self._peer("node --test", ["node", "--test", f"--test-concurrency={os.cpu_count()}"], directory)

    def bats(self) -> Contender:
        return self._peer("bats", ["bats", "."], self._write("s{index}.bats", BATS))

    def floor(self) -> Contender:
        directory = self._directory()
        subprocess.run(["cc", "-O2", "-o", directory / "floor", BENCH / "floor.c"], check=True)
        sizes = map(str, (self.server.port, self.scenarios, self.steps))
        return self._peer("bare sockets", ["./floor", *sizes], directory)

    def _peer(self, tool: str, argv: list[str], directory: Path, setting: str = "") -> Contender:
        return Contender(tool, argv, directory, setting, verify=self._verify_requests)

    def _verify_requests(self) -> None:
        expect("requests", self.server.take_count(), self.scenarios * self.steps)

    def _directory(self) -> Path:
        directory = Path(tempfile.mkdtemp(dir=self.scratch))
        (directory / "scenarios").mkdir()
        return directory

    def _write(self, name: str, template: str) -> Path:
        directory = self._directory()
        for index in range(self.scenarios):
            text = template.format(index=index, steps=self.steps, scenarios=self.scenarios, url=self.server.url)
            (directory / name.format(index=index)).write_text(text)
        return directory
