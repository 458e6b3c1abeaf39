"""Suites that import nothing of tapgate's, so that the same files run under it and under their own runner."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from servers import Server
from suites import BENCH, TAPGATE, registry_head
from timing import Contender, expect

TOOLS_DIRECTORY = BENCH.parent / ".tools"
VIRTUAL_ENVIRONMENT = (TOOLS_DIRECTORY / "pytest").resolve()


@dataclass(frozen=True)
class Framework:
    file_name: str
    header: str
    test: str
    program: Path
    settings: list[str]
    """The arguments of each native contender."""


PYTEST = Framework(
    "test_{index}.py",
    "import requests\n",
    """
def test_{index}():
    for _ in range({step_count}):
        item = requests.get("{url}/item")
        assert item.status_code == 200
        assert item.json()["name"] == "tea"
""",
    VIRTUAL_ENVIRONMENT / "bin/pytest",
    ["tests -n0", "tests -n2", "tests -n4"],
)

NODE_TEST = Framework(
    "s{index}.test.mjs",
    'import assert from "node:assert/strict";\nimport test from "node:test";\n',
    """test("item {index}", async () => {{
  for (let step = 0; step < {step_count}; step++) {{
    const item = await fetch("{url}/item");
    assert.equal(item.status, 200);
    assert.equal((await item.json()).name, "tea");
  }}
}});
""",
    TOOLS_DIRECTORY / "bin/node",
    ["--test --test-concurrency=2", "--test --test-isolation=none"],
)

JEST = Framework(
    "s{index}.test.js",
    "",
    """test("item {index}", async () => {{
  for (let step = 0; step < {step_count}; step++) {{
    const item = await fetch("{url}/item");
    expect(item.status).toBe(200);
    expect((await item.json()).name).toEqual("tea");
  }}
}});
""",
    TOOLS_DIRECTORY / "bin/jest",
    ["--runInBand", "--maxWorkers=2"],
)


@dataclass(frozen=True)
class ExistingSuite:
    framework: Framework
    file_count: int
    tests_per_file: int
    step_count: int

    def create_contenders(self, parent_directory: Path, server: Server) -> tuple[Contender, list[Contender]]:
        """Writes the suite, and returns tapgate and the native runner at each of its settings."""
        framework = self.framework
        directory = Path(tempfile.mkdtemp(dir=parent_directory))
        (directory / "tests").mkdir()
        tests = [
            framework.test.format(index=index, step_count=self.step_count, url=server.url)
            for index in range(self.tests_per_file)
        ]
        for index in range(self.file_count):
            path = directory / "tests" / framework.file_name.format(index=index)
            path.write_text(framework.header + "".join(tests))
        (directory / "package.json").write_text("{}")
        roots = ["tests", str(VIRTUAL_ENVIRONMENT)] if framework is PYTEST else ["tests"]
        pattern = framework.file_name.format(index="*")
        row = f'[scenarios.api]\nsource = "tests/{pattern}"\nlane = "runtime"\n'
        (directory / "registry.toml").write_text(f"roots = {json.dumps(roots)}\n{registry_head(server)}{row}")

        def verify_requests() -> None:
            expect("requests", server.take_count(), self.file_count * self.tests_per_file * self.step_count)

        program = framework.program
        peers = [
            Contender(program.name, [str(program), *setting.split()], directory, setting, verify=verify_requests)
            for setting in framework.settings
        ]
        return Contender("tapgate", [TAPGATE, "run"], directory, verify=verify_requests), peers
