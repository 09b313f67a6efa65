"""An earlier version of a file, wherever it was found."""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

from readfirst.quick.client.tools import WRITE, Call
from readfirst.quick.core.files import basename

AFTER = "after-"  # starts the id of a version that a call left, where no call is known to end it


class Source(StrEnum):
    """Where a version was found, the most exact first."""

    BACKUP = "backup"
    CHECKPOINT = "checkpoint"
    TRANSCRIPT = "transcript"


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
    source: Source
    read: Callable[[], Content]  # raises `Unavailable`
    short: str = ""  # a shorter id for the call, where the history knows one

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
