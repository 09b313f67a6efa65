"""Putting files back as they were before a call."""

import os
import secrets
import stat
import time
from dataclasses import dataclass, field
from pathlib import Path

from readfirst import config
from readfirst.backup import history
from readfirst.backup.keeper import Keeper, look_at
from readfirst.backup.records import CallRecord, FileChange, Snapshot, Version
from readfirst.backup.store import Store, Unavailable
from readfirst.recovery.backups import content
from readfirst.recovery.versions import Content, create

_SECONDS_TO_KEEP = 3600  # a person is waiting for the files, and no call is


@dataclass
class Undone:
    """What an undo did, or would do, by path."""

    id: str  # undoes it in turn
    restored: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)  # restored over a version that is now kept
    changed_since: list[str] = field(default_factory=list)  # not as the call had left them
    refused: dict[str, str] = field(default_factory=dict)  # each with the reason


def undo(store: Store, call: CallRecord, dry_run: bool) -> Undone:
    """Restore what the call changed or removed. Files that it created stay."""
    record = CallRecord(f"undo-{secrets.token_hex(4)}", "readfirst undo", time.time_ns())
    # A repository's own files come first, since other versions may have to be read from it.
    changes = sorted(call.changes, key=lambda each: bool(each.before and each.before.repo))
    present = Snapshot(record.id)
    store.create()
    keeper = Keeper(store, config.load(store.project), _SECONDS_TO_KEEP)
    keeper.fill(present, None, also=[change.path for change in changes if change.before])

    undone = Undone(record.id)
    plan: list[FileChange] = []
    for change in changes:
        now = present.files.get(change.path)
        if change.before is None or history.same(store, now, change.before):
            continue
        if reason := _obstacle(change.path, now):
            undone.refused[change.path] = reason
            continue
        plan.append(FileChange(change.path, now, change.before))
        if call.ended and not history.same(store, now, change.after):
            undone.changed_since.append(change.path)
    if plan and not dry_run:
        record.changes, record.ended = plan, time.time_ns()
        store.append(record.encode())  # first, so that an undo that is killed loses nothing
    for step in plan:
        _carry_out(store, step, undone, dry_run)
    return undone


def _obstacle(path: str, now: Version | None) -> str:
    """Why nothing may be written to the path, if so."""
    if _is_behind_link(path):
        return "lies behind a symlink that has replaced its folder"
    if now is None:
        return "is now a special file" if os.path.lexists(path) else ""
    if stat.S_ISDIR(now.mode):
        return "is now a folder"
    return "" if now.digest else "could not be kept as it is now"


def _carry_out(store: Store, step: FileChange, undone: Undone, dry_run: bool) -> None:
    assert step.after is not None
    try:
        old = content(store, step.path, step.after)
        if _is_behind_link(step.path) or _stamp(look_at(step.path)) != _stamp(step.before):
            raise Unavailable("is being changed by another program")
        if not dry_run:
            _put(Path(step.path), old)
    except Unavailable as error:
        undone.refused[step.path] = str(error)
    except OSError as error:
        undone.refused[step.path] = f"cannot be written ({error.strerror})"
    else:
        undone.restored.append(step.path)
        if step.before:
            undone.replaced.append(step.path)


def _put(path: Path, old: Content) -> None:
    """Give a path this content in one step. A symlink there is replaced, and never followed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if stat.S_ISDIR(old.mode):
        create(path, old)
        return
    draft = path.with_name(f".readfirst-{secrets.token_hex(8)}")
    create(draft, old)
    try:
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _is_behind_link(path: str) -> bool:
    """Whether a link leads to the path's folder. None did when the path was recorded."""
    folder = os.path.dirname(path)
    return os.path.normcase(os.path.realpath(folder)) != os.path.normcase(folder)


def _stamp(version: Version | None) -> str:
    return version.stamp if version else ""
