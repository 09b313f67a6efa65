"""From one transcript to its findings."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from readfirst.audit import reader
from readfirst.audit.agent import Agent
from readfirst.audit.reader import End, Start, Turn
from readfirst.audit.report import BlindChange, RedundantRead, Report
from readfirst.audit.verdict import Verdict
from readfirst.client import jsonl, transcript
from readfirst.client.transcript import PastCall
from readfirst.recovery.transcripts import command_for
from readfirst.system import workers

_TICK = 4 * 1024 * 1024  # bytes between calls of `progress`
_ACTIVE = 16  # subagents of one transcript whose text stays in memory


def replay(
    path: Path, progress: Callable[[int], None] = lambda _: None, read_ahead: bool = False
) -> Report:
    """`progress` is told how many more bytes have been read. `read_ahead` takes a second core."""
    if read_ahead:
        job = partial(reader.send_steps, path)
        with suppress(workers.Failed), workers.started([job]) as batches:
            return _replay(path, chain.from_iterable(batches), progress)
    return _replay(path, reader.steps(path), progress)


def _replay(
    path: Path, steps: Iterator[tuple[int, Any]], progress: Callable[[int], None]
) -> Report:
    report = Report()
    try:
        with ExitStack() as stack:
            usable = path.is_file() and _Replay(path, report, stack).run(steps, progress)
    except OSError:
        usable = False
    report.totals.transcripts, report.totals.skipped_files = int(usable), int(not usable)
    return report


class _Replay:
    def __init__(self, path: Path, report: Report, stack: ExitStack) -> None:
        self.path, self.report, self.stack = path, report, stack
        self.session = path.stem
        self.agents: dict[str, Agent] = {}
        self.active: dict[str, Agent] = {}  # the latest last

    def run(self, steps: Iterator[tuple[int, Any]], progress: Callable[[int], None]) -> bool:
        """Whether the file holds a conversation."""
        try:
            self._follow(steps, progress)
        except EOFError:  # cut short while we read it, so nothing more can be judged
            self.report.totals.skipped_lines += 1
        return bool(self.agents)

    def _follow(self, steps: Iterator[tuple[int, Any]], progress: Callable[[int], None]) -> None:
        file, totals = self._open(self.path), self.report.totals
        size, told = self.path.stat().st_size, 0
        for offset, step in steps:
            if offset - told > _TICK:
                progress(offset - told)
                told = offset
            kind = type(step)
            if kind is Start or kind is Turn:
                name = step.agent
                agent = self._turn(step)
            elif kind is End:
                totals.skipped_lines += step.skipped_lines
                totals.repeated_records += step.repeated_records
            else:
                try:
                    agent.take(step, file, offset)
                    while agent.findings:
                        self._report(name or "main", *agent.findings.pop(0))
                except transcript.MALFORMED:
                    totals.skipped_lines += 1
        progress(size - told)

    def _turn(self, step: Start | Turn) -> Agent:
        if isinstance(step, Start):
            self.agents[step.agent] = self._start(step)
        agent = self.agents[step.agent]
        if step.agent:  # the main agent is only waiting
            self.active.pop(step.agent, None)
            self.active[step.agent] = agent
        if len(self.active) > _ACTIVE:
            self.active.pop(next(iter(self.active))).rest()
        return agent

    def _start(self, start: Start) -> Agent:
        self.session = start.session or self.session
        agent = Agent(start.project, start.home)
        parent = Path(transcript.parent_of(str(self.path)))
        if start.fork and parent.is_file():
            again, abridger = self._open(parent), reader.Abridger(start.home)
            for offset, step in transcript.steps(self._open(parent), 0, start.fork.last_uuid):
                with suppress(*transcript.MALFORMED):
                    short = abridger.abridged(step) if type(step) is PastCall else step
                    agent.take(short, again, offset)
            agent.findings.clear()
            agent.witness.unanswered.clear()  # their offsets are in another file
        else:
            agent.witness.lacks_start = bool(start.fork) or start.continues
        agent.totals = self.report.totals  # from here on, its steps are its own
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
