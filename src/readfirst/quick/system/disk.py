"""The user's files as they are now."""

from __future__ import annotations

import os
import stat
import sys

from readfirst.quick.core.files import FILE, FOLDER, MISSING, Files, composed
from readfirst.quick.core.text import UTF16_MARKS, decode_like_client
from readfirst.quick.system import environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_BYTES = 16 * 1024 * 1024
MAX_LINES = 500_000
BINARY = "is a binary file"


class Unreadable(Exception):
    """A file whose text cannot be compared. The message completes "the file ..."."""


def stamp(path: str) -> list[int] | None:
    """Get a regular file's size and time, which change whenever it does. Otherwise None."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return [status.st_size, status.st_mtime_ns] if stat.S_ISREG(status.st_mode) else None


def read_text(path: str) -> str | None:
    """Read a text file. None means no text to lose: nothing, a folder, a FIFO or a device."""
    if not os.path.isfile(path) or path.startswith(("/proc/", "/sys/")):
        return None
    try:
        with open(path, "rb") as file:
            data = file.read(8192)
            if b"\0" in data and data[:2] not in UTF16_MARKS:
                raise Unreadable(BINARY)
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise Unreadable(f"is larger than {MAX_BYTES >> 20} MB")
            data += file.read()
    except OSError as error:
        raise Unreadable(f"cannot be opened ({error.strerror})") from error
    if data.count(b"\n") > MAX_LINES:
        raise Unreadable(f"has more than {MAX_LINES:,} lines")
    return decode_like_client(data)


def text_or_none(path: str) -> str | None:
    """Read a text file, where it does not matter why there is no text."""
    try:
        return read_text(path)
    except Unreadable:
        return None


def list_folder(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def blocks_backwards(path: str, start: int = 0) -> Iterator[bytes]:
    """Read a file from its end down to an offset, in blocks of whole lines."""
    try:
        with open(path, "rb") as file:
            end, unfinished = file.seek(0, os.SEEK_END), b""
            while end > start:
                size = min(max(1 << 18, len(unfinished)), end - start)
                end = file.seek(end - size)
                unfinished, _, block = (file.read(size) + unfinished).partition(b"\n")
                yield block
            yield unfinished
    except OSError:
        return


class Disk(Files):
    def __init__(self) -> None:
        self.home = environment.home()
        self.temp_folders = tuple(environment.temp_folders())
        self._real: dict[str, str] = {}

    def real(self, path: str) -> str:
        try:
            if path not in self._real:
                real = os.path.realpath(path)
                self._real[path] = composed(real) if sys.platform == "darwin" else real
            return self._real[path]
        except (OSError, ValueError):  # no file can have such a name
            return path

    def kind(self, path: str) -> str:
        try:
            return FOLDER if stat.S_ISDIR(os.stat(path).st_mode) else FILE
        except (OSError, ValueError):
            return MISSING

    def names(self, folder: str) -> list[str]:
        return list_folder(folder)

    def size(self, path: str) -> int:
        return (stamp(path) or [0])[0]

    def read(self, path: str) -> str | None:
        return text_or_none(path)
