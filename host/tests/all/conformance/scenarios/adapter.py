"""The adapter of the conformance suite."""

import json
import sys
import urllib.request
from typing import Any


def handle_request(method: str, params: Any) -> dict[str, Any]:
    if method == "describe":
        return {"result": {"capabilities": ["echo", "refuse", "notify", "ungranted"], "excluded": {}}}
    if method != "call":
        return {"result": None}
    if params["capability"] == "refuse":
        return {"error": {"code": -32000, "message": "refused"}}
    if params["capability"] == "notify":
        webhook = urllib.request.Request(params["input"], b'{"n":1}', {"X-Kind": "ping"})
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(webhook).close()
    return {"result": {"input": params["input"], "reference": params["reference"]}}


for line in sys.stdin:
    request = json.loads(line)
    reply = handle_request(request["method"], request.get("params"))
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
