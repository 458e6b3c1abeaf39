"""A plugin for native pytest that writes the verdict of each test to verdicts.json."""

import json
from pathlib import Path

SEVERITIES = ["passed", "skipped", "failed"]
verdicts = {}


def pytest_runtest_logreport(report):
    is_skipped_subtest = report.skipped and hasattr(report, "context")
    if report.outcome in SEVERITIES and not is_skipped_subtest:
        previous = verdicts.get(report.nodeid, "passed")
        verdicts[report.nodeid] = max(previous, report.outcome, key=SEVERITIES.index)


def pytest_sessionfinish():
    Path("verdicts.json").write_text(json.dumps(verdicts))
