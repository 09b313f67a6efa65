"""What readfirst has done over a period. These models are the format of `status --since --json`."""

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from readfirst.backup import history
from readfirst.backup.records import within
from readfirst.backup.store import Store
from readfirst.system import activity
from readfirst.system.state import Record


class Event(BaseModel, frozen=True):
    time: datetime
    project: str


class Objection(Event, frozen=True):
    call: str
    tool: str
    path: str
    check: str
    decision: str


class Loss(Event, frozen=True):
    call: str
    paths: tuple[str, ...]
    tests: int = 0  # how many went, for the notice at a turn's end
    undo: str | None  # None once the backups no longer hold it


class MemoryFinding(Event, frozen=True):
    finding: str
    paths: tuple[str, ...]


class Summary(BaseModel):
    version: Literal[1] = 1
    since: datetime | None
    project: str | None  # None for all projects
    stopped: list[Objection]
    warned: list[Objection]
    losses: list[Loss]
    memory: list[MemoryFinding]


_Event = TypeVar("_Event", bound=Event)


def summarise(project: Path | None, since: datetime | None) -> Summary:
    root = os.path.realpath(project) if project else None
    start = int(since.timestamp()) if since else 0
    entries = [
        entry
        for entry in activity.entries()
        if isinstance(entry.get("time"), int) and entry["time"] >= start
        if root is None or within(str(entry.get("project")), [root])
    ]
    entries.sort(key=lambda entry: entry["time"])
    kept = cache(_restorable_calls)

    def of_kind(*kinds: str) -> list[Record]:
        return [entry for entry in entries if entry.get("kind") in kinds]

    def with_undo(entry: Record) -> Record:
        is_kept = str(entry.get("call")) in kept(str(entry.get("project")))
        return {**entry, "undo": f"readfirst undo --call={entry['call']}" if is_kept else None}

    objections = _events(Objection, of_kind("objection"))
    return Summary(
        since=since,
        project=root,
        stopped=[each for each in objections if each.decision != "warn"],
        warned=[each for each in objections if each.decision == "warn"],
        losses=_events(Loss, map(with_undo, of_kind("loss", "dropped_tests"))),
        memory=_events(MemoryFinding, of_kind("memory")),
    )


def _events(model: type[_Event], entries: Iterable[Record]) -> list[_Event]:
    """List each event once, though a hook that is registered twice logs it twice."""
    events: dict[_Event, _Event] = {}
    for entry in entries:
        with suppress(ValidationError):
            event = model.model_validate(entry)
            events.setdefault(event.model_copy(update={"time": None}), event)
    return list(events.values())


def _restorable_calls(project: str) -> set[str]:
    store = Store(project)
    blobs = set(store.names("blobs"))
    return {
        call.id
        for call in history.calls(store)
        for change in call.losses or call.changes
        if change.before and (change.before.repo or change.before.digest in blobs)
    }
