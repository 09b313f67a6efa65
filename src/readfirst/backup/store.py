"""The backups on disk, in one folder for each project.

    project          the project's path
    blobs/DIGEST     a file's bytes
    calls/DAY        a log of what each finished call changed
    running/NAME     the snapshot from before a call that has not finished
    latest           the last snapshot, which spares the next one from reading files again

A file is renamed into place whole, and a log grows by single writes, so hooks need no lock and
can be killed at any point. Blobs and records carry checksums, so damage is never taken for data.
"""

from __future__ import annotations

import os
import time

from readfirst.system import state
from readfirst.system.shims import blake2b, dumps, fingerprint, loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.system.state import Record

VERSION = 1
DAY = 24 * 60 * 60
BLOCK = 4096
SLACK = 0.1  # the share of the cap that may be added before the next tidying
_BINARY = getattr(os, "O_BINARY", 0)


class Unavailable(Exception):
    """A version's bytes cannot be had. The message completes "the file ..."."""


def location() -> str:
    """The folder that holds the backups of all projects."""
    return os.path.join(state.state_folder(), "backups")


def digest_of(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


class Store:
    """One project's backups."""

    def __init__(self, project: str) -> None:
        self.project = os.path.realpath(project)
        self.folder = os.path.join(location(), f"v{VERSION}", fingerprint(self.project))

    def create(self) -> None:
        """Label the folder with its project. A fresh label also outlasts tidying."""
        if self.load("project"):
            os.utime(self._path("project"))
        else:
            self.save("project", {"path": self.project})

    def keep(self, data: bytes) -> str:
        """Store the bytes, once, and return their digest."""
        digest = digest_of(data)
        if not self.renew(digest, len(data)):
            self._replace(f"blobs/{digest}", data)
            self._grow(len(data))
        return digest

    def renew(self, digest: str, size: int) -> bool:
        """Mark a blob as still in use, since the oldest go first. False if it is gone or cut."""
        path = f"{self.folder}/blobs/{digest}"
        try:
            os.utime(path)
            return os.stat(path).st_size == size
        except OSError:
            return False

    def blob(self, digest: str) -> bytes:
        data = self._read(f"blobs/{digest}")
        if data is None:
            raise Unavailable("is no longer in the backups")
        if digest_of(data) != digest:
            self.remove(f"blobs/{digest}")  # so that it is stored again if it still exists
            raise Unavailable("is damaged in the backups")
        return data

    def save(self, name: str, record: Record) -> None:
        self._replace(name, _encode(record))

    def load(self, name: str) -> Record | None:
        """None for a record that is missing or damaged."""
        return decode(self._read(name) or b"")

    def remove(self, name: str) -> bool:
        """Of several hooks that remove a file at once, one gets True."""
        try:
            os.unlink(self._path(name))
        except OSError:
            return False
        return True

    def names(self, folder: str) -> list[str]:
        """The finished files in one of the store's folders."""
        try:
            return sorted(name for name in os.listdir(self._path(folder)) if "." not in name)
        except OSError:
            return []

    def append(self, record: Record) -> None:
        # The leading newline ends whatever an interrupted writer left.
        line = b"\n" + _encode(record)
        self._write(f"calls/{_today()}", line, os.O_APPEND)
        if len(line) > BLOCK:
            self._grow(len(line))

    def position(self) -> str:
        """Where the log ends now."""
        day = _today()
        return f"{day}:{self._size(f'calls/{day}')}"

    def log(self, position: str = "", containing: str = "") -> list[Record]:
        """The records after a position. `containing` skips the others without parsing them."""
        first_day, _, offset = position.partition(":")
        needle = dumps(containing).encode() if containing else b""
        lines: list[bytes] = []
        for day in self.names("calls"):
            if day >= first_day:
                start = int(offset) if day == first_day else 0
                lines += (self._read(f"calls/{day}", start) or b"").split(b"\n")
        records = (decode(line) for line in lines if needle in line)
        return [record for record in records if record]

    def needs_tidying(self, cap_in_mb: int) -> bool:
        """Whether much was added since `reset_growth`."""
        return self._size("growth") * BLOCK > (cap_in_mb << 20) * SLACK

    def reset_growth(self) -> None:
        self.remove("growth")

    def _grow(self, size: int) -> None:
        """Add one byte to a tally for each block, which hooks can do at once with no lock."""
        self._write("growth", b"." * (size // BLOCK + 1), os.O_APPEND)

    def _path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def _size(self, name: str) -> int:
        try:
            return os.stat(self._path(name)).st_size
        except OSError:
            return 0

    def _read(self, name: str, start: int = 0) -> bytes | None:
        try:
            with open(self._path(name), "rb") as file:
                file.seek(start)
                return file.read()
        except OSError:
            return None

    def _replace(self, name: str, data: bytes) -> None:
        draft = f"{name}.{os.getpid()}"
        try:
            self._write(draft, data, os.O_TRUNC)
            os.replace(self._path(draft), self._path(name))
        except OSError:
            self.remove(draft)
            raise

    def _write(self, name: str, data: bytes, how: int) -> None:
        path, flags = self._path(name), os.O_WRONLY | os.O_CREAT | _BINARY | how
        try:
            descriptor = os.open(path, flags, 0o600)
        except FileNotFoundError:
            state.make_folder(os.path.dirname(path))
            descriptor = os.open(path, flags, 0o600)
        try:
            if os.write(descriptor, data) != len(data):
                raise OSError(f"no room left in {location()}")
        finally:
            os.close(descriptor)


def all_stores() -> list[Store]:
    """The store of each project that has one."""
    parent = os.path.join(location(), f"v{VERSION}")
    stores = []
    for name in sorted(os.listdir(parent)) if os.path.isdir(parent) else ():
        try:
            with open(os.path.join(parent, name, "project"), "rb") as file:
                label = decode(file.read())
        except OSError:
            continue
        if label:
            stores.append(Store(label["path"]))
    return stores


def decode(line: bytes) -> Record | None:
    """The record on a line, or None if its checksum does not fit."""
    checksum, _, text = line.rstrip().partition(b" ")
    if checksum != digest_of(text).encode():
        return None
    record: Record = loads(text.decode())
    return record


def _encode(record: Record) -> bytes:
    text = dumps(record).encode()
    return digest_of(text).encode() + b" " + text


def _today() -> str:
    return time.strftime("%Y-%m-%d", time.gmtime())
