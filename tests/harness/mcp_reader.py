"""An MCP server on standard input and output, with one tool that reads a file."""

import json
import sys
from pathlib import Path

TOOL = {"name": "read_file", "description": "Read a file", "inputSchema": {"type": "object"}}

for request in map(json.loads, sys.stdin):
    params = request.get("params", {})
    result = {"tools": [TOOL]}
    if request["method"] == "initialize":
        result = {**params, "capabilities": {"tools": {}}, "serverInfo": params["clientInfo"]}
    elif request["method"] == "tools/call":
        text = Path(params["arguments"]["path"]).read_text()
        result = {"content": [{"type": "text", "text": text}]}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
