"""Files a drawer and finds it again, with no network. It also leaves the bytecode that makes a start quick."""

import importlib

server = importlib.import_module("mempalace.mcp_server")
added = server.tool_add_drawer(wing="build", room="check", content="The kettle is in the kitchen.")
found = server.tool_search(query="Where can I boil water?")
if not found.get("results"):
    raise SystemExit(f"MemPalace does not work in this image: {added} {found}")
