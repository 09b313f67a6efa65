"""Keeping the store within its limits. Room is made by worth, then by age."""

import os
import random
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from readfirst.history import log
from readfirst.history.undone import undone_changes
from readfirst.quick import config
from readfirst.quick.history import running
from readfirst.quick.history.keeper import LARGE_FILE, USABLE_SHARE
from readfirst.quick.history.records import Version
from readfirst.quick.history.snapshot import Snapshot
from readfirst.quick.history.store import BLOCK, Store, location, stores_folder, verified
from readfirst.quick.system.deadline import Deadline
from readfirst.quick.system.shims import loads
from readfirst.system.terminal import megabytes

MAX_SECONDS = 30 * 24 * 60 * 60  # since a file was last used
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


def size() -> int:
    """Add up the bytes that the history of all projects takes."""
    total = 0
    for folder, _, names in os.walk(location()):
        for name in names:
            with suppress(OSError):
                total += _on_disk(os.lstat(os.path.join(folder, name)).st_size)
    return total


def summary() -> str:
    return f"Backups: {megabytes(size())} in {location()}"


def clear() -> None:
    """Remove the history of all projects."""
    if os.path.isdir(location()):
        shutil.rmtree(location())


def tidy(store: Store, options: config.Config, deadline: Deadline) -> None:
    """Remove what has expired, and then what is worth least until the project and the whole fit.

    A project's own config caps that project, and cannot take other projects' backups away.
    """
    store.remove("growth")
    folders = [str(folder) for folder in Path(stores_folder()).glob("*")]
    random.shuffle(folders)  # so that each gets its turn, however little time there is
    blobs = {folder: list(_expire(folder, deadline)) for folder in folders}
    if store.folder in blobs:
        blobs |= _shrink({store.folder: blobs[store.folder]}, options.backup_max_mb)
    _shrink(blobs, max(options.backup_max_mb, config.load(location()).backup_max_mb))


def _expire(folder: str, deadline: Deadline) -> Iterator[_Blob]:
    """Remove a store's expired files as they are met, and yield the blobs that stay."""
    expiry = time.time() - MAX_SECONDS
    for part in ("log", "untold", "running", "held", "background", "denied", "blobs"):
        with suppress(OSError), os.scandir(os.path.join(folder, part)) as entries:
            for number, entry in enumerate(entries):
                if number and deadline.passed:
                    return
                with suppress(OSError):  # another hook was quicker
                    status = entry.stat(follow_symlinks=False)
                    if status.st_mtime < expiry:
                        shutil.rmtree(entry.path) if part == "held" else os.unlink(entry.path)
                    elif part == "blobs":
                        yield _Blob(entry.path, _on_disk(status.st_size), status.st_mtime)
    with suppress(OSError):
        is_empty = not any(Path(folder).glob("*/*"))
        if is_empty and os.stat(folder).st_mtime < expiry:
            shutil.rmtree(folder)


def _shrink(blobs: dict[str, list[_Blob]], cap_in_mb: int) -> dict[str, list[_Blob]]:
    """Remove blobs until those of some stores fit a cap, and return the rest."""
    everything = [blob for own in blobs.values() for blob in own]
    excess = sum(blob.size for blob in everything) - (cap_in_mb << 20) * USABLE_SHARE
    if excess <= 0:
        return blobs
    worths: dict[str, Worth] = {}
    for folder in blobs:
        worths |= _worths(folder)
    recent = time.time() - _IN_FLIGHT

    def rank(blob: _Blob) -> tuple[Worth, float]:
        unknown = Worth.VERSION if blob.used > recent else Worth.MIDDLE
        return worths.get(blob.path, unknown), blob.used

    removed = set()
    for blob in sorted(everything, key=rank):
        if excess <= 0:
            break
        Path(blob.path).unlink(missing_ok=True)
        removed.add(blob)
        excess -= blob.size
    return {folder: [b for b in own if b not in removed] for folder, own in blobs.items()}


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
        changes = [f.change for f in loss.files if (f.calls[-1], f.change.path) not in undone]
        changes += loss.siblings if changes else []
        needed = [v for each in changes for v in (each.before, each.after) if v and v.is_stored]
        is_large = sum(_on_disk(version.size) for version in needed) > LARGE_FILE
        for version in needed:
            rate(version.digest, Worth.LARGE_LOSS if is_large else Worth.LOSS)
    return worths


def _on_disk(size: int) -> int:
    return size + -size % BLOCK
