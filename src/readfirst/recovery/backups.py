"""A file's earlier versions in the history."""

from collections.abc import Iterator
from functools import partial

from readfirst.history.log import Loss
from readfirst.history.view import View, all_views, find_call, views_here
from readfirst.quick.history.records import CALL, CallRecord, FileChange, Version, covering
from readfirst.recovery.versions import Content, Earlier, Query, Source, iso_time


def versions(query: Query) -> Iterator[Earlier]:
    """List the kept versions of the queried files. A file may belong to any project's store."""
    here = views_here()
    if query.call:
        if found := find_call(here, query.call):
            yield from _of_record(*found, query)
        return
    folders = {view.store.folder for view in here}
    for view in (*here, *(view for view in all_views() if view.store.folder not in folders)):
        is_renamed = view.store.recorded_as != view.store.project
        calls = list(view.unlogged())
        for place in [""] if is_renamed else set(query.places):
            calls += view.calls(place)
        for call in {(call.id, call.started): call for call in calls}.values():
            yield from _of_record(view, call, query)


def _of_record(view: View, record: CallRecord | Loss, query: Query) -> Iterator[Earlier]:
    changes: list[FileChange]
    if isinstance(record, Loss):
        changes = [*(lost.change for lost in record.files), *record.siblings]
        name, time, label = record.id, record.time, "loss"
    else:
        changes, time = record.changes, record.started
        name = record.short if record.kind == CALL else record.id
        label = record.program or "(changed between calls)"
    places = set(query.places)
    for change in changes:
        before = change.before
        if not before or before.is_folder or not view.contents.has(before):
            continue
        if not places or covering(change.path, places):
            read = partial(_content, view, change.path, before)
            yield Earlier(record.id, iso_time(time), change.path, label, Source.BACKUP, read, name)


def _content(view: View, path: str, version: Version) -> Content:
    return Content(view.contents.exact(path, version), version.mode)
