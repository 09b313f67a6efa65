"""From one transcript to its findings."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

from readfirst.audit.agent import Agent
from readfirst.audit.recorded import home_of
from readfirst.audit.recovery import command_for
from readfirst.audit.report import BlindChange, RedundantRead, Report
from readfirst.audit.verdict import Verdict
from readfirst.client import jsonl, transcript
from readfirst.client.jsonl import Record
from readfirst.client.transcript import Fork, PastCall

_TICK = 4 * 1024 * 1024  # bytes between calls of `progress`


def replay(path: Path, progress: Callable[[int], None] = lambda _: None) -> Report:
    """`progress` is told how many more bytes have been read."""
    report = Report()
    try:
        with ExitStack() as stack:
            usable = path.is_file() and _Replay(path, report, stack).run(progress)
    except OSError:
        usable = False
    report.totals.transcripts, report.totals.skipped_files = int(usable), int(not usable)
    return report


class _Replay:
    def __init__(self, path: Path, report: Report, stack: ExitStack) -> None:
        self.path, self.report, self.stack = path, report, stack
        self.session = path.stem
        self.agents: dict[str, Agent] = {}
        self.fork: Fork | None = None

    def run(self, progress: Callable[[int], None]) -> bool:
        """Whether the file holds a conversation."""
        again, totals = self._open(self.path), self.report.totals
        uuids: set[int] = set()
        told = skipped = 0
        for offset, record in jsonl.read(self._open(self.path)):
            if offset - told > _TICK:
                progress(offset - told)
                told = offset
            try:
                if record is None or record["type"] not in transcript.TYPES:
                    skipped += record is None or not transcript.is_known(record["type"])
                    continue
                if uuid := record.get("uuid") or ("tool_use" in (text := repr(record)) and text):
                    if (mark := hash(uuid)) in uuids:
                        totals.repeated_records += 1
                        continue
                    uuids.add(mark)
                self._take(record, again, offset)
            except transcript.MALFORMED:
                skipped += 1
        progress(os.path.getsize(self.path) - told)
        totals.skipped_lines += skipped
        totals.reads += sum(agent.reads for agent in self.agents.values())
        totals.changes += sum(agent.changes for agent in self.agents.values())
        return bool(self.agents)

    def _take(self, record: Record, file: BinaryIO, offset: int) -> None:
        if record["type"] == transcript.FORK:
            self.fork = transcript.fork(record)
            return
        name = transcript.subagent(record)
        agent = self.agents.get(name)
        if agent is None or (name == transcript.NAMELESS and not record.get("parentUuid")):
            agent = self.agents[name] = self._start(record)
        for step in agent.conversation.steps(record, offset):
            agent.take(step, file, offset)
        while agent.findings:
            self._report(name or "main", *agent.findings.pop(0))

    def _start(self, record: Record) -> Agent:
        self.session = str(record.get("sessionId") or self.session)
        cwd = str(record.get("cwd") or "/")
        agent = Agent(cwd, home_of(str(self.path), cwd))
        parent = Path(transcript.parent_of(str(self.path)))
        if self.fork and parent.is_file():
            again = self._open(parent)
            for offset, step in transcript.steps(self._open(parent), 0, until=self.fork.last_uuid):
                agent.take(step, again, offset)
            agent.findings, agent.reads, agent.changes = [], 0, 0
        else:
            agent.witness.lacks_start = bool(self.fork) or transcript.continues(record)
        return agent

    def _report(self, agent: str, call: PastCall, path: str, found: Verdict | int) -> None:
        where = {"session": self.session, "agent": agent, "transcript": self.path}
        fields = {**where, "time": call.time, "path": path, "call": call.id}
        item: dict[str, Any] = {name: _encodable(value) for name, value in fields.items()}
        if isinstance(found, int):
            self.report.redundant_reads.append(RedundantRead(**item, tokens=found))
            return
        recover = command_for(call, path, self.path)
        change = BlindChange(
            **item,
            **found._asdict(),
            tool=call.tool,
            model=_encodable(call.model),
            recover=recover and _encodable(recover),
        )
        self.report.blind_changes.append(change)

    def _open(self, path: Path) -> BinaryIO:
        return self.stack.enter_context(jsonl.opened(path))


def _encodable(value: object) -> str:
    return str(value).encode(errors="backslashreplace").decode()
