"""The state folder, and the append-only logs in it.

A log holds one JSON object a line, each with the format's version. An append is a single write,
so a hook that is killed spoils only its own line.
"""

from __future__ import annotations

import os
import sys

from readfirst.quick.system import environment
from readfirst.quick.system.shims import dumps, fingerprint, loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Record = dict[str, "Any"]

VERSION = 1


def user_folder(purpose: str) -> str | None:
    """The "state" or "config" folder that platformdirs would name, at a fraction of its cost."""
    if os.name == "nt":
        base = environment.variable("LOCALAPPDATA")
    elif not os.path.isabs(base := environment.variable(f"XDG_{purpose.upper()}_HOME")):
        usual = ".local/state" if purpose == "state" else ".config"
        usual = "Library/Application Support" if sys.platform == "darwin" else usual
        base = environment.home() and os.path.join(environment.home(), usual)
    return os.path.join(base, "readfirst") if base else None


def state_folder() -> str:
    return user_folder("state") or private_temp()


def sessions_folder() -> str:
    return os.path.join(state_folder(), "sessions")


def session_folder(session: str) -> str:
    return os.path.join(sessions_folder(), file_name(session))


def private_temp() -> str:
    import tempfile

    user = os.getuid() if hasattr(os, "getuid") else 0
    folder = os.path.join(tempfile.gettempdir(), f"readfirst-{user}")
    make_folder(folder)
    if os.lstat(folder).st_uid != user:
        raise PermissionError(f"{folder} belongs to another user")
    return folder


def file_name(name: str) -> str:
    """An id from outside, made safe as one part of a path."""
    plain = name.isascii() and name.replace("-", "").replace("_", "").isalnum()
    return name if plain and len(name) <= 80 else fingerprint(name)


def make_folder(folder: str) -> None:
    """Make a folder. Unlike with `os.makedirs`, every new level is for its owner alone."""
    if not os.path.isdir(parent := os.path.dirname(folder)) and parent != folder:
        make_folder(parent)
    try:  # noqa: SIM105
        os.mkdir(folder, 0o700)
    except FileExistsError:
        pass


def append(path: str, record: Record, restart: bool = False) -> None:
    """Add a record to a log. `restart` empties the log first."""
    # The leading newline ends whatever an interrupted writer left.
    data = f"\n{dumps({'v': VERSION, **record})}".encode()
    write(path, data, os.O_TRUNC if restart else os.O_APPEND)


def write(path: str, data: bytes, how: int) -> None:
    """Write to a file that only its owner can read. `how` may be `O_APPEND` or `O_TRUNC`."""
    flags = os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0) | how
    try:
        descriptor = os.open(path, flags, 0o600)
    except FileNotFoundError:
        make_folder(os.path.dirname(path))
        descriptor = os.open(path, flags, 0o600)
    try:
        if how == os.O_APPEND:
            _lock_for_append(descriptor)
        if os.write(descriptor, data) != len(data):
            raise OSError(f"no room left for {path}")
    finally:
        os.close(descriptor)


def _lock_for_append(descriptor: int) -> None:
    """Keep other writers out until the file is closed. On Windows, an append is not atomic.

    The locked byte lies far past the end, since readers could not get past one in the text.
    """
    if sys.platform == "win32":
        import msvcrt

        os.lseek(descriptor, 2**31 - 2, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)


def read_from(path: str, offset: int = 0) -> tuple[list[Record | None], int]:
    """Read a log to its end, and return that offset too.

    None stands for a record that is damaged or from a newer version, and for a log that was cut.
    """
    try:
        with open(path, "rb") as file:
            length = os.fstat(file.fileno()).st_size
            file.seek(offset)
            data = file.read()
    except FileNotFoundError:
        return [], 0
    except OSError:
        return [None], 0
    if length < max(offset, 1):
        return [None], 0
    lines = data.decode("ascii", "replace").split("\n")
    return [_record(line) for line in lines if line], offset + len(data)


def records(path: str) -> list[Record]:
    """Read the sound records of a log."""
    return [record for record in read_from(path)[0] if record]


def take(path: str) -> list[Record]:
    """Reads a log and removes it. Of two hooks that try at once, one gets nothing."""
    taken = f"{path}.{os.getpid()}"
    try:
        os.rename(path, taken)
    except OSError:
        return []
    found = records(taken)
    os.unlink(taken)
    return found


def _record(line: str) -> Record | None:
    try:
        record = loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) and record.get("v") == VERSION else None
