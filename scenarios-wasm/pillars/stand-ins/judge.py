#!/usr/bin/env python3
"""A stand-in for a model as judge, behind Anthropic's Messages API: judge.py PORT

It is a script, not a model. It passes a subject that holds every "quoted phrase" of the criterion, and none that
follows the word `not`. Of a criterion that quotes nothing, it is uncertain.
"""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

KEY = Path(__file__).with_name("judge-key").read_text().strip()
QUESTION = re.compile(r"^BEGIN SUBJECT (\w+)\n(.*)\nEND SUBJECT \1\n+Criterion:\n(.*)", re.MULTILINE | re.DOTALL)


def decide(subject: str, criterion: str) -> tuple[str, str]:
    phrases = re.findall(r'(\bnot )?"([^"]+)"', criterion)
    if not phrases:
        return "UNCERTAIN", "the criterion quotes no phrase"
    for forbidden, phrase in phrases:
        if (phrase.lower() in subject.lower()) == bool(forbidden):
            return "FAIL", f"the subject {'holds' if forbidden else 'lacks'} '{phrase}'"
    return "PASS", "the subject agrees with every quoted phrase"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.reply(200, {"name": "stand-in judge"})

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        question = QUESTION.search(request["messages"][0]["content"])
        if self.headers["x-api-key"] != KEY:
            self.reply(401, {"type": "error", "error": {"type": "authentication_error", "message": "wrong key"}})
        elif not question:
            self.reply(400, {"type": "error", "error": {"type": "invalid_request_error", "message": "no subject"}})
        else:
            verdict, reason = decide(question[2], question[3])
            vote = json.dumps({"reason": f"stand-in judge: {reason}", "verdict": verdict, "confidence": 1})
            content = [{"type": "text", "text": vote}]
            self.reply(200, {"type": "message", "role": "assistant", "content": content, "stop_reason": "end_turn"})

    def reply(self, status: int, body: object) -> None:
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
