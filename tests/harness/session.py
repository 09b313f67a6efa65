"""A stand-in for the client, for the tests that need speed or faults: payloads and a transcript.

The shapes are those of the real client, which tests/e2e holds the guard to.
"""

import json
import os
import uuid
from unittest import mock

from readfirst.quick import dispatch
from readfirst.quick.core.text import decode_like_client
from tests.harness.sandbox import SCRIPTS


class Session:
    def __init__(
        self, sandbox, name="session-1", in_process=True, keeps_transcript=True, guarded=True
    ):
        self.sandbox, self.name, self.guarded = sandbox, name, guarded
        self.in_process, self.keeps_transcript = in_process, keeps_transcript
        self.transcript = sandbox.home / f"{name}.jsonl"
        self.env = {"CLAUDE_PROJECT_DIR": str(sandbox.project)}
        self.extra = {}  # fields for every record
        self.answer = {}
        self._last = None

    def payload(self, event, **fields):
        transcript = str(self.transcript) if self.keeps_transcript else ""
        common = {
            "session_id": self.name,
            "transcript_path": transcript,
            "cwd": str(self.sandbox.project),
        }
        return json.dumps({**common, "hook_event_name": event, **fields}).encode()

    def hook(self, data):
        """The finished process of the real command."""
        return self.sandbox.run(SCRIPTS / "readfirst-hook", stdin=data, env=self.env, timeout=60)

    def send(self, event, **fields):
        if not self.guarded:
            return {}
        if not self.in_process:
            done = self.hook(self.payload(event, **fields))
            assert done.returncode == 0, done.err
            return json.loads(done.stdout or "{}")
        env = {k: v for k, v in {**self.sandbox.env, **self.env}.items() if v is not None}
        with mock.patch.dict(os.environ, env, clear=True):
            return dispatch.respond(self.payload(event, **fields))

    def log(self, kind, **fields):
        if self.keeps_transcript:
            record = {
                "type": kind,
                "parentUuid": self._last,
                "uuid": str(uuid.uuid4()),
                "sessionId": self.name,
                "cwd": str(self.sandbox.project),
                "version": "2.1.358",
                "timestamp": "2026-03-04T05:06:07.000Z",
                **self.extra,
                **fields,
            }
            self._last = record["uuid"]
            with self.transcript.open("a", encoding="utf-8", newline="\n") as file:
                file.write(json.dumps(record) + "\n")

    def do(self, use, output=None):
        """One message with one call. Returns "passes", or the hook's decision."""
        arguments = dict(use.arguments)
        for key in {"file_path", "notebook_path"} & arguments.keys():
            arguments[key] = str(self.sandbox / arguments[key])
        call_id = f"toolu_{uuid.uuid4().hex[:24]}"
        call = {"tool_name": use.tool, "tool_input": arguments, "tool_use_id": call_id}
        block = {"type": "tool_use", "id": call_id, "name": use.tool, "input": arguments}
        message = {"id": f"msg_{call_id}", "model": "claude-opus-5", "content": [block]}
        self.log("assistant", message=message)
        self.answer = self.send("PreToolUse", **call) if use.tool != "Read" else {}
        decision = self.answer.get("hookSpecificOutput", {}).get("permissionDecision")
        output, result = (
            (self.reason, {})
            if decision
            else (output, {})
            if output
            else self._run(use.tool, arguments)
        )
        block = {
            "type": "tool_result",
            "tool_use_id": call_id,
            "content": output,
            "is_error": not result,
        }
        self.log("user", message={"content": [block]}, toolUseResult=result)
        self.send("PostToolBatch", tool_calls=[{**call, "tool_response": output}])
        return decision or "passes"

    def all(self, *uses):
        return [self.do(use) for use in uses]

    @property
    def reason(self):
        return self.answer["hookSpecificOutput"]["permissionDecisionReason"]

    def compact(self):
        self.send("SessionStart", source="compact")
        self.log("system", subtype="compact_boundary")

    def _run(self, tool, arguments):
        if tool == "Bash":
            done = self.sandbox.run("bash", "-c", arguments["command"])
            return done.out.rstrip(), {"stdout": done.out}
        path = self.sandbox / (arguments.get("file_path") or arguments["notebook_path"])
        old = decode_like_client(path.read_bytes()) if path.is_file() else None
        if tool == "Read":
            lines, first = old.split("\n"), arguments.get("offset", 1)
            shown = lines[first - 1 :][: arguments.get("limit")]
            file = {"startLine": first, "numLines": len(shown), "totalLines": len(lines)}
            return "\n".join(f"{n}\t{line}" for n, line in enumerate(shown, first)), {"file": file}
        new = arguments.get("content", old)
        for edit in arguments.get("edits", [arguments] if tool == "Edit" else []):
            new = new.replace(
                edit["old_string"], edit["new_string"], -1 if edit.get("replace_all") else 1
            )
        if old is not None or not path.exists():
            self.sandbox.put(path, new)
        return "Done.", {"type": "create" if old is None else "update", "originalFile": old}
