"""An adapter whose one capability answers with its input."""

import json
import sys

for line in sys.stdin:
    request = json.loads(line)
    result = {"capabilities": ["echo"]} if request["method"] == "describe" else request["params"].get("input")
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
