"""The backups as a user looks through them: by project, by call and by loss."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from readfirst import config
from readfirst.backup import calls, history
from readfirst.backup.keeper import Keeper
from readfirst.backup.records import CallRecord, Version, within
from readfirst.backup.store import Store, all_stores
from readfirst.recovery.versions import BACKUP, Content, Earlier, Query, iso_time


class KeptCall(NamedTuple):
    store: Store
    call: CallRecord


def stores_of(project: Path) -> list[Store]:
    """The stores of sessions that started in the project, or else in the nearest folder above."""
    root, stores = os.path.realpath(project), all_stores()
    if own := [store for store in stores if within(store.project, [root])]:
        return own
    above = [store for store in stores if within(root, [store.project])]
    return sorted(above, key=lambda store: len(store.project))[-1:]


def kept_calls(stores: Iterable[Store]) -> list[KeptCall]:
    """The calls that changed something, oldest first."""
    found = [KeptCall(store, call) for store in stores for call in _calls(store) if call.changes]
    return sorted(found, key=lambda kept: kept.call.started)


def losses(project: Path) -> list[KeptCall]:
    """The calls that caused a loss in a project, oldest first."""
    return [kept for kept in kept_calls(stores_of(project)) if kept.call.losses]


def versions(query: Query) -> Iterator[Earlier]:
    """The kept versions of the queried files. A file may belong to any project's store."""
    places = query.places
    for store, call in kept_calls(all_stores()):
        if query.call not in (None, call.id):
            continue
        time = iso_time(call.started)
        for change in call.changes:
            before = change.before
            if before and before.digest and (not places or within(change.path, places)):
                read = partial(content, store, change.path, before)
                yield Earlier(call.id, time, change.path, call.label, BACKUP, read)


def content(store: Store, path: str, version: Version) -> Content:
    return Content(history.content(store, path, version), version.mode)


def _calls(store: Store) -> list[CallRecord]:
    recorded = history.calls(store)
    return [*recorded, *_unfinished(store, recorded), *calls.unrecorded(store)]


def _unfinished(store: Store, recorded: list[CallRecord]) -> list[CallRecord]:
    """What running calls have changed so far. The user may have stopped one to undo it."""
    latest = max((call.started for call in recorded if call.session), default=0)
    keeper = Keeper(store, config.load(store.project))
    found: list[CallRecord] = []
    for running in calls.running(store).values():
        after = calls.look_again(keeper, running.before)
        call = calls.outcome(store, running, after, rivals=[], later=found)
        if call.started < latest:  # its session was killed, and work has gone on since
            for change in call.changes:
                change.lost = False
        found.insert(0, call)
    return found
