"""One transcript as a stream of its agents' steps.

Nothing here waits for a verdict, so it can run ahead of the replay, in a process of its own.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from readfirst.audit.recorded import home_of
from readfirst.client import jsonl, reads, transcript
from readfirst.client.jsonl import Record
from readfirst.client.transcript import Conversation, Fork, PastCall
from readfirst.core.files import Files

_BATCH = 256 * 1024  # bytes of transcript


class Start(NamedTuple):
    """An agent's first record. The steps that follow are its own."""

    agent: str
    session: str
    project: str
    home: str
    fork: Fork | None
    continues: bool


class Turn(NamedTuple):
    """The steps that follow are those of an agent that started earlier."""

    agent: str


class End(NamedTuple):
    skipped_lines: int
    repeated_records: int


class Look(NamedTuple):
    """A Read that succeeded, without its text."""

    id: str
    path: str
    offsets: tuple[int, ...]
    cwd: str
    size: int
    extent: tuple[int, int, int | None] | None
    empty: bool


class Touch(NamedTuple):
    """An Edit that succeeded, without its text, which a whole Read has probably made needless."""

    id: str
    path: str
    offsets: tuple[int, ...]
    cwd: str


class Abridger:
    """Takes from one agent's calls the text that a replay rarely needs: most of a transcript."""

    def __init__(self, home: str) -> None:
        self._files = Files()
        self._files.home = home
        self._read_whole: set[str] = set()

    def abridged(self, call: PastCall) -> PastCall | Look | Touch:
        if call.tool in ("Bash", "Grep"):
            call.result, call.content = {}, None
        elif call.tool == "Read" and not call.failed:
            path, extent = call.path(self._files), reads.extent(call)
            if extent and reads.is_whole(extent):
                self._read_whole.add(path)
            empty = not extent and reads.found_empty(call)
            return Look(call.id, path, call.offsets, call.cwd, len(call.output), extent, empty)
        elif call.tool == "Edit" and not call.failed and call.text("old_string"):
            path = call.path(self._files)
            if path in self._read_whole:
                return Touch(call.id, path, call.offsets, call.cwd)
        return call


def send_steps(path: Path, send: Callable[[list[tuple[int, Any]]], None]) -> None:
    """In portions that are worth sending to another process."""
    batch: list[tuple[int, Any]] = []
    for item in steps(path):
        if batch and item[0] - batch[0][0] > _BATCH:
            send(batch)
            batch = []
        batch.append(item)
    send(batch)


def steps(path: Path) -> Iterator[tuple[int, Any]]:
    """Each step with its record's offset. `End` comes last."""
    agents: dict[str, tuple[Conversation, Abridger]] = {}
    uuids: set[int] = set()
    current = fork = None
    offset = skipped = repeated = 0
    with jsonl.opened(path) as file:
        for offset, record in jsonl.read(file):
            try:
                if record is None or (kind := record["type"]) not in transcript.TYPES:
                    skipped += record is None or not transcript.is_known(record["type"])
                    continue
                if uuid := record.get("uuid") or ("tool_use" in (text := repr(record)) and text):
                    if (mark := hash(uuid)) in uuids:
                        repeated += 1
                        continue
                    uuids.add(mark)
                if not agents and not {"uuid", "message", "parentLastUuid"} & record.keys():
                    skipped += 1  # some other log may use the same types
                    continue
                if kind == transcript.FORK:
                    fork = transcript.fork(record)
                    continue
                name = transcript.subagent(record)
                if name not in agents or (
                    name == transcript.NAMELESS and not record.get("parentUuid")
                ):
                    start = _start(name, record, path, fork)
                    agents[name] = Conversation(), Abridger(start.home)
                    yield offset, start
                elif name != current:
                    yield offset, Turn(name)
                current = name
                conversation, abridger = agents[name]
                for step in conversation.steps(record, offset):
                    yield offset, abridger.abridged(step) if type(step) is PastCall else step
            except transcript.MALFORMED:
                skipped += 1
    yield offset, End(skipped, repeated)


def _start(name: str, first: Record, path: Path, fork: Fork | None) -> Start:
    session, cwd = str(first.get("sessionId") or ""), str(first.get("cwd") or "/")
    return Start(name, session, cwd, home_of(str(path), cwd), fork, transcript.continues(first))
