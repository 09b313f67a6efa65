"""What readfirst has done over a period. These models are the format of `status --since --json`."""

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from readfirst.history import log, notices
from readfirst.history.view import View, all_views, views_here
from readfirst.quick.history.records import covering
from readfirst.quick.system.state import Record
from readfirst.system import activity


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
    summary: str = ""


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
        if root is None or covering(str(entry.get("project")), [root])
    ]
    entries.sort(key=lambda entry: entry["time"])
    views = views_here() if project else all_views()

    def of_kind(*kinds: str) -> list[Record]:
        return [entry for entry in entries if entry.get("kind") in kinds]

    # Release 0.2 logged its losses here too, and for longer than the backups hold them.
    expired = [
        {**entry, "undo": None}
        for entry in of_kind("loss", "dropped_tests")
        if not any(
            next(log.calls(view.store, log.quoted(str(entry.get("call")))), None) for view in views
        )
    ]
    objections = _events(Objection, of_kind("objection"))
    return Summary(
        since=since,
        project=root,
        stopped=[each for each in objections if each.decision != "warn"],
        warned=[each for each in objections if each.decision == "warn"],
        losses=[*_events(Loss, expired), *open_losses(views, start)],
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


def open_losses(views: list[View], since: int = 0) -> list[Loss]:
    """List what is still lost, the earliest first. `since` is in seconds since the epoch."""
    found: list[Loss] = []
    for view in views:
        recent = takewhile(lambda loss: loss.time >= since * 1e9, view.losses())
        for loss in view.open_losses(recent):
            event = Loss(
                time=datetime.fromtimestamp(loss.time // 10**9, UTC),
                project=view.store.project,
                call=loss.files[0].calls[0] if loss.files else loss.calls[-1],
                paths=tuple(loss.paths),
                tests=sum(lost.tests for lost in loss.files),
                undo=notices.way_back(loss, view.contents),
                summary=notices.summary(loss, view.store.project),
            )
            found.insert(0, event)
    return sorted(found, key=lambda loss: loss.time)
