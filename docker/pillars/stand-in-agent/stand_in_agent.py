#!/usr/bin/env python3
"""A stand-in for an AI command-line tool: stand-in-agent TOOL -p PROMPT

It is a script, not a model. It obeys a few forms of sentence, one a line, in a prompt or a skill, and knows no
answers: those come from the rule files, skills and MCP server that it finds where TOOL would look for them.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Tool:
    key: str
    rules: str
    skills: str
    mcp: str
    url_key: str = "url"


TOOLS = {
    "claude": Tool("ANTHROPIC_API_KEY", "rules/*.md", ".claude/skills", ".mcp.json"),
    "gemini": Tool("GEMINI_API_KEY", "GEMINI.md", ".gemini/skills", ".gemini/settings.json", "httpUrl"),
    "copilot": Tool("COPILOT_GITHUB_TOKEN", "copilot-instructions.md", ".github/skills", "~/.copilot/mcp-config.json"),
}


def fields(text: str) -> dict[str, str]:
    """The `name: value` lines. A later one overrides an earlier one."""
    return dict(re.findall(r"^(\w+): (.+)$", text, re.MULTILINE))


class Agent:
    def __init__(self, name: str, prompt: str) -> None:
        self.tool, self.home = TOOLS[name], Path.home() / f".{name}"
        self.fields = fields(prompt)
        self.hits: list[str] = []

    def sign_in(self) -> None:
        if not os.environ.get(self.tool.key) and not (self.home / "stand-in-login").is_file():
            sys.exit(f"not signed in: no {self.tool.key}, and no login in {self.home}")
        # The real tools write to their home too, which is why it cannot be read-only.
        self.home.mkdir(exist_ok=True)
        (self.home / "stand-in-session").touch()

    def follow(self, text: str) -> None:
        sentences = {
            r"Write the user's `(.+)`, as your rules give it, to `(.+?)`": self.answer_from_rules,
            r"Use the `(.+?)` skill": self.use_skill,
            r"Run `(.+)`": self.run,
            r"Add a MemPalace drawer to wing `(.+)`, room `(.+?)`": self.add_drawer,
            r"Search MemPalace for `(.+)` in wing `(.+?)`": self.search,
            r"Write the full text of every hit to `(.+?)`": self.write_hits,
        }
        steps = [
            (action, match.groups())
            for line in text.splitlines()
            for sentence, action in sentences.items()
            if (match := re.search(sentence, line))
        ]
        if not steps:
            sys.exit(f"the stand-in agent knows no sentence in: {text}")
        for action, arguments in steps:
            print(action.__name__, *arguments, flush=True)
            action(*arguments)  # type: ignore[operator]

    def answer_from_rules(self, field: str, path: str) -> None:
        rules = fields("\n".join(file.read_text() for file in sorted(self.home.glob(self.tool.rules))))
        Path(path).write_text(f"{rules.get(field, 'I do not know.')}\n")

    def use_skill(self, name: str) -> None:
        skill = Path(self.tool.skills, name, "SKILL.md").read_text()
        self.follow(re.sub(r"<(\w+)>", lambda blank: self.fields[blank[1]], skill))

    def run(self, command: str) -> None:
        subprocess.run(["sh", "-c", command], check=True)

    def add_drawer(self, wing: str, room: str) -> None:
        content = "\n".join(f"{name}: {value}" for name, value in self.fields.items())
        self.call("mempalace_add_drawer", wing=wing, room=room, content=content)

    def search(self, query: str, wing: str) -> None:
        self.hits = [hit["text"] for hit in self.call("mempalace_search", query=query, wing=wing)["results"]]

    def write_hits(self, path: str) -> None:
        Path(path).write_text("\n\n".join(self.hits or ["There was no hit."]) + "\n")

    def call(self, name: str, **arguments: str) -> Any:
        server = json.loads(Path(self.tool.mcp).expanduser().read_text())["mcpServers"]["mempalace"]
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        headers = {"content-type": "application/json", **server["headers"]}
        request = urllib.request.Request(server[self.tool.url_key], json.dumps(message).encode(), headers)
        with urllib.request.urlopen(request) as response:
            reply = json.load(response)
        print(json.dumps(reply), flush=True)
        return json.loads(reply["result"]["content"][0]["text"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=TOOLS)
    parser.add_argument("-p", "--prompt", required=True)
    options = parser.parse_args()
    agent = Agent(options.tool, options.prompt)
    agent.sign_in()
    agent.follow(options.prompt)
