"""One agent's transcript records, from client 1.0 on, as a sequence of steps."""

import json
from typing import Any

from readfirst.client.attachments import Attached, Mention, attached, typed_by_user
from readfirst.client.jsonl import Record
from readfirst.quick.client.payload import BEFORE_TOOL
from readfirst.quick.client.response import OWN_KEY
from readfirst.quick.client.tools import SHELL, Call, flatten
from readfirst.quick.core.events import Compacted, Delivered, Quoted

# What a record of an unexpected shape raises.
MALFORMED = (AttributeError, IndexError, KeyError, TypeError, ValueError, RecursionError)
_CONTINUED = "This session is being continued from a previous conversation"


class PastCall(Call):
    """A call as a transcript has it."""

    message: object = None  # the id of the message that asked for it
    model = ""
    time = ""
    content: object = None  # the output before it was flattened
    unseen: tuple[str, ...] = ()  # the files that the guard warned of

    @property
    def ran(self) -> bool:
        """A command that failed has still run. One that was refused has not."""
        return not self.failed or (self.kind == SHELL and self.output.startswith("Exit code "))


Step = PastCall | Attached | Mention | Quoted | Delivered | Compacted


class Conversation:
    """Turns one agent's records into steps. `agent` is empty for the main one."""

    def __init__(self, agent: str, first: Record) -> None:
        self.agent = agent
        self.session = str(first.get("sessionId") or "")
        self.project = self._cwd = str(first.get("cwd") or "/")
        self.lacks_start = _follows_other_records(first)
        self.unanswered: dict[str, PastCall] = {}
        self._message: object = None

    def steps(self, record: Record) -> list[Step]:
        match record["type"]:
            case "assistant":
                return self._assistant(record)
            case "user":
                return self._user(record)
            case "attachment":
                self._apply_hook_output(record["attachment"])
                return [*attached(record["attachment"], record.get("cwd") or self._cwd)]
            case "system" if record.get("subtype") == "compact_boundary":
                return [Compacted()]
        return []

    def _assistant(self, record: Record) -> list[Step]:
        """Note the calls. A new message shows that the model has received all before it."""
        message = record["message"]
        message_id = message.get("id") or object()
        for block in filter(_is_call, message["content"]):
            call = PastCall(block["name"], block["input"], block["id"], self._cwd)
            call.message = message_id
            call.model = str(message.get("model") or "")
            call.time = str(record.get("timestamp") or "")
            self.unanswered[call.id] = call
        if message_id == self._message:
            return []
        self._message = message_id
        self._cwd = record.get("cwd") or self._cwd
        return [Delivered()]

    def _user(self, record: Record) -> list[Step]:
        content = record["message"]["content"]
        blocks = content if isinstance(content, list) else []
        results = [block for block in blocks if block["type"] == "tool_result"]
        details = record.get("toolUseResult")
        details = details if isinstance(details, dict) and len(results) == 1 else {}
        calls = [self._finish(block, details) for block in results]
        self._cwd = record.get("cwd") or self._cwd
        if results:
            return [call for call in calls if call]
        if record.get("isCompactSummary"):  # the only sign of it that early clients left
            return [Compacted()]
        return [*typed_by_user(flatten(content), self._cwd)]

    def _finish(self, block: Record, details: Record) -> PastCall | None:
        call_id = block["tool_use_id"]
        call = self.unanswered.pop(call_id, None) or _lost_read(call_id, details)
        if call:
            call.cwd = self._cwd  # an earlier call of the same message may have moved it
            call.content, call.result = block.get("content"), details
            call.output, call.failed = flatten(call.content), bool(block.get("is_error"))
        return call

    def _apply_hook_output(self, attachment: Record) -> None:
        """Take what a hook answered before a call: other arguments, or the guard's warning."""
        call = self.unanswered.get(attachment.get("toolUseID", ""))
        output = attachment.get("stdout", "")
        if call and attachment.get("hookEvent") == BEFORE_TOOL and output.startswith("{"):
            answer = json.loads(output)
            call.arguments.update(answer.get("hookSpecificOutput", {}).get("updatedInput", {}))
            call.unseen += tuple(answer.get(OWN_KEY, {}).get("unseen", ()))


def _is_call(block: Any) -> bool:
    if not isinstance(block, dict) or block.get("type") != "tool_use":
        return False
    shape = (type(block.get("name")), type(block.get("id")), type(block.get("input")))
    return shape == (str, str, dict)


def _lost_read(call_id: str, details: Record) -> PastCall | None:
    """Rebuild a Read whose own line is torn, as its result names the file."""
    file = details.get("file")
    if not isinstance(file, dict) or "filePath" not in file:
        return None
    # With its id among the arguments, it repeats no other call.
    return PastCall("Read", {"file_path": file["filePath"], "call": call_id}, call_id, "")


def _follows_other_records(first: Record) -> bool:
    message = first.get("message")
    if isinstance(message, dict) and flatten(message.get("content")).startswith(_CONTINUED):
        return True
    return any(first.get(key) for key in ("parentUuid", "logicalParentUuid", "isCompactSummary"))
