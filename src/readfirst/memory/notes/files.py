"""A file of memory, and reading a file or a stream as text, up to a limit."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path
from typing import BinaryIO

from readfirst.system.decoding import decode

Warn = Callable[[str], None]

MEGABYTE = 2**20
LARGEST_FILE = MEGABYTE


class Track(StrEnum):
    TACIT = auto()
    CORRECTION = auto()
    PREFERENCE = auto()


class FileKind(StrEnum):
    """A `NOTE` file is one note. In the others, each list item or paragraph is a rule."""

    NOTE = auto()
    INDEX = auto()
    RULES = auto()
    SKILL = auto()


@dataclass(frozen=True)
class MemoryFile:
    path: Path
    name: str  # As the user is shown it: relative to the project when it lies inside.
    kind: FileKind
    track: Track | None = None

    def read(self) -> str:
        """Return the text, or nothing if it is unreadable. `parse.load` warns of that."""
        try:
            return read_file(self.path, LARGEST_FILE)
        except ValueError:
            return ""


def track_named(name: str) -> Track | None:
    """Return the track that a name stands for. `Tacit` and `corrections` name tracks too."""
    singular = unicodedata.normalize("NFKC", name).strip().casefold().removesuffix("s")
    return next((track for track in Track if track == singular), None)


def read_file(path: Path, limit: int, *, pipes: bool = False) -> str:
    """Read a file. A `ValueError` gives only the cause, since the caller knows the name."""
    try:
        # Opening a named pipe waits for a writer, so look first.
        if not pipes and path.exists() and not path.is_file():
            raise ValueError("not a regular file")
        with open(path, "rb") as file:
            return read_stream(file, limit)
    except OSError as error:
        raise ValueError(error.strerror) from None


def read_stream(stream: BinaryIO, limit: int) -> str:
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise ValueError(f"larger than the limit of {limit // MEGABYTE} MB")
    return decode(data)


def ignore(warning: str) -> None:
    """Drop a warning in a hook, whose stderr nobody reads. The commands give it again."""
