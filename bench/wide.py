"""Times each capability through each SDK, and each command, and prints one table. Usage: wide.py [GROUP...]"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from run import figure
from servers import Server, serve
from suites import BENCH, TAPGATE, Workload, registry_head
from timing import Contender, expect, race

ROUNDS = int(os.environ.get("ROUNDS", "3"))
OWN = BENCH / "wide"
# Kept between runs, since compiling the guests takes longer than timing them.
GUESTS = BENCH.parent / "target/wide"
SOURCES = {"Rust": "wide", "TypeScript": "scenario.ts", "Python": "scenario.py", "C": "scenario.c"}
CRATES = 50
CASES = 10_000

# A title, and what was timed in each language.
Row = tuple[str, dict[str, Contender]]


@dataclass(frozen=True)
class Work:
    """One part of the scenarios in wide/. A run's events must hold `evidence`, `count` times."""

    title: str
    count: int = 1
    evidence: str = '"type":"check"'
    grants: str = ""
    exit_code: int = 0
    in_c: bool = True


RULES = ", ".join(f'{{ surface = "api", methods = ["GET"], paths = ["/item/{n}/*"] }}' for n in range(1000))
WORKS = {
    "nothing": Work("One check"),
    "bytes": Work("Download 50 MB as bytes"),
    "text": Work("Download 50 MB as text"),
    "upload": Work("Upload 50 MB"),
    "parse": Work("Parse 10 MB of JSON"),
    "equal": Work("`jsonEqual` on 10 MB, passing"),
    "diff": Work("`jsonEqual` on 10 MB, with a diff", evidence='"diff":"$[61999].note', exit_code=1),
    "checks": Work("10,000 checks", 10_000),
    "logs": Work("10,000 log lines", 10_000, '"type":"log"'),
    "adapter": Work("1,000 adapter calls", 1000, grants='app = ["echo"]'),
    "rules": Work("1,000 requests under 1,000 rules", 1000, grants=f"http = [{RULES}]"),
    "tokens": Work("1,000 JWTs, signed and verified", 1000),
    "webhooks": Work("1,000 signed webhooks", 1000, grants='http = [{ surface = "files" }]\ninbox = true'),
    "container": Work("A container that prints 500,000 lines", grants='docker.images = ["tapgate-test/*"]', in_c=False),
    "browser": Work("A form in the browser", grants='browser = ["files"]', in_c=False),
}


@dataclass
class Command(Contender):
    """A command whose output must match `says`, `times` times."""

    says: str = ""
    times: int = 1

    def execute(self) -> tuple[int, float, str]:
        code, took, output = super().execute()
        if code == self.exit_code:
            expect(f"matches of `{self.says}`", len(re.findall(self.says, output, re.MULTILINE)), self.times)
        return code, took, output


def tapgate(directory: Path, *arguments: str) -> None:
    Contender("tapgate", [TAPGATE, *arguments], directory).measure()


def timed(title: str, contenders: dict[str, Contender]) -> Row:
    race(list(contenders.values()), ROUNDS)
    for contender in contenders.values():
        contender.measure_memory()
    return title, contenders


def edit(file: Path) -> None:
    """Changes the name of a check, so that no cache knows the result."""
    file.write_text(re.sub('tea[0-9a-f]*"\\)', f'tea{os.urandom(4).hex()}")', file.read_text()))


def rust_suite(name: str, ids: list[str]) -> Path:
    """As `tapgate new` lays it out, with the SDK of the binary that is timed."""
    directory = GUESTS / name
    if not (directory / "scenarios/Cargo.lock").exists():
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
        (directory / "registry.toml").write_text("[lanes.none]\n")
        for id in ids:
            tapgate(directory, "new", id, "--lang", "rust", "--lane", "none")
        shutil.copy(BENCH.parent / "scenarios-wasm/Cargo.lock", directory / "scenarios")
    tapgate(directory, "build", "--sdk", "rust", "scenarios/tapgate-sdk")
    return directory


@contextmanager
def serve_files(log: Path) -> Iterator[str]:
    argv = [sys.executable, str(OWN / "files.py")]
    with log.open("ab") as stderr, subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=stderr) as process:
        try:
            assert process.stdout
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.terminate()


def capability(name: str, _scratch: Path, server: Server, files: str) -> Iterator[Row]:
    work, directory = WORKS[name], rust_suite("sdks", ["wide"])
    for source in ("wide/scenario.rs", "scenario.ts", "scenario.py", "scenario.c"):
        shutil.copy(OWN / Path(source).name, directory / "scenarios" / source)
    if name == "container":
        subprocess.run([BENCH.parent / "docker/test/build.sh", "busybox"], check=True)
    languages = [language for language in SOURCES if work.in_c or language != "C"]
    adapter = f'[app]\nadapter = ["{sys.executable}", "-S", "{OWN / "adapter.py"}"]\n' if name == "adapter" else ""
    grants = work.grants or 'http = [{ surface = "files" }]'
    (directory / "registry.toml").write_text(
        f'{registry_head(server)}{adapter}[surfaces.files]\nurl = "{files}"\n[lanes.wide]\n{grants}\n'
        + "".join(
            f'[scenarios.{language}]\nsource = "scenarios/{SOURCES[language]}"\nlane = "wide"\nparams.work = "{name}"\n'
            for language in languages
        )
    )
    tapgate(directory, "build")

    def verify() -> None:
        events = (directory / ".tapgate/latest/events.jsonl").read_text()
        expect(work.evidence, events.count(work.evidence), work.count)
        expect("items", server.take_count(), work.count if name == "rules" else 0)

    def run(language: str) -> Contender:
        return Contender("tapgate", [TAPGATE, "run", language], directory, exit_code=work.exit_code, verify=verify)

    yield timed(work.title, {language: run(language) for language in languages})


def commands(scratch: Path, server: Server, _files: str) -> Iterator[Row]:
    run = Workload(scratch, server, CASES, 1).tapgate("ts")
    run.measure()

    def command(title: str, arguments: str, says: str, times: int = 1) -> Row:
        argv = [TAPGATE, *arguments.split()]
        return timed(title, {"TypeScript": Command("tapgate", argv, run.directory, says=says, times=times)})

    yield command("`list`, 10,000 rows", "list", r"^s\d+ +runtime", CASES)
    yield command("`check`, 10,000 files", "check", "is valid: 1 lane, 10,?000 scenarios")
    yield command("`audit`, 10,000 rows", "audit", r"scenarios/s\d+\.ts", CASES)
    yield command("`report`, 10,000 cases", "report .tapgate/latest", r"^ok \d+ - s\d+$", CASES)


def init(scratch: Path, server: Server, _files: str) -> Iterator[Row]:
    directory = scratch / "init"

    def empty() -> None:
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir()

    argv = [TAPGATE, "init", "--url", server.url, "--log", str(server.log)]
    contender = Contender("tapgate", argv, directory, before=empty, verify=lambda: tapgate(directory, "check"))
    yield timed("`init`", {"TypeScript": contender})


def build(_scratch: Path, _server: Server, _files: str) -> Iterator[Row]:
    directory = rust_suite("crates", [f"s{index}" for index in range(CRATES)])
    tapgate(directory, "build")
    command = partial(Command, "tapgate", directory=directory)
    idle = command([TAPGATE, "build"], says="^nothing needs building")
    change = partial(edit, directory / "scenarios/s0/scenario.rs")
    edited = command([TAPGATE, "build"], says="^built 1 source$", before=change)
    yield timed("`build`, 50 crates, nothing to do", {"Rust": idle})
    yield timed("`build`, 50 crates, one edited", {"Rust": edited})
    yield timed("`run`, 50 crates", {"Rust": command([TAPGATE, "run"], says=r"^ok \d+ - s\d+$", times=CRATES)})


def watch(scratch: Path, server: Server, _files: str) -> Iterator[Row]:
    def watching(extension: str) -> Contender:
        contender = Workload(scratch, server, 50, 1).tapgate(extension)
        argv, pipe = [TAPGATE, "run", "--watch"], subprocess.PIPE
        with subprocess.Popen(argv, cwd=contender.directory, stdout=pipe, stderr=pipe, text=True) as process:
            try:
                assert process.stdout
                for number in range(3 * ROUNDS + 1):
                    started = time.perf_counter()
                    if number > 0:
                        edit(contender.directory / f"scenarios/s0.{extension}")
                    verdict = next(line for line in process.stdout if re.match("# (green|red)|Bail out", line))
                    contender.seconds.append(time.perf_counter() - started)
                    expect("green verdicts", verdict.count("# green"), 1)
                    expect("requests", server.take_count(), 1 if number > 0 else 50)
                del contender.seconds[0]  # The first round runs every file.
                status = Path(f"/proc/{process.pid}/status").read_text()
                contender.peak_bytes = int(status.partition("VmHWM:")[2].split()[0]) * 1024
            finally:
                process.terminate()
        return contender

    yield "`run --watch`, 50 files, edit to verdict", {"TypeScript": watching("ts"), "Python": watching("py")}


def main() -> None:
    groups: dict[str, Callable[[Path, Server, str], Iterator[Row]]]
    groups = {name: partial(capability, name) for name in WORKS}
    groups |= {group.__name__: group for group in (commands, init, build, watch)}
    if unknown := set(sys.argv[1:]) - set(groups):
        raise SystemExit(f"no group {unknown.pop()}; there are: {', '.join(groups)}")
    with tempfile.TemporaryDirectory() as name, serve(Path(name) / "nginx") as server, serve_files(server.log) as files:
        print(f"| Workload | {' | '.join(SOURCES)} |\n|---|{'--:|' * len(SOURCES)}")
        for group in sys.argv[1:] or groups:
            for title, contenders in groups[group](Path(name), server, files):
                cells = [figure(contenders[language]) if language in contenders else "" for language in SOURCES]
                print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
