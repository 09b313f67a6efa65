"""The store as a whole: how large it is, and deleting it."""

import os
import shutil
from contextlib import suppress

from readfirst.quick.history.store import location, size_on_disk
from readfirst.system.terminal import megabytes


def size() -> int:
    """Add up the bytes that the history of all projects takes."""
    total = 0
    for folder, _, names in os.walk(location()):
        for name in names:
            with suppress(OSError):
                total += size_on_disk(os.lstat(os.path.join(folder, name)).st_size)
    return total


def summary() -> str:
    return f"Backups: {megabytes(size())} in {location()}"


def clear() -> None:
    """Remove the history of all projects."""
    if os.path.isdir(location()):
        shutil.rmtree(location())
