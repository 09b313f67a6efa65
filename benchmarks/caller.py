"""Sends the hook the payloads that the client would, each to a new process."""

import itertools
import json

from benchmarks.timing import BARE, Run, installed, run
from tests.harness.sandbox import Sandbox
from tests.harness.session import Session
from tests.harness.steps import Use


class Caller:
    """Sends one session's payloads to the installed command, and checks each answer."""

    def __init__(self, sandbox: Sandbox, name: str, hook: str = "") -> None:
        self.sandbox, self.session = sandbox, Session(sandbox, name)
        self.env = sandbox.env | self.session.env
        self.command = [hook or installed("readfirst-hook")]
        self.numbers = itertools.count()
        self.turn = 0
        self.call_id = ""

    def cap_memory(self, megabytes: int) -> None:
        self.command = ["sh", "-c", f'ulimit -v {megabytes << 10}; exec "$0"', *self.command]

    def bare(self) -> Run:
        return run(BARE, env=self.env)

    def before(self, use: Use, expect: str = "") -> Run:
        self.call_id = self._new_id()
        if expect:  # a denial waits until the transcript has the call
            block = {"type": "tool_use", "id": self.call_id, "name": use.tool, "input": {}}
            self.session.log("assistant", message={"id": self.call_id, "content": [block]})
        return self.send("PreToolUse", expect, **self._call(use))

    def after(self, use: Use, output: str = "") -> Run:
        """End the call that `before` began, or one of its own if there is none."""
        self.call_id = self.call_id or self._new_id()
        call = {**self._call(use), "tool_response": output}
        self.call_id = ""
        return self.send("PostToolBatch", tool_calls=[call])

    def stop(self) -> Run:
        done = self.send("Stop")
        self.turn += 1
        return done

    def send(self, event: str, expect: str = "", **fields: object) -> Run:
        payload = self.session.payload(event, prompt_id=f"prompt-{self.turn}", **fields)
        done = run(self.command, payload, self.env)
        answer = json.loads(done.output or "{}").get("hookSpecificOutput", {})
        if answer.get("permissionDecision", "") != expect:
            raise SystemExit(f"expected {expect or 'a pass'}, but got {done.output!r}")
        return done

    def _new_id(self) -> str:
        return f"toolu_{next(self.numbers):024}"

    def _call(self, use: Use) -> dict:
        arguments = dict(use.arguments)
        if "file_path" in arguments:
            arguments["file_path"] = str(self.sandbox / arguments["file_path"])
        return {"tool_name": use.tool, "tool_input": arguments, "tool_use_id": self.call_id}
