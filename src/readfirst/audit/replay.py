"""From one transcript to its findings."""

from functools import cache
from pathlib import Path
from typing import Any

from readfirst.audit.agent import Agent
from readfirst.audit.dropped_tests import ChangesToTests
from readfirst.audit.guarded import Guarded
from readfirst.audit.recorded import home_of
from readfirst.audit.redundant import Reads
from readfirst.audit.report import BlindChange, DroppedTests, RedundantRead, Report
from readfirst.audit.verdict import judge
from readfirst.client.conversation import MALFORMED, Conversation, PastCall
from readfirst.client.transcript import Entry, Transcript
from readfirst.quick.client import interpret, tools
from readfirst.quick.core.changes import IN_PLACE, REPLACE, Change
from readfirst.quick.core.events import Compacted
from readfirst.quick.core.files import is_temporary
from readfirst.recovery.transcripts import command_for


def replay(path: Path, since: str = "") -> Report:
    """Audit one transcript. A file that holds no conversation is counted as skipped.

    Calls from before `since`, a time as transcripts write it, are replayed but not reported.
    """
    run, transcript = _Replay(path, since), Transcript(path)
    totals = run.report.totals
    try:
        for entry in transcript.entries() if path.is_file() else ():
            try:
                run.take(entry)
            except MALFORMED:
                totals.skipped_lines += 1
    except OSError:
        transcript.conversations.clear()
    run.add_dropped_tests()
    run.add_losses()
    totals.skipped_lines += transcript.skipped_lines
    totals.repeated_records = transcript.repeated_records
    if transcript.conversations:
        totals.transcripts = 1
    else:
        totals.skipped_files = 1
    return run.report


class _Replay:
    def __init__(self, path: Path, since: str) -> None:
        self.path, self.since = path, since
        self._guarded = cache(Guarded)
        self._tests = ChangesToTests()
        self.report = Report()
        self._agents: dict[Conversation, Agent] = {}
        self._reads: dict[Conversation, Reads] = {}

    def take(self, entry: Entry) -> None:
        conversation, step = entry.conversation, entry.step
        if conversation not in self._agents:
            home = home_of(str(self.path), conversation.project)
            recorded = self._guarded(conversation.session, conversation.project)
            self._agents[conversation] = Agent(conversation, home, recorded)
        if conversation not in self._reads or isinstance(step, Compacted):
            self._reads[conversation] = Reads()
        agent = self._agents[conversation]
        if not isinstance(step, PastCall):
            agent.take(step)
        elif step.ran:
            # What a fork inherits is reported with its parent.
            counts = entry.offset >= 0 and str(step.time) >= self.since
            self._take_call(step, agent, self.report if counts else Report())

    def add_dropped_tests(self) -> None:
        for drop, call, agent in self._tests.drops():
            finding = DroppedTests(
                **self._where(call, drop.path, agent),
                tool=call.tool,
                tests=drop.count,
                names=list(map(_encodable, drop.names)),
                recover=self._recover(call, drop.path, agent),
            )
            self.report.dropped_tests.append(finding)

    def add_losses(self) -> None:
        """List what the history has as still lost. A subagent's are listed with its session's."""
        mains = (agent for each, agent in self._agents.items() if not each.agent)
        for guarded in dict.fromkeys(agent.guarded for agent in mains):
            self.report.losses += [
                each for each in guarded.open_losses() if each.time >= self.since
            ]

    def _take_call(self, call: PastCall, agent: Agent, report: Report) -> None:
        effects = interpret.effects(call, agent.files)
        changes = interpret.changes(call, agent.files, effects)
        judged = {each.path: each for each in changes if _is_judged(each, agent)}
        for path in agent.guarded.rewritten.get(call.id, ()):
            judged.setdefault(path, Change(REPLACE, path, by_shell=True))
        for change in judged.values():
            self._take_change(change, call, agent, report)
        if call.kind == tools.READ:
            report.totals.reads += 1
            path = call.path(agent.files)
            if tokens := self._reads[agent.conversation].wasted_tokens(call, path):
                where = self._where(call, path, agent)
                report.redundant_reads.append(RedundantRead(**where, tokens=tokens))
        self._tests.take(call, effects, agent, counts=report is self.report)
        agent.take_call(call, effects)

    def _take_change(self, change: Change, call: PastCall, agent: Agent, report: Report) -> None:
        report.totals.changes += 1
        if verdict := judge(change, call, agent):
            finding = BlindChange(
                **self._where(call, change.path, agent),
                **verdict._asdict(),
                tool=call.tool,
                model=_encodable(call.model),
                recover=self._recover(call, change.path, agent),
                undone=(call.id, change.path) in agent.guarded.undone,
            )
            report.blind_changes.append(finding)
        if change.kind == IN_PLACE:
            agent.files.add(change.path)

    def _recover(self, call: PastCall, path: str, agent: Agent) -> str | None:
        is_kept = agent.guarded.text_before(call.id, path) is not None
        command = command_for(call, path, self.path, is_kept)
        return command and _encodable(command)

    def _where(self, call: PastCall, path: str, agent: Agent) -> dict[str, Any]:
        fields = {
            "session": agent.conversation.session or self.path.stem,
            "agent": agent.conversation.agent or "main",
            "transcript": self.path,
            "time": call.time,
            "path": path,
            "call": call.id,
        }
        return {name: _encodable(value) for name, value in fields.items()}


def _is_judged(change: Change, agent: Agent) -> bool:
    if not change.by_shell:
        return True
    temporary = is_temporary(change.path, agent.conversation.project, agent.files)
    return change.kind in (REPLACE, IN_PLACE) and not temporary


def _encodable(value: object) -> str:
    return str(value).encode(errors="backslashreplace").decode()
