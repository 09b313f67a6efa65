"""Plays the client's part for a hook command: sends it payloads, and reads its answers."""

import json
import os
import shlex
import subprocess
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from readfirst.client.registration import IGNORE_FAILURE, Handler
from readfirst.quick.client import payload
from readfirst.system.errors import UserError

_TIMEOUT = 30  # seconds


def command_line(handler: Handler, project: Path) -> list[str]:
    """Turn a handler into the arguments that the client would run, with any failure showing."""
    command = str(handler["command"]).removesuffix(IGNORE_FAILURE)
    for variable in ("${CLAUDE_PROJECT_DIR}", "$CLAUDE_PROJECT_DIR"):
        command = command.replace(variable, str(project))
    if "args" in handler:
        return [command, *map(str, handler["args"])]
    if os.name == "nt":
        return shlex.split(command, comments=True)
    return ["/bin/sh", "-c", command]


class Simulator:
    """One session in a project. A hook that fails or cannot judge a call raises `UserError`."""

    def __init__(self, argv: Sequence[str], project: Path, env: Mapping[str, str]) -> None:
        self.argv = argv
        self.project = project
        self.env = {**env, "CLAUDE_PROJECT_DIR": str(project)}
        self._turn: dict[str, str] = {}

    def read(self, path: Path, first: int, last: int) -> None:
        """Show the model some lines of a file."""
        lines = path.read_text(encoding="utf-8").split("\n")
        output = "\n".join(f"{number}\t{lines[number - 1]}" for number in range(first, last + 1))
        call = _call("Read", file_path=str(path), offset=first, limit=last - first + 1)
        self._send(payload.AFTER_MESSAGE, tool_calls=[call | {"tool_response": output}])

    def write(self, path: Path, content: str) -> str | None:
        """Propose a Write, and return the reason if it is denied. The file is left alone."""
        return self._propose(_call("Write", file_path=str(path), content=content))

    def shell(self, command: str) -> str | None:
        """Propose a shell command, and return the reason if it is denied. It is not run."""
        return self._propose(_call("Bash", command=command))

    def run_shell(self, command: str, effect: Callable[[], object]) -> None:
        """Play a whole shell call, with `effect` in the command's place."""
        self._run(_call("Bash", command=command), effect)

    def run_write(self, path: Path, content: str) -> None:
        """Play a whole Write."""
        call = _call("Write", file_path=str(path), content=content)
        self._run(call, lambda: path.write_bytes(content.encode()))

    def prompt(self, text: str) -> None:
        """Begin a turn, and give it a transcript that holds its prompt."""
        transcript, turn = self.project.parent / "transcript.jsonl", str(uuid.uuid4())
        record = {"type": "user", "promptId": turn, "message": {"content": text}}
        transcript.write_text(json.dumps(record) + "\n", encoding="utf-8")
        self._turn = {"prompt_id": turn, "transcript_path": str(transcript)}

    def end_turn(self) -> str | None:
        """End the turn, and return what the user is told."""
        return self._send(payload.TURN_END).get("systemMessage")

    def _run(self, call: dict[str, Any], effect: Callable[[], object]) -> None:
        if reason := self._propose(call):
            raise UserError(reason)
        effect()
        self._send(payload.AFTER_MESSAGE, tool_calls=[call | {"tool_response": ""}])

    def _propose(self, call: dict[str, Any]) -> str | None:
        fields = self._send(payload.BEFORE_TOOL, **call).get("hookSpecificOutput", {})
        reason: str | None = fields.get("permissionDecisionReason")
        if fields.get("permissionDecision") == "ask":
            raise UserError(str(reason).removesuffix(". Run `readfirst doctor`."))
        return reason

    def _send(self, event: str, **fields: Any) -> dict[str, Any]:
        sent = {"hook_event_name": event, "session_id": "trial", "cwd": str(self.project), **fields}
        data = json.dumps(sent | self._turn).encode()
        try:
            done = subprocess.run(
                self.argv, input=data, env=self.env, capture_output=True, timeout=_TIMEOUT
            )
        except OSError as error:
            raise UserError(f"it cannot be started ({error.strerror})") from None
        except subprocess.TimeoutExpired:
            raise UserError(f"it gives no answer within {_TIMEOUT} s") from None
        if done.returncode:
            last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise UserError(f"it exits with status {done.returncode} ({last_line})")
        try:
            return dict(json.loads(done.stdout or "{}"))
        except (ValueError, TypeError):
            raise UserError("its answer is not a JSON object") from None


def _call(tool: str, **arguments: object) -> dict[str, Any]:
    return {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}
