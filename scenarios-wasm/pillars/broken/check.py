#!/usr/bin/env python3
"""Shows that the suite goes red, or skips, where it should: check.py TAPGATE"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SUITE = Path(__file__).resolve().parent.parent
PILLAR_CASES = 11


def run(exits: int, *arguments: str, env: dict[str, str] | None = None) -> str:
    ran = subprocess.run([sys.argv[1], "run", *arguments], cwd=SUITE, env=env, stdout=subprocess.PIPE, text=True)
    if ran.returncode != exits:
        sys.exit(f"{ran.stdout}\n`tapgate run {' '.join(arguments)}` exited {ran.returncode}, not {exits}")
    return ran.stdout


def twins_fail_on_the_right_checks(reports: Path) -> None:
    red = [line.split(": ", 1) for line in (SUITE / "broken/red.txt").read_text().splitlines()]
    tap = run(1, "--overlay", "broken/overlay.toml", "--report-dir", str(reports))
    cases = re.findall(r"^not ok (\d+) - (\w+/\S+)$", tap, re.MULTILINE)
    if len(cases) != PILLAR_CASES + 1 or not re.search(r"^ok \d+ - fatal gate", tap, re.MULTILINE):
        sys.exit(f"{tap}\nevery twin and `assertions` should fail, with a clean gate")
    events = [json.loads(line) for line in (reports / "events.jsonl").read_text().splitlines()]
    for number, case in cases:
        failed = [it["name"] for it in events if it["type"] == "failure" and it.get("case") == int(number) - 1]
        expected = [check for scenario, check in red if case.endswith(f"/{scenario}")]
        if failed != expected:
            sys.exit(f"{tap}\n{case} failed on {failed}, not on {expected}")
        print(f"{case} fails on: {'; '.join(failed)}")


def real_tools_skip_without_credentials(home: Path) -> None:
    keys = {"claude": "ANTHROPIC_API_KEY", "gemini": "GEMINI_API_KEY", "copilot": "COPILOT_GITHUB_TOKEN"}
    env = {name: value for name, value in os.environ.items() if name not in keys.values()}
    env |= {"HOME": str(home), "ANTHROPIC_JUDGE_API_KEY": ""}
    tap = run(3, "--overlay", "real.toml", "--report-dir", str(home / "reports"), env=env)
    if len(re.findall(rf"^ok .* # SKIP .*({'|'.join(keys.values())})", tap, re.MULTILINE)) != PILLAR_CASES:
        sys.exit(f"{tap}\nevery case should skip, and name a missing key")
    print("without credentials, the real tools skip and name what is missing")


def the_mounted_home_is_untouched() -> None:
    files = [path.name for path in (SUITE / "stand-ins/home").iterdir()]
    if files != ["stand-in-login"]:
        sys.exit(f"a container wrote to stand-ins/home, which now holds {files}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        real_tools_skip_without_credentials(Path(scratch))
    twins_fail_on_the_right_checks(SUITE / ".tapgate/twins")
    the_mounted_home_is_untouched()
