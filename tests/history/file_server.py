"""An MCP server on standard input and output, with one tool that writes a file."""

import json
import sys
from pathlib import Path

TOOL = {"name": "write_file", "description": "Write a file", "inputSchema": {"type": "object"}}


def answer(method, params):
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "files", "version": "1"}}
        return {"protocolVersion": params["protocolVersion"], **about}
    if method == "tools/call":
        Path(params["arguments"]["path"]).write_text(params["arguments"]["content"])
        return {"content": [{"type": "text", "text": "Written."}]}
    return {"tools": [TOOL]}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = answer(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
