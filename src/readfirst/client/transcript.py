"""Transcripts, from client 1.0 on, as a sequence of steps."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Any, BinaryIO, NamedTuple

from readfirst.client.attachments import attached, typed_by_user
from readfirst.client.jsonl import Record, find, read
from readfirst.client.tools import WRITERS, Call, flatten

_TOOLS = {name: name for name in (*WRITERS, "Read", "Bash", "Grep")} | {"NotebookRead": "Read"}
_CONTINUED = "This session is being continued from a previous conversation"
NAMELESS = "sidechain"
FORK = "fork-context-ref"
# The types of record that bear on what an agent saw, and the starts of the others that we know.
TYPES = frozenset(("user", "assistant", "attachment", "system", FORK))
_BOOKKEEPING = (
    *("agent-", "ai-title", "api-request", "atis-", "call-", "cost-", "custom-title"),
    *("file-history", "last-prompt", "mode", "permission-mode", "pr-link", "progress"),
    *("queue-", "summary", "tag", "tools-used", "worktree-"),
)
# What a record of an unexpected shape raises.
MALFORMED = (AttributeError, IndexError, KeyError, TypeError, ValueError, RecursionError)


class PastCall(Call):
    """A finished call. `offsets` are those of the records that make it up."""

    __slots__ = ("content", "message", "model", "notes", "offsets", "time")

    def __init__(
        self,
        tool: str,
        arguments: dict[str, Any],
        call_id: str,
        cwd: str,
        offsets: tuple[int, ...] = (),
        message: object = None,  # the id of the message that asked for it
        model: str = "",
        time: str = "",
        notes: str = "",  # what hooks told the model about the call
        output: str = "",
        failed: bool = False,
        result: dict[str, Any] | None = None,
        content: object = None,  # the output before it was flattened
    ) -> None:
        self.tool, self.arguments, self.id = tool, arguments, call_id
        self.cwd, self.offsets, self.message = cwd, offsets, message
        self.model, self.time, self.notes = model, time, notes
        self.output, self.failed, self.content = output, failed, content
        self.result = result or {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A long audit pickles every call, and the default way is several times slower."""
        asked = self.tool, self.arguments, self.id, self.cwd, self.offsets, self.message
        answer = self.notes, self.output, self.failed, self.result, self.content
        return PastCall, (*asked, self.model, self.time, *answer)

    @property
    def ran(self) -> bool:
        """A command that failed has still run. One that was refused has not."""
        return not self.failed or (self.tool == "Bash" and self.output.startswith("Exit code "))


class Reply(NamedTuple):
    """A new message from the model, which has by now received everything before it."""

    unanswered: tuple[PastCall, ...] = ()  # calls of its last message, whose results are missing


_REPLY = Reply()


class Compaction(NamedTuple):
    pass


class Fork(NamedTuple):
    """The agent starts with its parent's context, up to and including one record."""

    last_uuid: str


def steps(
    file: BinaryIO, start: int, until: str = "", sidechains: bool = False
) -> Iterator[tuple[int, Any]]:
    """Each step with its record's offset, up to and including the record `until`."""
    conversation = Conversation()
    for offset, record in read(file, start):
        if record and (sidechains or not subagent(record)):
            with suppress(*MALFORMED):
                yield from [(offset, step) for step in conversation.steps(record, offset)]
            if until and record.get("uuid") == until:
                return


def last_compaction(file: BinaryIO, start: int, until: str = "") -> int:
    """An offset inside the last compaction's record, before the record `until`. Or else 0."""
    end = next(find(file, f'"{until}"'.encode(), start), None) if until else None
    last = 0
    for at in find(file, b'"compact_boundary"', start):
        file.seek(max(at - 32, 0))  # the word may as well be something that the agent looked for
        if b'"subtype"' in file.read(32) and (end is None or at < end):
            last = at
    return last


def subagent(record: Record) -> str:
    """Its id. Early clients gave it none, and kept its records in its parent's transcript."""
    return str(record.get("agentId", NAMELESS)) if record.get("isSidechain") else ""


def fork(record: Record) -> Fork | None:
    return Fork(record["parentLastUuid"]) if record.get("type") == FORK else None


def continues(first: Record) -> bool:
    """Whether a transcript's first record follows others that it does not hold."""
    message = first.get("message")
    if isinstance(message, dict) and flatten(message.get("content")).startswith(_CONTINUED):
        return True
    return any(first.get(key) for key in ("parentUuid", "logicalParentUuid", "isCompactSummary"))


def is_known(kind: str) -> bool:
    return kind in TYPES or kind.startswith(_BOOKKEEPING)


def parent_of(path: str) -> str:
    """The main transcript, for `<session>/subagents/agent-<id>.jsonl`."""
    return os.path.dirname(os.path.dirname(path)) + ".jsonl"


def _lost_read(record: Record, block: Record) -> PastCall | None:
    """A Read's result names its file, so it counts even where the call's own line is torn."""
    result = record.get("toolUseResult")
    file = result.get("file") if type(result) is dict else None
    if type(file) is not dict or "filePath" not in file:
        return None
    name = block["tool_use_id"]  # among the arguments, so that it repeats no other call
    return PastCall("Read", {"file_path": file["filePath"], "call": name}, name, "")


class Conversation:
    """Turns one agent's records into steps."""

    def __init__(self) -> None:
        self.cwd = ""
        self.unanswered: dict[str, PastCall] = {}
        self._message: object = None

    def steps(self, record: Record, offset: int) -> list[Any]:
        """Any of Reply, PastCall, Compaction and Fork, and of the steps in `attachments`."""
        kind = record.get("type")
        if kind == "assistant":
            return self._assistant(record, offset)
        if kind == "user":
            return self._user(record, offset)
        if kind == "attachment":
            self._hooked(record["attachment"], offset)
            return attached(record["attachment"], record.get("cwd") or self.cwd)
        if kind == "system" and record.get("subtype") == "compact_boundary":
            return [Compaction()]
        return [step] if (step := fork(record)) else []

    def _assistant(self, record: Record, offset: int) -> list[Any]:
        message, calls = record["message"], {}
        name = message.get("id") or object()
        faults = 0
        for block in message["content"]:
            try:
                if type(block) is dict and block["type"] == "tool_use" and block["name"] in _TOOLS:
                    tool, arguments = _TOOLS[block["name"]], {**block["input"]}
                    model, time = message.get("model") or "", record.get("timestamp") or ""
                    call = PastCall(tool, arguments, block["id"], "", (offset,), name, model, time)
                    calls[call.id] = call
            except MALFORMED:
                faults += 1
        if faults and not calls:  # before anything has changed, so that no Reply is lost
            raise ValueError("no usable call")
        steps = []
        if name != self._message:
            steps = [self._reply() if self.unanswered else _REPLY]
            self._message = name
            self._enter(record)
        self.unanswered.update(calls)
        return steps

    def _enter(self, record: Record) -> None:
        if (cwd := record.get("cwd")) and cwd != self.cwd:  # so that steps share one string
            self.cwd = cwd

    def _reply(self) -> Reply:
        latest = reversed(self.unanswered.values())
        return Reply(tuple(takewhile(lambda call: call.message == self._message, latest)))

    def _user(self, record: Record, offset: int) -> list[Any]:
        content, steps, results = record["message"]["content"], [], 0
        for block in content if type(content) is list else ():
            if block["type"] != "tool_result":
                continue
            results += 1
            if call := self.unanswered.pop(block["tool_use_id"], None) or _lost_read(record, block):
                call.cwd = self.cwd  # an earlier call of the same message may have moved it
                call.offsets += (offset,)
                call.content = block.get("content")
                call.output, call.failed = flatten(call.content), bool(block.get("is_error"))
                steps.append(call)
        self._enter(record)
        if results == 1 and steps and type(result := record.get("toolUseResult")) is dict:
            steps[0].result = result
        if results:
            return steps
        if record.get("isCompactSummary"):  # the only sign of it that early clients left
            return [Compaction()]
        return typed_by_user(flatten(content), self.cwd)

    def _hooked(self, attachment: Record, offset: int) -> None:
        call = self.unanswered.get(attachment.get("toolUseID", ""))
        if call is None or attachment.get("hookEvent") != "PreToolUse":
            return
        call.offsets += (offset,)
        if attachment["type"] == "hook_additional_context":
            call.notes += "\n".join(attachment["content"]) + "\n"
        elif '"updatedInput"' in attachment.get("stdout", ""):
            answer = json.loads(attachment["stdout"])["hookSpecificOutput"]
            call.arguments.update(answer["updatedInput"])
