"""A model that follows a script, served on loopback in the shape of the Messages API."""

import json
import re
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from tests.harness.steps import FILL_CONTEXT, FOLLOW, READ_SAVED_OUTPUT, Outside, Use, read


class Outcome:
    """What came of one call. `text` stays None until the client answers it."""

    def __init__(self, use, files):
        self.use, self.id = use, f"toolu_{uuid.uuid4().hex[:24]}"
        self.text = self.failed = None
        self.files_before = self.files_after = files


def advised_read(reason):
    """The Read that a denial asks for."""
    path = re.search(
        r"(?:lines of|not read|readfirst:) ((?!you ).+?)(?: \(\d+ lines?\)|, and this)", reason
    )
    options = dict(re.findall(r"(offset|limit|allow_large)=(\w+)", reason))
    return read(path[1], **{name: json.loads(value) for name, value in options.items()})


class Model(ThreadingHTTPServer):
    def __init__(self, sandbox, steps):
        super().__init__(("127.0.0.1", 0), _Endpoint)
        self.sandbox = sandbox
        self.scripts = {"": list(steps)}
        self.outcomes = {}
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reply(self, request):
        """The blocks of the next message, and how many tokens the context is said to hold."""
        blocks = [
            block
            for message in request["messages"]
            if message["role"] != "assistant"
            for block in _blocks(message["content"])
        ]
        for block in blocks:
            self._collect(block)
        prose = " ".join(block.get("text", "") for block in blocks)
        name = next((name for name in reversed(self.scripts) if name in prose), "")
        if "Respond with TEXT ONLY" in json.dumps(request["messages"][-2:]):
            return [{"type": "text", "text": f"<summary>{name} Carry on.</summary>"}], 10
        script, tokens = self.scripts[name] if request.get("tools") else [], 10
        while script:
            step = script.pop(0)
            if step is FILL_CONTEXT:
                tokens = 990_000
            elif isinstance(step, Outside):
                self.sandbox.shell(step.command)
            else:
                return [self._call(use) for use in (step if type(step) is list else [step])], tokens
        return [{"type": "text", "text": "Done."}], tokens

    def _call(self, use):
        if use is FOLLOW:
            last = [o for o in self.outcomes.values() if o.use.expect == "denied"][-1]
            use = advised_read(last.text) if last.failed else Use("Glob", {"pattern": "*"})
        elif use is READ_SAVED_OUTPUT:
            texts = "\n".join(outcome.text for outcome in self.outcomes.values())
            use = read(re.findall(r"(?:saved|written) to: (\S+\w)", texts)[-1], allow_large=True)
        arguments = dict(use.arguments)
        for key in {"file_path", "notebook_path"} & arguments.keys():
            arguments[key] = arguments[key] if use.as_typed else str(self.sandbox / arguments[key])
        if use.tool == "Agent":
            arguments["prompt"] = f"script-{uuid.uuid4().hex}"
            self.scripts[arguments["prompt"]] = list(use.script)
        outcome = Outcome(use, self._files())
        self.outcomes[outcome.id] = outcome
        return {"type": "tool_use", "id": outcome.id, "name": use.tool, "input": arguments}

    def _collect(self, block):
        outcome = self.outcomes.get(block.get("tool_use_id"))
        if outcome and outcome.text is None:
            outcome.text = "\n".join(b.get("text", "") for b in _blocks(block.get("content", "")))
            outcome.failed, outcome.files_after = bool(block.get("is_error")), self._files()

    def _files(self):
        paths = [*self.sandbox.project.glob("*"), *self.sandbox.project.glob("[!.]*/*")]
        return {path: path.read_bytes() for path in paths if path.is_file()}


def _blocks(content):
    return [{"text": content}] if isinstance(content, str) else content


class _Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count_tokens" in self.path:
            kind, body = (
                "application/json",
                json.dumps({"input_tokens": len(str(request["messages"])) // 4}),
            )
        else:
            events = _stream(request["model"], *self.server.reply(request))
            kind = "text/event-stream"
            body = "".join(
                f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n"
                for name, data in events
            )
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def _stream(model, blocks, tokens):
    usage = {"input_tokens": tokens, "output_tokens": 1}
    head = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model}
    yield "message_start", {"message": {**head, "content": [], "usage": usage}}
    for index, block in enumerate(blocks):
        if block["type"] == "tool_use":
            empty = {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        else:
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        yield "content_block_start", {"index": index, "content_block": block | empty}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    reason = "tool_use" if blocks[0]["type"] == "tool_use" else "end_turn"
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": usage}
    yield "message_stop", {}
