"""Times tapgate beside its peers and prints one table. Usage: run.py [GROUP...]"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from existing_suites import JEST, NODE_TEST, PYTEST, ExistingSuite
from servers import Server, serve
from suites import BENCH, TAPGATE, Workload
from timing import Contender, fastest, race

ROUNDS = int(os.environ.get("ROUNDS", "9"))


@dataclass(frozen=True)
class Row:
    """`target` is how many times faster than the fastest of `peers` tapgate should be."""

    title: str
    ours: Contender
    peers: list[Contender]
    target: float | None

    def __str__(self) -> str:
        peer = fastest(self.peers)
        ratio = peer.median / self.ours.median
        goal = "" if self.target is None else f"{self.target:.3g}x, {'met' if ratio >= self.target else '**missed**'}"
        name = f"{peer.tool} ({peer.setting})" if peer.setting else peer.tool
        return f"| {self.title} | {figure(self.ours)} | {name} | {figure(peer)} | {ratio:.2f}x | {goal} |"


def figure(contender: Contender) -> str:
    memory = f", {contender.peak_bytes >> 20} MiB" if contender.peak_bytes else ""
    return f"{contender.median * 1000:,.0f} ms{memory}"


def steps(scratch: Path, server: Server) -> Iterator[Row]:
    load = Workload(scratch, server, 1, 10_000)
    rust, typescript, floor = load.tapgate("wasm"), load.tapgate("ts"), load.floor()
    peers = load.hurl(None) + load.k6(1)
    race([rust, typescript, floor, *peers], ROUNDS)
    yield Row("`steps`, Rust", rust, peers, 2)
    yield Row("`steps`, Rust, against the floor", rust, [floor], 1 / 1.15)
    yield Row("`steps`, TypeScript", typescript, peers, 1.5)


def suite(scratch: Path, server: Server) -> Iterator[Row]:
    load = Workload(scratch, server, 50, 20)
    rust, typescript, python, cold = load.tapgate("wasm"), load.tapgate("ts"), load.tapgate("py"), load.tapgate_cold()
    peers, pytest, node, bats = load.hurl(None, 4, 16) + load.k6(2, 16), load.pytest(), load.node(), load.bats()
    shared, floor = load.tapgate("wasm", components=1), load.floor()
    race([rust, shared, floor, typescript, python, cold, pytest, node, bats, *peers], ROUNDS)
    yield Row("`suite`, Rust, 50 components", rust, peers, 2)
    yield Row("`suite`, Rust, 50 rows of one component", shared, peers, 2)
    yield Row("`suite`, Rust, 50 components, against the floor", rust, [floor], 1 / 1.15)
    yield Row("`suite`, TypeScript", typescript, peers, 1.5)
    yield Row("`suite`, Python", python, [pytest], 2)
    yield Row("`suite`, TypeScript, against a process per scenario", typescript, [node, bats], 100)
    yield Row("`suite`, TypeScript, empty cache", cold, [node], 8)


def slow(scratch: Path, _: Server) -> Iterator[Row]:
    with serve(scratch / "slow", slow=True) as server:
        load = Workload(scratch, server, 50, 20)
        ours, defaults, equal = load.tapgate("ts"), load.hurl(None)[:1], load.hurl(16)
        race([ours, *defaults, *equal], 3)
    yield Row("`suite`, 20 ms a request, default jobs", ours, defaults, 5)
    yield Row("`suite`, 20 ms a request, 16 jobs each", ours, equal, 1)


def many(scratch: Path, server: Server) -> Iterator[Row]:
    load = Workload(scratch, server, 1000, 1)
    rust, typescript, hurl, pytest = load.tapgate("wasm"), load.tapgate("ts"), load.hurl(None, 4, 16), load.pytest()
    race([rust, typescript, pytest, *hurl], ROUNDS)
    yield Row("`many`, 50 Rust components", rust, hurl, 1)
    yield Row("`many`, 1,000 TypeScript files", typescript, [pytest], 5)


def edit(scratch: Path, server: Server) -> Iterator[Row]:
    load = Workload(scratch, server, 1, 1)
    typescript, python, node, k6, pytest = (
        load.tapgate("ts"),
        load.tapgate("py"),
        load.node(),
        load.k6(1),
        load.pytest(),
    )

    def edit_before(contender: Contender, file: str, comment: str) -> None:
        path = contender.directory / file
        contender.before = lambda: path.write_text(f"{path.read_text()}{comment} {os.urandom(4).hex()}\n")

    edit_before(typescript, "scenarios/s0.ts", "//")
    edit_before(python, "scenarios/s0.py", "#")
    edit_before(pytest, "test_0.py", "#")
    race([typescript, python, node, pytest, *k6], 2 * ROUNDS)
    yield Row("Edit to verdict, TypeScript", typescript, [node], 5)
    yield Row("Edit to verdict, TypeScript", typescript, k6, 2)
    yield Row("Edit to verdict, Python", python, [pytest], 3)


def existing(scratch: Path, server: Server) -> Iterator[Row]:
    with serve(scratch / "delayed", slow=True) as delayed_server:
        for title, workload, workload_server in [
            ("pytest, 20 files of 10 tests, 20 ms a request", ExistingSuite(PYTEST, 20, 10, 1), delayed_server),
            ("pytest, 20 files of 10 tests", ExistingSuite(PYTEST, 20, 10, 1), server),
            ("pytest, one test", ExistingSuite(PYTEST, 1, 1, 1), server),
            ("`node:test`, 50 files of 10 tests", ExistingSuite(NODE_TEST, 50, 10, 1), server),
            ("`node:test`, one test of 3,000 steps", ExistingSuite(NODE_TEST, 1, 1, 3000), server),
            ("Jest, 50 files of 10 tests", ExistingSuite(JEST, 50, 10, 1), server),
            ("Jest, one test", ExistingSuite(JEST, 1, 1, 1), server),
        ]:
            ours, peers = workload.create_contenders(scratch, workload_server)
            race([ours, *peers], 3)
            yield Row(title, ours, peers, 2)


def gate(scratch: Path, _: Server) -> Iterator[Row]:
    def as_json(n: int, level: str, message: str, request: str) -> str:
        return f'{{"level":"{level}","time":{1700000000 + n},"msg":"{message}","request":"{request}"}}\n'

    def in_colour(n: int, level: str, message: str, request: str) -> str:
        return f"\x1b[2m{1700000000 + n}\x1b[0m \x1b[32m{level.upper()}\x1b[0m {message} request={request}\n"

    yield Row("The gate, 1 GB", *scan(scratch / "gate", as_json), 1)
    yield Row("The gate, 1 GB, with four colour codes in each line", *scan(scratch / "colour", in_colour), None)


def scan(directory: Path, line: Callable[[int, str, str, str], str]) -> tuple[Contender, list[Contender]]:
    """The adapter rotates a finished 1 GB file into the window, so that writing it is not timed."""
    (directory / "scenarios").mkdir(parents=True)
    lines = (
        line(n, "info" if n % 9 else "warn", f"GET /orders/{n * 7919} took {n % 97} ms", f"{n * 2654435761:032x}")
        for n in range(100_000)
    )
    block = "".join(lines).encode()
    with (directory / "window.log").open("wb") as window:
        for _block in range(10**9 // len(block)):
            window.write(block)
        window.write(b"FATAL at the very end\n")
    (directory / "scenarios/it.ts").write_text('import { check } from "tapgate"; export default () => check.ok(true);')
    (directory / "registry.toml").write_text(
        f'[app]\nadapter = ["{BENCH / "rotate.sh"}"]\n[gate]\nfiles = ["app.log"]\nsettle = "0s"\n'
        '[lanes.l]\n[scenarios.it]\nsource = "scenarios/it.ts"\nlane = "l"\n'
    )

    def empty_log() -> None:
        (directory / "app.log").unlink(missing_ok=True)
        (directory / "app.log").touch()

    def verify() -> None:
        tap = max(directory.glob(".tapgate/runs/*/run.tap"), key=lambda path: path.stat().st_mtime_ns).read_text()
        if "FATAL at the very end" not in tap:
            raise SystemExit(f"the gate missed the line:\n{tap}")

    ours = Contender("tapgate", [TAPGATE, "run"], directory, exit_code=1, before=empty_log, verify=verify)
    patterns = ["FATAL", "CRITICAL", '"level":60', '"critical":true']
    ripgrep = Contender(
        "ripgrep", ["rg", "-cF", *(f"-e{it}" for it in patterns), "window.log"], directory, "4 literals"
    )
    race([ours, ripgrep], ROUNDS)
    ours.measure_memory()
    return ours, [ripgrep]


def scale(scratch: Path, server: Server) -> Iterator[Row]:
    def audit(rows: int) -> Contender:
        directory = Workload(scratch, server, rows, 1).tapgate("ts").directory
        return Contender("tapgate", [TAPGATE, "audit", "--against", "registry.toml"], directory)

    pairs = {
        "10,000 cases": [Workload(scratch, server, count, 1).tapgate("wasm") for count in (10_000, 1000)],
        "100,000 checks": [Workload(scratch, server, 1, count).tapgate("wasm") for count in (50_000, 5000)],
        "Auditing 10,000 rows": [audit(10_000), audit(1000)],
    }
    for title, (large, small) in pairs.items():
        small.setting = "a tenth"
        race([large, small], 5)
        large.measure_memory()
        small.measure_memory()
        yield Row(title, large, [small], 1 / 11)


def sidecars(_scratch: Path, _: Server) -> Iterator[Row]:
    directory = BENCH / "sidecars"
    subprocess.run(["./setup.sh"], cwd=directory, check=True, capture_output=True)
    ours = Contender("tapgate", ["./tapgate.sh", TAPGATE], directory)
    peers = [Contender("Testcontainers", ["./testcontainers.sh", n], directory, f"{n} workers") for n in "0248"]
    race([ours, *peers], 3)
    yield Row("Eight sidecar cases", ours, peers, 2)


def prove_checks_run(scratch: Path) -> None:
    """Every tool must fail against a server that gives the wrong field."""
    with serve(scratch / "wrong", body='{"name":"coffee"}') as server:
        load = Workload(scratch, server, 1, 2)
        ours = [load.tapgate(language) for language in ("wasm", "ts", "py")]
        for contender in [*ours, *load.hurl(None), *load.k6(1), load.pytest(), load.node(), load.bats(), load.floor()]:
            if contender.execute()[0] == 0 or server.take_count() == 0:
                raise SystemExit(f"{contender.tool} does not check what it fetches")


def main() -> None:
    everything: list[Callable[[Path, Server], Iterator[Row]]] = [
        steps,
        suite,
        slow,
        many,
        edit,
        existing,
        sidecars,
        gate,
        scale,
    ]
    groups = {group.__name__: group for group in everything}
    if unknown := set(sys.argv[1:]) - set(groups):
        raise SystemExit(f"no group {unknown.pop()}; there are: {', '.join(groups)}")
    with tempfile.TemporaryDirectory() as name, serve(Path(name) / "nginx") as server:
        prove_checks_run(Path(name))
        print("| Workload | tapgate | Fastest peer | Its time | Ratio | Target |\n|---|--:|---|--:|--:|---|")
        for group in sys.argv[1:] or groups:
            for row in groups[group](Path(name), server):
                print(row, flush=True)
    print('\nThe peers watch no log, so tapgate runs with `settle = "0s"`. The default adds 250 ms to a run.')


if __name__ == "__main__":
    main()
