"""An adapter that writes each request to calls.log."""

import json
import sys

for line in sys.stdin:
    request = json.loads(line)
    params = request["params"]
    with open("calls.log", "a") as log:
        print(request["method"], params.get("reference", ""), params.get("capability", ""), file=log)
    result = {"capabilities": ["org", "wipe"]} if request["method"] == "describe" else params.get("input")
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
