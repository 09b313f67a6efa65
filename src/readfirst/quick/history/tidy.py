"""Removing what has expired from the store, and finding out whether the rest still fits."""

from __future__ import annotations

import os
import time

from readfirst.quick import config
from readfirst.quick.history.keeper import USABLE_SHARE
from readfirst.quick.history.store import location, size_on_disk, stores_folder
from readfirst.quick.system.disk import list_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.history.store import Store
    from readfirst.quick.system.deadline import Deadline

MAX_SECONDS = 30 * 24 * 60 * 60  # since a file was last used
_PARTS = ("log", "marks", "untold", "running", "held", "background", "denied", "blobs")


def tidy(store: Store, options: config.Config, deadline: Deadline) -> None:
    """Keep the project within its cap, and all projects within the user's.

    A project's own config cannot take other projects' backups away.
    """
    store.remove("growth")
    folders = [os.path.join(stores_folder(), name) for name in list_folder(stores_folder())]
    folders.sort(key=lambda _: os.urandom(4))  # each gets its turn, however little time there is
    sizes = {folder: _expire(folder, deadline) for folder in folders}
    total_cap = max(options.backup_max_mb, config.load(location()).backup_max_mb)
    for own, cap_in_mb in (([store.folder], options.backup_max_mb), (folders, total_cap)):
        room = int((cap_in_mb << 20) * USABLE_SHARE)
        if sum(sizes.get(folder, 0) for folder in own) > room:
            from readfirst.history.eviction import make_room

            make_room(own, room)


def _expire(folder: str, deadline: Deadline) -> int:
    """Remove a store's expired files as they are met, and add up the blobs that stay."""
    expiry, size, is_used = time.time() - MAX_SECONDS, 0, False
    for part in _PARTS:
        for path in _paths(os.path.join(folder, part)):
            try:
                status = os.lstat(path)
                if status.st_mtime < expiry:
                    _remove(path)
                else:
                    is_used = True
                    size += size_on_disk(status.st_size) if part == "blobs" else 0
            except OSError:  # another hook was quicker
                continue
            if deadline.passed and status.st_mtime < expiry:
                return size
    try:
        if not is_used and os.stat(folder).st_mtime < expiry:
            _remove(folder)
    except OSError:
        return size
    return size


def _paths(folder: str) -> list[str]:
    try:
        return [f"{folder}{os.sep}{name}" for name in os.listdir(folder)]
    except OSError:
        return []


def _remove(path: str) -> None:
    if os.path.isdir(path):
        import shutil

        shutil.rmtree(path)
    else:
        os.unlink(path)
