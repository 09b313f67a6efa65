"""An earlier version of a file, wherever it was found."""

import os
import stat
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from readfirst.client.tools import WRITE, Call
from readfirst.core.files import basename

BACKUP, CHECKPOINT, TRANSCRIPT = SOURCES = "backup", "checkpoint", "transcript"
AFTER = "after-"  # starts the id of a version that a call left, where no call is known to end it


class Content(NamedTuple):
    data: bytes
    mode: int = 0  # as in `st_mode`, where it is known
    unsure_lines: int = 0  # that may have been indented with tabs or with spaces


class Earlier(NamedTuple):
    """A file as it was before a call."""

    call: str
    time: str  # in ISO form
    path: str
    label: str  # the command or the tool
    source: str
    read: Callable[[], Content]  # raises `Unavailable`

    @property
    def overwritten(self) -> bool:
        """Whether a file tool replaced all of it."""
        return Call(self.label, {}, self.call, "").kind == WRITE


class Query(NamedTuple):
    """What the user asked for. With no name, any path will do, and with no call, any call."""

    name: str | None
    call: str | None

    @property
    def places(self) -> list[str]:
        """The absolute paths that the name may stand for."""
        if not self.name:
            return []
        folder, base = os.path.split(os.path.abspath(self.name))
        link = os.path.join(os.path.realpath(folder), base)
        return [os.path.join(folder, base), link, os.path.realpath(self.name)]

    def resembles(self, path: str) -> bool:
        """Whether a path has the name in it, as one from another machine may."""
        if not self.name:
            return True
        names = [name.replace("\\", "/").strip("/") for name in (*self.places, self.name)]
        path = path.replace("\\", "/")
        return any(f"/{name}/" in f"/{path}/" for name in names)

    def is_file(self, path: str) -> bool:
        """Whether the name is that of this file, and not of a folder above it."""
        return basename(path) in map(os.path.basename, self.places)


def iso_time(nanoseconds: int) -> str:
    return datetime.fromtimestamp(nanoseconds / 1e9, UTC).isoformat()


def create(path: Path, content: Content) -> None:
    """Make a new file, symlink or folder. Raises FileExistsError sooner than replace anything."""
    if stat.S_ISDIR(content.mode):
        path.mkdir(stat.S_IMODE(content.mode))
        return
    if stat.S_ISLNK(content.mode):
        path.symlink_to(os.fsdecode(content.data))
        return
    path.touch(0o600 if content.mode else 0o666, exist_ok=False)
    try:
        path.write_bytes(content.data)
        if content.mode:
            path.chmod(stat.S_IMODE(content.mode))
    except OSError:
        path.unlink()  # a part could be taken for the whole
        raise
