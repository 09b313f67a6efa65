"""What the client sends to a hook, and the answers that it understands."""

from __future__ import annotations

import os

from readfirst.quick.client.tools import FILE_CHANGES, Call, flatten
from readfirst.quick.core.text import decode_like_client
from readfirst.quick.system import environment
from readfirst.quick.system.disk import list_folder
from readfirst.quick.system.shims import loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Answer = dict[str, "Any"]

BEFORE_TOOL, AFTER_MESSAGE = "PreToolUse", "PostToolBatch"
SESSION_START, SESSION_END = "SessionStart", "SessionEnd"
BEFORE_SKILL_COMMAND, TURN_END = "PreSkillShellCommand", "Stop"
_OWN_FIELDS = {"prompt_id", "tool_use_id", "tool_calls"}


class BadPayload(Exception):
    """Its message is the cause."""


class Payload:
    """One hook event."""

    def __init__(self, data: bytes) -> None:
        try:
            self._fields = loads(decode_like_client(data))
        except (ValueError, RecursionError) as error:
            raise BadPayload(f"it is not JSON ({error})" if data else "it is empty") from None
        if not isinstance(self._fields, dict) or not self._text("hook_event_name"):
            raise BadPayload("it names no hook_event_name")
        self.event = self._text("hook_event_name")
        self.session = self._text("session_id")
        self.agent = self._text("agent_id")
        self.turn = self._text("prompt_id")  # the same for all that follows one prompt
        self.cwd = self._text("cwd") or os.getcwd()
        self.project = environment.project() or self.cwd
        self.by_plugin = environment.is_plugin()
        self.client = environment.client_process()
        self.is_turn_end = self.event == TURN_END
        self._calls: list[Call] = []
        self.compacted = self._text("source") == "compact"

    @property
    def is_from_another_client(self) -> bool:
        """Copilot CLI runs a project's hooks too, and tells nothing of what its model saw."""
        return "timestamp" in self._fields and not self._fields.keys() & _OWN_FIELDS

    @property
    def transcript(self) -> str:
        """The agent's own transcript. A subagent's payload names its parent's."""
        path = self._text("transcript_path")
        name = f"agent-{os.path.basename(self.agent)}.jsonl"
        if not (path and self.agent) or path.endswith(name):
            return path
        folder = os.path.join(path.removesuffix(".jsonl"), "subagents")
        workflows = os.path.join(folder, "workflows")
        in_runs = (os.path.join(workflows, run, name) for run in list_folder(workflows))
        return next(filter(os.path.exists, in_runs), os.path.join(folder, name))

    @property
    def has_background_tasks(self) -> bool | None:
        """Whether a command or a subagent outlasts the turn. None where the client does not say."""
        tasks = self._fields.get("background_tasks")
        return bool(tasks) if isinstance(tasks, list) else None

    def call(self) -> Call:
        """Get the call that is about to run. It is made once, so a command is scanned once."""
        self._calls = self._calls or [self._call(self._fields)]
        call = self._calls[0]
        if call.kind in FILE_CHANGES and not call.named_file:
            raise BadPayload(f"its {call.tool} names no file")
        return call

    def batch(self) -> list[Call]:
        """Get the calls of the message that has just ended."""
        calls = self._fields.get("tool_calls")
        if not isinstance(calls, list):
            raise BadPayload("it has no list of tool_calls")
        self._calls = self._calls or [self._call(each) for each in calls if isinstance(each, dict)]
        return self._calls

    def _call(self, fields: dict[str, Any]) -> Call:
        arguments, response = fields.get("tool_input"), fields.get("tool_response")
        call = Call(
            str(fields.get("tool_name")),
            arguments if isinstance(arguments, dict) else {},
            str(fields.get("tool_use_id") or ""),
            self.cwd,
        )
        call.output = flatten(response)
        call.result = response if isinstance(response, dict) else {}
        return call

    def _text(self, name: str) -> str:
        value = self._fields.get(name)
        return value if isinstance(value, str) else ""


def tell_user(lines: list[str]) -> Answer:
    return {"systemMessage": "\n".join(lines)} if lines else {}
