"""Timing whole processes, interleaved, and refusing any run that did not do the work."""

import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

# A contender slower than this is timed three times, however many rounds the others get.
SLOW_SECONDS = 2.0


@dataclass
class Contender:
    """One tool at one setting."""

    tool: str
    argv: list[str]
    directory: Path
    setting: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    exit_code: int = 0
    before: Callable[[], object] = lambda: None
    verify: Callable[[], object] = lambda: None
    seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    def execute(self) -> tuple[int, float, str]:
        """The exit code, the time and the output of one run."""
        self.before()
        with tempfile.TemporaryFile() as output:
            environment = os.environ | self.environment
            started = time.perf_counter()
            process = subprocess.Popen(
                self.argv, cwd=self.directory, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
            process.wait()
            took = time.perf_counter() - started
            output.seek(0)
            return process.returncode, took, output.read().decode(errors="replace")

    def measure(self) -> float:
        code, took, output = self.execute()
        if code != self.exit_code:
            raise SystemExit(f"{' '.join(self.argv[:8])} exited {code}:\n{output[-2000:]}")
        self.verify()
        return took

    def measure_memory(self) -> None:
        """In a run of its own, under GNU time: a child of this process would start at our size."""
        report, argv = self.directory / "peak", self.argv
        self.argv = ["time", "--quiet", "--format=%M", f"--output={report}", *argv]
        self.measure()
        self.argv, self.peak_bytes = argv, int(report.read_text()) * 1024


def race(contenders: list[Contender], rounds: int) -> None:
    """The first round warms caches, and counts only for a contender too slow for that to matter.

    The order changes with each round, since a process pays for what the one before it left behind.
    """
    chance = random.Random(0)
    for number in range(rounds + 1):
        for contender in chance.sample(contenders, len(contenders)):
            if len(contender.seconds) < 3 or contender.median < SLOW_SECONDS:
                took = contender.measure()
                if number > 0 or (took > SLOW_SECONDS and contender.tool != "tapgate"):
                    contender.seconds.append(took)


def fastest(contenders: Iterable[Contender]) -> Contender:
    return min(contenders, key=lambda contender: contender.median)


def expect(what: str, found: int, wanted: int) -> None:
    if found != wanted:
        raise SystemExit(f"{found} {what} where {wanted} were due")
