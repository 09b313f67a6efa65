"""Making room in the store: by worth, then by age."""

import os
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from readfirst.history import log
from readfirst.history.undone import undone_changes
from readfirst.quick.history import running
from readfirst.quick.history.keeper import LARGE_FILE
from readfirst.quick.history.records import Version
from readfirst.quick.history.snapshot import Snapshot
from readfirst.quick.history.store import Store, size_on_disk, verified
from readfirst.quick.system.shims import loads

_IN_FLIGHT = 60  # seconds in which another hook may have stored a blob, and not yet its record


class Worth(IntEnum):
    MIDDLE = 0  # neither the first nor the last version of a file that changes again and again
    VERSION = 1
    PRESENT = 2  # the file is still so, but a running call may be about to destroy it
    LARGE_LOSS = 3
    LOSS = 4


@dataclass(frozen=True)
class _Blob:
    path: str
    size: int
    used: float


def make_room(folders: list[str], room: int) -> None:
    """Remove blobs until those of some stores fit in so many bytes."""
    blobs, worths = [], dict[str, Worth]()
    for folder in folders:
        worths |= _worths(folder)
        for path in Path(folder).glob("blobs/*"):
            with suppress(OSError):  # another hook was quicker
                status = path.stat()
                blobs.append(_Blob(str(path), size_on_disk(status.st_size), status.st_mtime))
    recent = time.time() - _IN_FLIGHT

    def rank(blob: _Blob) -> tuple[Worth, float]:
        unknown = Worth.VERSION if blob.used > recent else Worth.MIDDLE
        return worths.get(blob.path, unknown), blob.used

    excess = sum(blob.size for blob in blobs) - room
    for blob in sorted(blobs, key=rank):
        if excess <= 0:
            return
        Path(blob.path).unlink(missing_ok=True)
        excess -= blob.size


def _worths(folder: str) -> dict[str, Worth]:
    """Rate each blob that a store's records refer to, by its path."""
    try:
        store = Store(loads(verified(Path(folder, "project").read_bytes()))["path"])
    except (OSError, ValueError):
        return {}
    worths: dict[str, Worth] = defaultdict(lambda: Worth.MIDDLE)

    def rate(digest: str, worth: Worth) -> None:
        path = store.path(os.path.join("blobs", digest))
        worths[path] = max(worths[path], worth)

    versions: dict[str, list[Version]] = defaultdict(list)
    for _, change in log.steps(log.calls(store)):
        versions[change.path] += [v for v in (change.after, change.before) if v and v.is_stored]
        if change.before and change.after is None:
            rate(change.before.digest, Worth.VERSION)
    for own in filter(None, versions.values()):
        for version in own:  # small versions cost next to nothing, and `undo --turn` needs them
            is_kept = version.size <= LARGE_FILE or version in (own[0], own[-1])
            rate(version.digest, Worth.VERSION if is_kept else Worth.MIDDLE)
    snapshots = [each.before for each in running.look(store)]
    snapshots += [Snapshot.from_json(saved)] if (saved := store.load("latest")) else []
    for snapshot in snapshots:
        for version in snapshot.files.values():
            rate(version.digest, Worth.PRESENT)
    undone = undone_changes(store)
    for loss in log.losses(store):
        changes = [f.change for f in loss.files if f.identity not in undone]
        changes += loss.siblings if changes else []
        needed = [v for each in changes for v in (each.before, each.after) if v and v.is_stored]
        is_large = sum(size_on_disk(version.size) for version in needed) > LARGE_FILE
        for version in needed:
            rate(version.digest, Worth.LARGE_LOSS if is_large else Worth.LOSS)
    return worths
