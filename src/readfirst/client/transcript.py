"""A transcript file, which may hold several agents' conversations, as a sequence of steps."""

import os
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from readfirst.client import jsonl
from readfirst.client.conversation import MALFORMED, Conversation, Step
from readfirst.client.jsonl import Record

_NAMELESS = "sidechain"  # early clients gave a subagent no id, and no transcript of its own
_FORK = "fork-context-ref"
_CONVERSATION = frozenset(("user", "assistant", "attachment", "system"))
# How the other types of record that we know begin.
_BOOKKEEPING = (
    *("agent-", "ai-title", "api-request", "atis-", "bridge-", "call-", "cost-", "custom-title"),
    *("file-history", "last-prompt", "mode", "permission-mode", "pr-link", "progress"),
    *("queue-", "summary", "tag", "tools-used", "worktree-"),
)


class Entry(NamedTuple):
    """A step, with its record's offset. What a fork inherits comes first, at negative offsets."""

    offset: int
    conversation: Conversation
    step: Step


class Transcript:
    """Reads one file, and counts the lines that it has to leave out."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        self.skipped_lines = 0
        self.repeated_records = 0
        self.conversations: dict[str, Conversation] = {}
        self._ids: set[int] = set()
        self._forked_at = ""  # the parent's last record that this agent's context holds

    def entries(self, start: int = 0, until: str = "") -> Iterator[Entry]:
        """Yield the steps from an offset on, up to and including the record `until`."""
        with jsonl.opened(self.path) as file:
            for offset, record in jsonl.read(file, start):
                try:
                    if record is None:
                        self.skipped_lines += 1
                    elif self._is_news(record):
                        yield from self._entries_of(record, offset)
                except MALFORMED:
                    self.skipped_lines += 1
                if until and record and record.get("uuid") == until:
                    return

    def last_compaction(self, start: int) -> int | None:
        """Find an offset within the last compaction's record, without reading every record."""
        parent = _parent_of(self.path)
        with jsonl.opened(self.path) as file:
            own = _find_compaction(file, start)
            if own is not None or start or not os.path.isfile(parent):
                return own
            first = next(jsonl.read(file), (0, None))[1] or {}
        if first.get("type") != _FORK:
            return None
        with jsonl.opened(parent) as file:
            inherited = _find_compaction(file, 0, until=str(first.get("parentLastUuid")))
        return None if inherited is None else inherited - os.path.getsize(parent)

    def _is_news(self, record: Record) -> bool:
        """Whether a record belongs to a conversation, and has not come before."""
        kind = record["type"]
        if kind == _FORK:
            self._forked_at = record["parentLastUuid"]
            return False
        if kind not in _CONVERSATION:
            self.skipped_lines += not kind.startswith(_BOOKKEEPING)
            return False
        if not self.conversations and not {"uuid", "message", "attachment"} & record.keys():
            self.skipped_lines += 1  # some other log may use the same types
            return False
        if identity := _identity(record):
            if hash(identity) in self._ids:
                self.repeated_records += 1
                return False
            self._ids.add(hash(identity))
        return True

    def _entries_of(self, record: Record, offset: int) -> Iterator[Entry]:
        agent = str(record.get("agentId", _NAMELESS)) if record.get("isSidechain") else ""
        if agent not in self.conversations or (agent == _NAMELESS and not record.get("parentUuid")):
            self.conversations[agent] = Conversation(agent, record)
            if self._forked_at:
                yield from self._inherited(self.conversations[agent])
        conversation = self.conversations[agent]
        for step in conversation.steps(record):
            yield Entry(offset, conversation, step)

    def _inherited(self, fork: Conversation) -> Iterator[Entry]:
        """Yield the parent's steps as the fork's own."""
        parent = _parent_of(self.path)
        fork.lacks_start = not os.path.isfile(parent)
        if fork.lacks_start:
            return
        size = os.path.getsize(parent)
        for entry in Transcript(parent).entries(until=self._forked_at):
            if not entry.conversation.agent:
                yield Entry(min(entry.offset - size, -1), fork, entry.step)


def _identity(record: Record) -> str:
    """Get a record's id. Without one, a call or a result is known by its whole text."""
    if uuid := record.get("uuid"):
        return str(uuid)
    text = repr(record)
    return text if "tool_use" in text else ""


def _parent_of(path: str) -> str:
    """Name the main transcript, for one that lies under `<session>/subagents/`."""
    session = path.rpartition(f"{os.sep}subagents{os.sep}")[0]
    return f"{session}.jsonl" if session else ""


def _find_compaction(file: BinaryIO, start: int, until: str = "") -> int | None:
    end = next(jsonl.find(file, f'"{until}"'.encode(), start), None) if until else None
    last = None
    for offset in jsonl.find(file, b'"compact_boundary"', start):
        file.seek(max(offset - 32, 0))  # the word may as well be one that the agent looked for
        if b'"subtype"' in file.read(32) and (end is None or offset < end):
            last = offset
    return last
