"""The file system as far as a transcript tells of it. Today's disk plays no part."""

import re
from collections.abc import Iterable

from readfirst.quick.core.files import (
    FILE,
    FOLDER,
    UNKNOWN,
    Files,
    composed,
    normalize_path,
    parent,
)

_HOME = re.compile(r"(?:/home|/Users|[A-Za-z]:\\Users)[/\\][^/\\]+|/root(?=/|$)")


def home_of(transcript: str, cwd: str) -> str:
    """Guess the home folder of the machine that a transcript comes from."""
    home, found, _ = transcript.replace("\\", "/").rpartition("/.claude/projects/")
    match = _HOME.match(cwd)
    return match[0] if match else home if found else ""


def is_named(path: str, names: Iterable[str]) -> bool:
    """Whether the path is one of the names, or ends in one. Names have forward slashes."""
    path = path.replace("\\", "/")
    return any(path == name or path.endswith(f"/{name}") for name in names)


class Recorded(Files):
    """Knows the files that the agent has read or changed, and so their folders."""

    def __init__(self, home: str) -> None:
        self.home = home
        self._kinds: dict[str, str] = {}

    def real(self, path: str) -> str:
        path = normalize_path(path)
        return composed(path) if self.home.startswith("/Users/") else path  # as on macOS

    def add(self, path: str, kind: str = FILE) -> None:
        while path not in self._kinds:
            self._kinds[path] = kind
            path, kind = parent(path), FOLDER

    def kind(self, path: str) -> str:
        return self._kinds.get(path, UNKNOWN)
