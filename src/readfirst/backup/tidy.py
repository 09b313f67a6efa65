"""Keeping the store within its limits, and emptying it.

A blob's time is that of its last use, so removing the oldest files needs no reference counts.
"""

from __future__ import annotations

import os
import time

from readfirst import config
from readfirst.backup.store import BLOCK, DAY, SLACK, Store, location

MAX_DAYS = 30
_SECONDS = 1.0  # the client cancels a plugin's SessionEnd hook after 1.5 s


def size() -> int:
    """How many bytes the backups of all projects take."""
    return sum(size for _, size, _ in _files(location()))


def megabytes(size: int) -> str:
    return f"{size / (1 << 20):,.1f} MB"


def summary() -> str:
    """One line with the store's size and place."""
    return f"Backups: {megabytes(size())} in {location()}"


def clear() -> None:
    """Remove the backups of all projects."""
    import shutil

    if os.path.isdir(location()):
        shutil.rmtree(location())


def tidy(store: Store, options: config.Config) -> None:
    """Remove what is too old, then the oldest files until the project and the whole fit.

    A project's own config caps that project, and cannot take other projects' backups away.
    """
    deadline = time.monotonic() + _SECONDS
    store.reset_growth()
    files = sorted(_files(location()))
    own = [file for file in files if file[2].startswith(store.folder)]
    removed = _remove_oldest(own, _bytes(options), deadline)
    total_cap = max(_bytes(options), _bytes(config.load(location())))
    _remove_oldest([file for file in files if file[2] not in removed], total_cap, deadline)


def _remove_oldest(files: list[tuple[float, int, str]], cap: int, deadline: float) -> set[str]:
    excess = sum(size for _, size, _ in files) - cap * (1 - SLACK)
    expiry = time.time() - MAX_DAYS * DAY
    removed = set()
    for used, size, path in files:
        if (used > expiry and excess <= 0) or time.monotonic() > deadline:
            break
        # These small files say whose the blobs are, so they go only with age.
        is_bookkeeping = os.path.basename(os.path.dirname(path)) not in ("blobs", "calls")
        if used > expiry and is_bookkeeping and size <= BLOCK:
            continue
        try:
            os.unlink(path)
        except OSError:  # another hook was quicker
            continue
        removed.add(path)
        excess -= size
    return removed


def _files(top: str) -> list[tuple[float, int, str]]:
    """The time, the size on disk and the path of each file in a tree."""
    found = []
    for folder, _, names in os.walk(top):
        for name in names:
            path = os.path.join(folder, name)
            try:
                status = os.lstat(path)
            except OSError:
                continue
            found.append((status.st_mtime, status.st_size + -status.st_size % BLOCK, path))
    return found


def _bytes(options: config.Config) -> int:
    return options.backup_max_mb << 20
