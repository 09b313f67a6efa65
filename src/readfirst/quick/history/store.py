"""One project's history on disk. docs/formats.md has the layout.

A file is renamed into place whole, and the log grows by single writes, so a hook can be killed at
any point. Blobs and records carry checksums, so damage is never taken for data.
"""

from __future__ import annotations

import os
import time

from readfirst.quick.client.tools import WORKTREES
from readfirst.quick.history.records import UNDO
from readfirst.quick.system import environment, git, state
from readfirst.quick.system.disk import blocks_backwards, list_folder
from readfirst.quick.system.shims import blake2b, dumps, fingerprint, loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from readfirst.quick.history.records import CallRecord
    from readfirst.quick.system.state import Record

BLOCK = 4096  # what the smallest file takes on disk
CHUNK = 1 << 20
# The log of calls, and a short one of turns, losses and undos, which is searched far more often.
LOG, MARKS = "log", "marks"
_RENEWED_EVERY = 600  # seconds
_WITNESSES = 20


class Unavailable(Exception):
    """A version's bytes cannot be had. The message completes "the file ..."."""


def location() -> str:
    """The folder that holds the history of all projects."""
    return os.path.join(state.state_folder(), "backups")


def stores_folder() -> str:
    return os.path.join(location(), "v2")


def digest_of(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


def size_on_disk(size: int) -> int:
    return size + -size % BLOCK


def is_too_wide(folder: str) -> bool:
    """Whether a folder is the root, a home or above one. It is then no project to sweep."""
    own_home = os.path.join(os.path.realpath(environment.home() or os.sep), "")
    return os.path.dirname(folder) == folder or own_home.startswith(os.path.join(folder, ""))


def repository_of(folder: str) -> str | None:
    """Find the repository that a folder lies in, unless that is one of dotfiles in a home."""
    root = git.find_root(folder)
    return None if root is None or is_too_wide(root) else root


def project_of(folder: str) -> str:
    """Find the project whose history a session in this folder adds to.

    The client's worktrees count as their project, since one call can leave and remove one.
    """
    folder = os.path.realpath(folder).partition(os.sep + WORKTREES.replace("/", os.sep))[0]
    return repository_of(folder) or folder


class Store:
    def __init__(self, project: str, recorded_as: str = "") -> None:
        """`recorded_as` is the path that the project had before it was renamed."""
        self.project = project
        self.recorded_as = recorded_as or project
        self.folder = os.path.join(stores_folder(), fingerprint(self.recorded_as))
        self.added = 0  # bytes that this process has stored

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def write_label(self, elsewhere: set[str]) -> None:
        """Say whose the store is, and where else its calls have lost files.

        The inode and a few entries identify the project's folder if it is renamed.
        """
        label = self.load("project") or {}
        names = [".git/description", *list_folder(self.project)[:_WITNESSES]]
        witnesses = {name: _identity(os.path.join(self.project, name)) for name in names}
        witnesses.pop(".git", None)  # its time changes with every command
        label = {
            "path": self.project,
            "inode": _identity(self.project)[:1],
            "witnesses": {name: found for name, found in witnesses.items() if found},
            "elsewhere": sorted(elsewhere.union(label.get("elsewhere", ()))),
        }
        self.save("project", label)

    def is_renamed_to(self, label: Record, folder: str) -> bool:
        """Whether a folder is the project under a new name. An inode alone may be a reused one."""
        if _identity(folder)[:1] != label["inode"] or folder == self.project:
            return False
        witnesses = label["witnesses"].items()
        unchanged = (_identity(os.path.join(folder, name)) == was for name, was in witnesses)
        return not witnesses or any(unchanged)

    # Blobs

    def keep(self, data: bytes) -> str:
        """Store some bytes, once, and return their digest."""
        digest = digest_of(data)
        if not self.renew(digest, len(data)):
            self._replace(f"blobs/{digest}", data)
            self.added += max(len(data), BLOCK)
        return digest

    def keep_file(self, path: str, link: bool = False) -> tuple[str, int]:
        """Store a file of any size, and return the digest and the size of what was read.

        With `link` it takes no more room, which is safe once nothing else can write to the file.
        """
        with open(path, "rb") as file:
            data = file.read(CHUNK)
            if len(data) < CHUNK and not link:
                return self.keep(data), len(data)
            draft = self.path(f"blobs/draft.{os.getpid()}")
            hashed, size = blake2b(digest_size=16), 0
            try:
                state.make_folder(os.path.dirname(draft))
                if link:
                    os.link(path, draft)
                while data:
                    hashed.update(data)
                    size += len(data)
                    if not link:
                        state.write(draft, data, os.O_APPEND)
                    data = file.read(CHUNK)
                os.chmod(draft, 0o600)
                os.utime(draft)
                os.replace(draft, self.path(f"blobs/{hashed.hexdigest()}"))
            finally:
                self.remove(draft)
        self.added += max(size, BLOCK)
        return hashed.hexdigest(), size

    def renew(self, digest: str, size: int) -> bool:
        """Mark a blob as still in use, so that it does not expire. False if it is gone or cut."""
        path = f"{self.folder}/blobs/{digest}"
        try:
            status = os.stat(path)
        except OSError:
            return False
        if time.time() - status.st_mtime > _RENEWED_EVERY and os.access(path, os.W_OK):
            os.utime(path)  # not in the client's sandbox, where the store can only be read
        return status.st_size >= size

    def has(self, digest: str, size: int) -> bool:
        try:
            return os.stat(f"{self.folder}/blobs/{digest}").st_size >= size
        except OSError:
            return False

    def blob(self, digest: str, size: int) -> bytes:
        """Read a blob. One that was a removed file may have grown, if a program still had it."""
        try:
            with open(self.path(f"blobs/{digest}"), "rb") as file:
                data = file.read(size)
        except OSError:
            raise Unavailable("is no longer in the backups") from None
        if digest_of(data) != digest:
            self.remove(f"blobs/{digest}")  # so that it is stored again if it still exists
            raise Unavailable("is damaged in the backups")
        return data

    # Single records

    def save(self, name: str, record: Record) -> None:
        self._replace(name, encode(record))

    def load(self, name: str) -> Record | None:
        """Read a record. None for one that is missing or damaged."""
        try:
            with open(self.path(name), "rb") as file:
                return self._decode(file.read())
        except OSError:
            return None

    def remove(self, name: str) -> None:
        try:
            os.unlink(self.path(name))
        except OSError:
            return

    def names(self, folder: str) -> list[str]:
        """List one of the store's folders, without the files that are still being written."""
        try:
            return sorted(name for name in os.listdir(self.path(folder)) if "." not in name)
        except OSError:
            return []

    # The log

    def append(self, record: Record, log: str = LOG) -> None:
        line = b"\n" + encode(record)  # the newline ends whatever an interrupted writer left
        state.write(self.path(f"{log}/{_today()}"), line, os.O_APPEND)
        self.added += len(line)

    def add_call(self, call: CallRecord) -> None:
        record = call.to_json()
        self.append(record)
        if call.kind == UNDO:
            self.append(record, MARKS)

    def position(self) -> str:
        """Tell where the log ends now."""
        day = _today()
        try:
            return f"{day}:{os.stat(self.path(f'log/{day}')).st_size}"
        except OSError:
            return f"{day}:0"

    def records(self, containing: bytes = b"", since: str = "", log: str = LOG) -> Iterator[Record]:
        """Read a log backwards, as far as a position, passing over lines that lack some bytes.

        People mostly ask about the latest calls, so a long log costs them nothing.
        """
        first_day, _, offset = since.partition(":")
        for day in reversed(self.names(log)):
            if day < first_day:
                return
            start = int(offset) if day == first_day else 0
            for block in blocks_backwards(self.path(f"{log}/{day}"), start):
                lines = block.split(b"\n") if containing in block else []
                for line in reversed(lines):
                    if containing in line and (record := self._decode(line)):
                        yield record

    def _decode(self, line: bytes) -> Record | None:
        if not (text := verified(line)):
            return None
        if self.recorded_as != self.project:
            old, new = dumps(self.recorded_as), dumps(self.project)
            old_start, new_start = dumps(self.recorded_as + os.sep), dumps(self.project + os.sep)
            text = text.replace(old_start[:-1], new_start[:-1]).replace(old, new)
        record: Record = loads(text)
        return record

    def _replace(self, name: str, data: bytes) -> None:
        draft = self.path(f"{name}.{os.getpid()}")
        try:
            state.write(draft, data, os.O_TRUNC)
            os.replace(draft, self.path(name))
        except OSError:
            self.remove(draft)
            raise


def encode(record: Record) -> bytes:
    data = dumps(record).encode()
    return digest_of(data).encode() + b" " + data


def verified(line: bytes) -> str:
    """Get the JSON on a line, or nothing if its checksum does not fit."""
    checksum, _, data = line.rstrip().partition(b" ")
    return data.decode() if checksum == digest_of(data).encode() else ""


def _identity(path: str) -> list[int]:
    try:
        status = os.lstat(path)
    except OSError:
        return []
    return [status.st_ino, status.st_mtime_ns]


def _today() -> str:
    return time.strftime("%Y-%m-%d", time.gmtime())
