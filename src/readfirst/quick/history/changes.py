"""What a call changed: the difference of two snapshots, less the work of other calls."""

from __future__ import annotations

import os

from readfirst.quick.history import repository
from readfirst.quick.history.records import FileChange, Version, covering
from readfirst.quick.history.store import Unavailable
from readfirst.quick.history.sweep import MAX_FILE_BYTES, clock_tick
from readfirst.quick.system import faults, git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.history.records import CallRecord
    from readfirst.quick.history.snapshot import Snapshot
    from readfirst.quick.history.store import Store

_TIMEOUT = 5


def same(store: Store, one: Version | None, other: Version | None) -> bool:
    """Whether two versions of a path have the same bytes and mode."""
    if one is None or other is None:
        return one is other
    if one.is_folder or other.is_folder:
        return one.mode == other.mode
    if not (one.digest and other.digest):
        return one.stamp == other.stamp
    if bool(one.repo) == bool(other.repo):
        return (one.digest, one.mode) == (other.digest, other.mode)
    committed, stored = (one, other) if one.repo else (other, one)
    if committed.is_file and (committed.mode ^ stored.mode) & 0o100:  # all that git has of a mode
        return False
    try:
        data = store.blob(stored.digest, stored.size)
        return committed.digest in repository.blob_ids(data, committed)
    except Unavailable:
        return False


def file_changes(
    store: Store, before: Snapshot, after: Snapshot, removed: dict[str, int]
) -> list[FileChange]:
    """Compare two snapshots. `after` has looked again at every path that `before` has.

    What a `removed` repository had committed is not known, so no file in one counts as new. All of
    its own folder counts as gone, even where a new repository has taken its place.
    """
    gone = {os.path.join(root, ".git") for root in removed}
    old = dict(before.files)
    new = {path: version for path, version in after.files.items() if not covering(path, gone)}
    bases = _add_clean_versions(before, after, old, new)
    loose = {*bases, *(path for repo in after.repos.values() for path in repo.loose)}
    changes: dict[str, FileChange] = {}
    for path in sorted(old.keys() | new.keys()):
        change = FileChange(path, old.get(path), new.get(path), bases.get(path))
        if change.before is None:
            is_clean = len(covering(path, loose)) < len(
                covering(os.path.dirname(path), after.repos)
            )
            if (
                is_clean
                or covering(path, removed)
                or not _was_missing(change, before, after, changes)
            ):
                continue
            change.unsure = _is_in_new_checkout(path, before, after)
        elif same(store, change.before, change.after) and not _lost_entries(change, before):
            continue
        change.named = covering(path, before.named)
        change.replaceable = path in before.clean
        change.ignored = bool(covering(path, before.ignored) or covering(path, after.ignored))
        changes[path] = change
    _discount_known(changes, before)
    return list(changes.values())


def _add_clean_versions(
    before: Snapshot, after: Snapshot, old: dict[str, Version], new: dict[str, Version]
) -> dict[str, Version | None]:
    """Fill in from git the files that were or are clean, and return their committed versions."""
    bases: dict[str, Version | None] = {}
    for root in before.repos.keys() & after.repos.keys():
        was, now = before.repos[root], after.repos[root]
        committed = dict(now.committed)
        if was.head != now.head:
            try:
                differences = repository.differences(root, was.head, now.head)
            except git.GitError as error:
                faults.log(error)
                continue
            for path, (old_version, new_version) in differences.items():
                committed[path] = old_version
                if new_version and path not in now.committed and os.path.lexists(path):
                    new.setdefault(path, new_version)
        for path, version in committed.items():
            if version and path not in was.committed:
                old.setdefault(path, version)
        bases |= committed | was.committed
    return bases


def _is_in_new_checkout(path: str, before: Snapshot, after: Snapshot) -> bool:
    """Whether a new file came with a repository, whose clean files are not on record for undo."""
    if before.roots and path in before.named and not covering(path, after.roots):
        return bool(repository.committed_version(path, _TIMEOUT))
    return covering(path, after.repos) not in {"", *before.roots}


def _was_missing(
    change: FileChange, before: Snapshot, after: Snapshot, changes: dict[str, FileChange]
) -> bool:
    """Whether a path that only the later snapshot has is really new, and not just newly listed.

    An undo removes new files, so in doubt the answer is no.
    """
    root = covering(change.path, before.repos)
    if not change.after or not before.covers(change.path) or (root and root not in after.repos):
        return False
    ctime, parent = change.after.ctime, changes.get(os.path.dirname(change.path))
    came_with_folder = parent is not None and parent.before is None
    return bool(change.after.repo) or came_with_folder or ctime + clock_tick(ctime) > before.taken


def _lost_entries(change: FileChange, before: Snapshot) -> bool:
    """Whether a folder that is watched as a whole has fewer entries."""
    old, new = change.before, change.after
    return change.path in before.unlisted and bool(old and new and new.size < old.size)


def _discount_known(changes: dict[str, FileChange], before: Snapshot) -> None:
    """Do not blame a watched folder for the entries that have a change of their own."""
    for path in [path for path, change in changes.items() if change.after is None]:
        folder = changes.get(os.path.dirname(path))
        if folder and folder.before and folder.after and _lost_entries(folder, before):
            folder.before.size -= 1
            if not _lost_entries(folder, before):
                del changes[folder.path]


def superseded(store: Store, latest: Snapshot, known: dict[str, Version]) -> list[FileChange]:
    """List the files of a snapshot that have changed or gone. `known` are some as they are now."""
    bases = {path: v for repo in latest.repos.values() for path, v in repo.committed.items()}
    found = []
    for path, old in latest.files.items():
        new = known.get(path) or Version.at(path)
        if same(store, old, new):
            continue
        base = bases.get(path)
        if new and base and not new.digest and _has_blob(path, base):
            new = base
        found.append(FileChange(path, old, new, base))
    return sorted(found, key=lambda change: change.path)


def _has_blob(path: str, version: Version) -> bool:
    """Whether a file's bytes are those of a version in git."""
    try:
        with open(path, "rb") as file:
            return version.digest in repository.blob_ids(file.read(MAX_FILE_BYTES), version)
    except OSError:
        return False


def without_others(
    store: Store, changes: list[FileChange], others: list[CallRecord]
) -> list[FileChange]:
    """Leave out what other calls did meanwhile, which are given in the order that they ended."""
    by_path: dict[str, list[FileChange]] = {}
    for other in others:
        for theirs in other.changes:
            by_path.setdefault(theirs.path, []).append(theirs)
    own = []
    for change in changes:
        theirs_all = by_path.get(change.path, [])
        while theirs_all and same(store, theirs_all[0].after, change.before):
            theirs_all = theirs_all[1:]  # it was over before our snapshot
        if theirs_all and not same(store, change.before, theirs_all[0].before):
            change.after = theirs_all[0].before
        elif theirs_all:
            change.before = theirs_all[-1].after
        if not theirs_all or not same(store, change.before, change.after):
            own.append(change)
    return own
