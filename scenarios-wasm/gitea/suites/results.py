"""Reads the result of each test from the reports of pytest, node:test, Jest and tapgate."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

JEST_OUTCOMES = {"passed": "passed", "failed": "failed", "pending": "skipped", "todo": "skipped"}


@dataclass(frozen=True, order=True)
class Result:
    file_name: str
    titles: tuple[str, ...]
    """The enclosing groups, and then the test."""
    outcome: str

    def format_name(self) -> str:
        return " > ".join((self.file_name, *self.titles))


def read_pytest_results(report: Path) -> list[Result]:
    """`report` is JUnit XML of the `xunit1` family. A test whose teardown also fails has two elements."""
    outcomes: dict[tuple[str, tuple[str, ...]], str] = {}
    for element in ElementTree.parse(report).iter("testcase"):
        module_name = Path(element.attrib["file"]).stem
        names = element.attrib["classname"].split(".")
        key = (f"{module_name}.py", (*names[names.index(module_name) + 1 :], element.attrib["name"]))
        if outcomes.get(key) != "failed":
            outcomes[key] = "failed" if element.find("error") is not None else get_junit_outcome(element)
    return [Result(file_name, titles, outcome) for (file_name, titles), outcome in outcomes.items()]


def read_node_results(report: Path) -> list[Result]:
    """`report` is JUnit XML, in which each group is a `testsuite`."""

    def visit_group(group: ElementTree.Element, titles: tuple[str, ...]) -> Iterator[Result]:
        for element in group:
            if element.tag == "testsuite":
                yield from visit_group(element, (*titles, element.attrib["name"]))
            elif element.tag == "testcase":
                file_name = Path(element.attrib["file"]).name
                yield Result(file_name, (*titles, element.attrib["name"]), get_junit_outcome(element))

    return list(visit_group(ElementTree.parse(report).getroot(), ()))


def read_jest_results(report: Path) -> list[Result]:
    """`report` is the output of `jest --json`."""
    return [
        Result(Path(file["name"]).name, (*test["ancestorTitles"], test["title"]), JEST_OUTCOMES[test["status"]])
        for file in json.loads(report.read_bytes())["testResults"]
        for test in file["assertionResults"]
    ]


def read_tapgate_results(run_directory: Path, row_id: str) -> list[Result]:
    """A planned case that never finished has the outcome `unfinished`."""
    events = [json.loads(line) for line in (run_directory / "events.jsonl").read_bytes().splitlines()]
    cases = next(event["cases"] for event in events if event["type"] == "planned")
    outcomes = {event["case"]: event["outcome"] for event in events if event["type"] == "case-finished"}
    return [
        Result(Path(case["source"]).name, tuple(case.get("titles", ())), outcomes.get(index, "unfinished"))
        for index, case in enumerate(cases)
        if case["scenario"] == row_id
    ]


def get_junit_outcome(element: ElementTree.Element) -> str:
    """A `todo` test of node:test that throws has both child elements, and does not fail the run."""
    if element.find("skipped") is not None:
        return "skipped"
    return "failed" if element.find("failure") is not None else "passed"
