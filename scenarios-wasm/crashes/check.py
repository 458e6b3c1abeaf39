#!/usr/bin/env python3
"""Runs each application without a bug and with each injected bug, and checks the verdicts and the reports."""

import argparse
import html
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

SUITE_DIRECTORY = Path(__file__).resolve().parent
BROKER_PORT = 24712
GATE_POINT = "fatal gate"


@dataclass(frozen=True)
class Experiment:
    """One run of tapgate: the injected bug, if any, and the expected result."""

    application: str
    runner: str = ""
    action: str = "raise"
    django_debug: bool = True
    # Text that the gate's TAP block must contain. With None, the gate must be clean.
    expected_record: str | None = None
    # Whether the case named `runner` must fail. Every other case must pass.
    expects_case_failure: bool = False

    @property
    def name(self) -> str:
        bug_name = f"{self.runner}-{self.action}" if self.runner else "no-bug"
        return f"{self.application}-{bug_name}{'' if self.django_debug else '-without-debug'}"


@dataclass(frozen=True)
class TapPoint:
    passed: bool
    block: str


def create_exception_experiment(application: str, runner: str, *, expects_case_failure: bool = False) -> Experiment:
    # Only a traceback has "type: message". Django's debug page, which a report may quote, does not.
    expected_record = f"LedgerError: ledger write failed in {runner}"
    return Experiment(application, runner, expected_record=expected_record, expects_case_failure=expects_case_failure)


EXPERIMENTS = [
    Experiment("django"),
    create_exception_experiment("django", "view", expects_case_failure=True),
    create_exception_experiment("django", "after-response"),
    create_exception_experiment("django", "thread"),
    create_exception_experiment("django", "celery"),
    Experiment("django", "after-response", "kill", expected_record="was sent SIGKILL"),
    Experiment("django", "after-response", "exit", expected_record="exited with code 1"),
    Experiment("django", "celery", "kill", expected_record="signal 9 (SIGKILL)"),
    Experiment("django", "celery", "exit", expected_record="exitcode 1"),
    # Stock logging prints nothing about these two exceptions, so the gate is clean.
    Experiment("django", "view", django_debug=False, expects_case_failure=True),
    Experiment("django", "thread-pool"),
    Experiment("fastapi"),
    create_exception_experiment("fastapi", "route", expects_case_failure=True),
    create_exception_experiment("fastapi", "background-task"),
    create_exception_experiment("fastapi", "executor"),
    create_exception_experiment("fastapi", "callback"),
    create_exception_experiment("fastapi", "thread"),
    # uvicorn logs "Child process [PID] died" with neither the signal nor the exit code.
    Experiment("fastapi", "background-task", "kill", expected_record="] died"),
    Experiment("fastapi", "background-task", "exit", expected_record="] died"),
]


@contextmanager
def start_broker() -> Iterator[str]:
    """Yields the URL of an empty Redis. It runs outside `[app] start`, so it outlives Celery's shutdown."""
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(BROKER_PORT), "--save", ""]
    with (
        tempfile.TemporaryDirectory() as data_directory,
        subprocess.Popen(command, cwd=data_directory, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            assert server.stdout is not None
            startup_output = ""
            while "Ready to accept connections" not in startup_output:
                line = server.stdout.readline()
                if not line:
                    sys.exit(f"redis-server exited before listening on port {BROKER_PORT}:\n{startup_output}")
                startup_output += line
            yield f"redis://127.0.0.1:{BROKER_PORT}"
        finally:
            server.terminate()


def parse_tap(tap: str) -> dict[str, TapPoint]:
    """Maps each case id, and GATE_POINT, to its result and the text up to the next point."""
    matches = re.findall(r"^(ok|not ok) \d+ - ([^:\n]+)(.*(?:\n[ #].*|\n(?=\n))*)", tap, re.MULTILINE)
    return {name: TapPoint(status == "ok", block) for status, name, block in matches}


def find_verdict_mismatches(experiment: Experiment, exit_code: int, points: dict[str, TapPoint]) -> Iterator[str]:
    registry = tomllib.loads((SUITE_DIRECTORY / f"{experiment.application}.toml").read_text())
    expected_results = dict.fromkeys(registry["scenarios"], True)
    expected_results[GATE_POINT] = experiment.expected_record is None
    if experiment.expects_case_failure:
        expected_results[experiment.runner] = False

    expected_exit_code = 0 if all(expected_results.values()) else 1
    if exit_code != expected_exit_code:
        yield f"the exit code is {exit_code}, expected {expected_exit_code}"
    actual_results = {name: point.passed for name, point in points.items()}
    if actual_results != expected_results:
        yield f"the TAP results are {actual_results}, expected {expected_results}"


def find_report_mismatches(
    experiment: Experiment, points: dict[str, TapPoint], report_directory: Path
) -> Iterator[str]:
    if experiment.expected_record is None:
        return
    reports = {"the gate's TAP block": points[GATE_POINT].block}
    if experiment.expects_case_failure:
        junit = ElementTree.parse(report_directory / "junit.xml")
        failures = junit.findall(f".//testcase[@name='{experiment.runner}']/failure")
        reports["the case's TAP block"] = points[experiment.runner].block
        reports["the case's failure in junit.xml"] = "".join(text for node in failures for text in node.itertext())
        reports["report.html"] = html.unescape((report_directory / "report.html").read_text())
    for report_name, text in reports.items():
        if experiment.expected_record not in text:
            yield f"{report_name} does not contain {experiment.expected_record!r}"


def run_experiment(tapgate: Path, experiment: Experiment) -> bool:
    """Prints the result, with tapgate's output after a mismatch, and returns whether it is as expected."""
    report_directory = SUITE_DIRECTORY / ".tapgate" / experiment.name
    shutil.rmtree(report_directory, ignore_errors=True)
    with start_broker() as broker_url:
        environment = os.environ | {
            "BROKER_URL": broker_url,
            "BUG_RUNNER": experiment.runner,
            "BUG_ACTION": experiment.action,
            "DJANGO_DEBUG": str(experiment.django_debug).lower(),
        }
        process = subprocess.run(
            [tapgate, "run", "--registry", f"{experiment.application}.toml", "--report-dir", report_directory],
            cwd=SUITE_DIRECTORY,
            env=environment,
            capture_output=True,
            text=True,
        )

    points = parse_tap(process.stdout)
    mismatches = list(find_verdict_mismatches(experiment, process.returncode, points))
    if not mismatches:
        mismatches = list(find_report_mismatches(experiment, points, report_directory))
    if mismatches:
        print(f"FAIL {experiment.name}: {'; '.join(mismatches)}\n{process.stdout}{process.stderr}", flush=True)
        return False
    print(f"pass {experiment.name}: {experiment.expected_record or 'the gate is clean'}", flush=True)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tapgate", type=Path, help="path of the tapgate binary")
    parser.add_argument("filter", nargs="?", default="", help="run only the experiments whose name contains this text")
    arguments = parser.parse_args()

    experiments = [experiment for experiment in EXPERIMENTS if arguments.filter in experiment.name]
    if not experiments:
        parser.error(f"no experiment name contains {arguments.filter!r}")
    if shutil.which("redis-server") is None:
        sys.exit("redis-server is not on PATH; the crash suite needs it as Celery's broker")

    results = [run_experiment(arguments.tapgate.resolve(), experiment) for experiment in experiments]
    if not all(results):
        sys.exit(f"{results.count(False)} of {len(results)} experiments had an unexpected result")


if __name__ == "__main__":
    main()
