"""The work that goes when a stash is dropped. No file changes, so no snapshot shows it."""

from __future__ import annotations

from readfirst.backup import git, regenerable
from readfirst.backup.keeper import MAX_FILE_BYTES
from readfirst.backup.records import CallRecord, FileChange, Snapshot, Version
from readfirst.backup.remains import Remains
from readfirst.backup.session_work import SessionWork

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.backup.keeper import Keeper


def dropped(keeper: Keeper, call: CallRecord, before: Snapshot) -> CallRecord:
    """Keep the files of the stashes that a call dropped, as versions that the call replaced."""
    record = CallRecord(f"stash-{call.id}", call.label, call.started + 1)
    changes: dict[str, FileChange] = {}
    for root, stashes in before.stashes.items():
        left = git.stashes(root, keeper.deadline)
        for stash in reversed(stashes):  # the latest has the last word
            if stash not in left:
                changes.update(_losses(keeper, record, root, stash))
    record.changes = list(changes.values())
    return record


def _losses(keeper: Keeper, record: CallRecord, root: str, stash: str) -> dict[str, FileChange]:
    store, deadline = keeper.store, keeper.deadline
    stashed = git.stashed_files(root, stash, deadline)
    base, now = Snapshot(record.id), Snapshot(record.id)
    base.heads[root] = f"{stash}^"
    keeper.fill(now, None, also=stashed)
    record.changes = []
    for path, version in stashed.items():
        if keeper.excludes(path) or regenerable.is_by_product(path, store.project):
            continue
        try:
            data = git.checked_out_bytes(version, path, deadline)
        except git.Failed:
            continue
        if version.is_file and 0 < len(data) <= MAX_FILE_BYTES:
            kept = Version(version.mode, store.keep(data), len(data))
            record.changes.append(FileChange(path, kept, now.files[path], lost=True))
    remains = Remains(store, record, base, now, SessionWork(store, record, base), deadline)
    return {each.path: each for each in record.changes if not remains.hold(each, reverted=False)}
