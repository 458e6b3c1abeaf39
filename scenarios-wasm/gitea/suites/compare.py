#!/usr/bin/env python3
"""Runs each suite under its own runner and under tapgate, and fails unless every test has the same result.

Usage: compare.py TAPGATE [SUITE ...]
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import results
from results import Result

SUITES_DIRECTORY = Path(__file__).resolve().parent
TOOLS_DIRECTORY = (SUITES_DIRECTORY / "../../../.tools").resolve()
PORT = int(os.environ.get("GITEA_PORT") or 3917)
START_TIMEOUT_SECONDS = 120
MIN_TEST_COUNT = 40
FAILURE_MARKER = "fails"
"""A test is meant to fail if one of its titles contains this word."""


@dataclass(frozen=True)
class NativeRunner:
    program: Path
    arguments: list[str]
    """`{report}` stands for the path of the report."""
    read_results: Callable[[Path], list[Result]]


NATIVE_RUNNERS = {
    "pytest": NativeRunner(
        TOOLS_DIRECTORY / "pytest/bin/pytest",
        ["-p", "no:cacheprovider", "-o", "junit_family=xunit1", "--junit-xml={report}"],
        results.read_pytest_results,
    ),
    "node": NativeRunner(
        TOOLS_DIRECTORY / "bin/node",
        ["--test", "--test-reporter=junit", "--test-reporter-destination={report}"],
        results.read_node_results,
    ),
    "jest": NativeRunner(TOOLS_DIRECTORY / "bin/jest", ["--json", "--outputFile={report}"], results.read_jest_results),
}
"""By the name of the suite, which is also its directory and its row."""


@contextmanager
def run_gitea() -> Iterator[None]:
    with subprocess.Popen([SUITES_DIRECTORY.parent / "serve.py"]) as server:
        try:
            deadline = time.monotonic() + START_TIMEOUT_SECONDS
            while not is_port_open():
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"Gitea did not start listening on port {PORT}; see var/gitea.log")
                time.sleep(0.05)
            yield
        finally:
            server.terminate()


def is_port_open() -> bool:
    with socket.socket() as connection:
        return connection.connect_ex(("127.0.0.1", PORT)) == 0


def run_failing_suite(command: list[str], directory: Path, variables: dict[str, str]) -> str:
    """Returns the output of `command`. Each suite has failing tests, so every runner must exit with 1."""
    process = subprocess.run(
        command, cwd=directory, env=os.environ | variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    output = process.stdout.decode(errors="replace")
    if process.returncode != 1:
        sys.exit(f"{output}\n{command[0]} exited with {process.returncode}, expected 1")
    return output


def find_errors(expected: list[Result], actual: list[Result]) -> list[str]:
    """`expected` is from the native runner, and `actual` from tapgate."""
    errors = []
    if len(expected) < MIN_TEST_COUNT:
        errors.append(f"the suite has {len(expected)} tests, expected at least {MIN_TEST_COUNT}")
    # Otherwise a server that rejects every request would make both runners agree.
    for result in expected:
        if (result.outcome == "failed") != any(FAILURE_MARKER in title for title in result.titles):
            errors.append(f"the native result contradicts the title: {result.outcome}: {result.format_name()}")
    for runner, unmatched_results in (
        ("natively", Counter(expected) - Counter(actual)),
        ("under tapgate", Counter(actual) - Counter(expected)),
    ):
        errors += [f"{result.outcome} only {runner}: {result.format_name()}" for result in sorted(unmatched_results)]
    return errors


def compare_suite(name: str, tapgate: Path, output_directory: Path) -> bool:
    """Prints the comparison, and returns whether the results are equal."""
    runner = NATIVE_RUNNERS[name]
    report = output_directory / f"{name}-report"
    native_variables = {
        "GITEA_URL": f"http://127.0.0.1:{PORT}",
        "GITEA_ADMIN_USER": "operator",
        "GITEA_ADMIN_PASSWORD": (SUITES_DIRECTORY.parent / "var/admin-password").read_text().strip(),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    native_command = [str(runner.program), *(argument.format(report=report) for argument in runner.arguments)]
    native_output = run_failing_suite(native_command, SUITES_DIRECTORY / name, native_variables)

    run_directory = output_directory / name
    tapgate_command = [str(tapgate), "run", name, "--report-dir", str(run_directory)]
    tapgate_variables = {"PYTEST_ENVIRONMENT": str(TOOLS_DIRECTORY / "pytest"), "GITHUB_ACTIONS": ""}
    tapgate_output = run_failing_suite(tapgate_command, SUITES_DIRECTORY, tapgate_variables)

    expected = runner.read_results(report)
    errors = find_errors(expected, results.read_tapgate_results(run_directory, name))
    if errors:
        print(native_output, tapgate_output, *(f"{name}: {error}" for error in errors), sep="\n")
    else:
        counts = Counter(result.outcome for result in expected)
        summary = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
        print(f"{name}: all {len(expected)} tests have the same result under both runners ({summary})", flush=True)
    return not errors


def main() -> int:
    names = sys.argv[2:] or list(NATIVE_RUNNERS)
    if len(sys.argv) < 2 or not NATIVE_RUNNERS.keys() >= set(names):
        sys.exit(f"usage: compare.py TAPGATE [{' | '.join(NATIVE_RUNNERS)}]...")
    for name in names:
        if not NATIVE_RUNNERS[name].program.exists():
            sys.exit(f"{NATIVE_RUNNERS[name].program} is missing; run .ci/setup/python.sh and .ci/setup/node.sh")
    if is_port_open():
        sys.exit(f"port {PORT} is in use; stop that server, or set GITEA_PORT")
    with run_gitea(), tempfile.TemporaryDirectory() as output_directory:
        are_equal = [compare_suite(name, Path(sys.argv[1]).resolve(), Path(output_directory)) for name in names]
    return 0 if all(are_equal) else 1


if __name__ == "__main__":
    sys.exit(main())
