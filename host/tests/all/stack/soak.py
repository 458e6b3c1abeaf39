"""Runs one suite repeatedly, and kills one of its processes or containers at a random time. Linux only.

It fails on a false pass, a stale lock, a hang, or a leaked process or container.
"""

import argparse
import collections
import contextlib
import io
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

IMAGE = "tapgate-soak:latest"
TARGETS = ["host", "host (SIGTERM)", "adapter", "app", "container"]
CASE_COUNT = 6
TIMEOUT_SECONDS = 60
# The longest delay between the target's start and the kill, as a fraction of an undisturbed run.
# Some kills therefore occur during shutdown.
MAX_KILL_DELAY_FRACTION = 0.5
REGISTRY = f"""
[app]
stack = "soak"
start = ["{sys.executable}", "app.py", "--log", "app.log", "--children"]
adapter = ["{sys.executable}", "adapter.py"]
[surfaces.api]
url_command = ["cat", "address"]
health = "/healthz"
[gate]
files = ["app.log"]
[lanes.soak]
http = [{{ surface = "api" }}]
app = ["act"]
docker = {{ images = ["{IMAGE}"] }}
"""
PRELUDE = """import { app, check, docker, http } from "tapgate";
const requestPath = (path: string) => check.status(http.surface("api").get(path), 200);
const pause = () => new Promise((resolve) => setTimeout(resolve, 40));
"""
SCENARIOS = {
    # It ignores every error, so only tapgate can detect that a process was killed.
    "tolerant": """for (let step = 0; step < 8; step++) {
        try { app.call("act", "work"); http.surface("api").get("/work"); } catch {}
        await pause();
    }
    check.ok(true, "went on");""",
    "fatal": 'await pause(); requestPath("/log?text=FATAL%0A");',
    # The kill occurs in a command, between two, or in `/hold`, which keeps the case running until then.
    "sidecar": f"""const sidecar = docker.start({{ image: "{IMAGE}", command: ["/busybox", "sleep", "600"] }});
    for (let step = 0; step < 6; step++) {{
        try {{ sidecar.exec(["/busybox", "sleep", "0.04"]); }} catch {{}}
        await pause();
    }}
    requestPath("/hold");
    check.equal(sidecar.exec(["/busybox", "true"]).exitCode, 0, "the sidecar is running");""",
}


def run_docker(*arguments: str, stdin: bytes = b"") -> list[str]:
    return subprocess.run(["docker", *arguments], input=stdin, capture_output=True, check=True).stdout.decode().split()


def import_image() -> bool:
    busybox = shutil.which("busybox")
    if not busybox or not shutil.which("docker"):
        return False
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
        tar.add(busybox, "busybox")
    with contextlib.suppress(subprocess.CalledProcessError):
        return bool(run_docker("import", "-", IMAGE, stdin=archive.getvalue()))
    return False


def wait_until(condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


class SoakTest:
    def __init__(self, tapgate: str, root: Path, has_containers: bool) -> None:
        self.tapgate = tapgate
        self.suite = root / "suite"
        self.has_containers = has_containers
        self.environment = {**os.environ, "TAPGATE_STATE_DIR": str(root / "state")}
        self.locks = root / "state" / "locks"
        self.report = root / "report"
        shutil.copytree(Path(__file__).parent / "fixtures", self.suite)
        (self.suite / "scenarios").mkdir()
        registry = REGISTRY
        for name, body in SCENARIOS.items():
            source = f"scenarios/{name}.ts"
            (self.suite / source).write_text(f"{PRELUDE}export default async function () {{\n{body}\n}}\n")
            for index in range(CASE_COUNT if name == "tolerant" else 1):
                registry += f'[scenarios.{name}-{index}]\nsource = "{source}"\nlane = "soak"\n'
        (self.suite / "registry.toml").write_text(registry)

    def read_file(self, name: str | Path) -> str:
        path = self.suite / name
        return path.read_text() if path.exists() else ""

    def list_processes(self) -> set[int]:
        """Returns the processes whose working directory is the suite's, which are those that tapgate started."""
        found = set()
        for link in Path("/proc").glob("[0-9]*/cwd"):
            with contextlib.suppress(OSError):
                if link.readlink() == self.suite:
                    found.add(int(link.parent.name))
        return found

    def list_containers(self, *filters: str) -> list[str]:
        first, complete, _ = self.read_file(self.report / "events.jsonl").partition("\n")
        if not (self.has_containers and complete):
            return []
        return run_docker("ps", "--quiet", f"--filter=label=tapgate.run={json.loads(first)['run_id']}", *filters)

    def has_started(self, target: str) -> bool:
        if target == "container":
            return bool(self.list_containers(f"--filter=ancestor={IMAGE}"))
        return target.startswith("host") or bool(self.read_file(f"{target}.pid"))

    def kill_target(self, target: str, run: subprocess.Popen[bytes], delay: float, cases: int) -> bool:
        """Returns whether the target was certainly killed before it had finished its work."""
        wait_until(lambda: self.has_started(target) or run.poll() is not None)
        time.sleep(delay)
        if target == "container":
            running = self.list_containers(f"--filter=ancestor={IMAGE}")
            was_killed = bool(running and run_docker("kill", *running))
            (self.suite / "release").touch()
            return was_killed
        if target.startswith("host"):
            run.send_signal(signal.SIGKILL if target == "host" else signal.SIGTERM)
        else:
            pid = int(self.read_file(f"{target}.pid") or 0)
            if pid not in self.list_processes():
                return False
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return self.read_file("journal").count("teardown") < cases

    def run_round(self, target: str | None, delay: float, extra_cases: list[str]) -> tuple[int, bool, list[str]]:
        """Returns the exit code, whether the target was killed mid-run, and the violated invariants."""
        for name in ("app.pid", "adapter.pid", "address", "journal", "app.log", "release"):
            (self.suite / name).unlink(missing_ok=True)
        if target != "container":
            (self.suite / "release").touch()
        shutil.rmtree(self.report, ignore_errors=True)
        command = [self.tapgate, "run", "tolerant-*", *extra_cases, "--report-dir", str(self.report)]
        null_device = subprocess.DEVNULL
        with subprocess.Popen(
            command, cwd=self.suite, env=self.environment, stdout=null_device, stderr=null_device
        ) as run:
            was_killed = target is not None and self.kill_target(target, run, delay, CASE_COUNT + len(extra_cases))
            hung = not wait_until(lambda: run.poll() is not None)
            run.kill()
        rendering = [self.tapgate, "report", str(self.report), "--report-dir", f"{self.report}-again"]
        rendered = subprocess.run(rendering, env=self.environment, capture_output=True, check=False).returncode
        must_fail = was_killed or "fatal-0" in extra_cases
        violations = {
            "it hung": hung,
            "a false pass": must_fail and 0 in (run.returncode, rendered),
            "a stale lock": run.returncode == 4,
            "an undisturbed run failed": target is None and run.returncode != int(must_fail),
            "processes are left": not wait_until(lambda: not self.list_processes()),
            "containers are left": not wait_until(lambda: not self.list_containers("--all")),
            "a lease is left": target is None and any(path.name != "guard" for path in self.locks.iterdir()),
        }
        return run.returncode, was_killed, [violation for violation, found in violations.items() if found]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tapgate")
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--target", choices=TARGETS, help="kill only this")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    has_containers = import_image()
    targets = (
        [options.target] if options.target else [name for name in TARGETS if has_containers or name != "container"]
    )
    if not has_containers:
        print("no container is killed: that needs Docker and a static busybox")
    counts_by_target: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    failure_count = 0
    with tempfile.TemporaryDirectory() as root:
        soak = SoakTest(options.tapgate, Path(root).resolve(), has_containers)

        def run_and_count(target: str | None, delay: float, extra_cases: list[str]) -> None:
            nonlocal failure_count
            code, was_killed, violations = soak.run_round(target, delay, extra_cases)
            outcome = "killed" if code < 0 else f"exit {code}"
            counts_by_target[target or "nothing"].update(["runs", outcome] + ["killed mid-run"] * was_killed)
            if violations:
                failure_count += 1
                print(f"{target} after {delay:.3f} s with {extra_cases}: {', '.join(violations)}")
                print(soak.read_file(soak.report / "run.tap"))

        run_and_count(None, 0, ["sidecar-0"] * has_containers)
        started = time.monotonic()
        run_and_count(None, 0, ["fatal-0"])
        max_delay = MAX_KILL_DELAY_FRACTION * (time.monotonic() - started)
        for _ in range(options.runs):
            target = rng.choice(targets)
            sidecars = int(target == "container" or (has_containers and rng.random() < 0.25))
            extra_cases = ["sidecar-0"] * sidecars + ["fatal-0"] * (rng.random() < 0.2)
            run_and_count(target, rng.uniform(0, max_delay * (2 if target.startswith("host") else 1)), extra_cases)
        run_and_count(None, 0, [])
    if has_containers:
        run_docker("rmi", IMAGE)
    for target, counts in sorted(counts_by_target.items()):
        print(f"killed {target}: " + ", ".join(f"{outcome} {count}" for outcome, count in sorted(counts.items())))
    print(
        f"{sum(counts['runs'] for counts in counts_by_target.values()) - failure_count} passed, {failure_count} failed"
    )
    return int(failure_count > 0)


if __name__ == "__main__":
    sys.exit(main())
