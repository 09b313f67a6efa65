"""An agent's commands that may reach a file without spelling its name: by a glob or a variable."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from readfirst.audit.history import Place, call_at
from readfirst.audit.recent import Command
from readfirst.audit.recorded import OneFile
from readfirst.client.transcript import PastCall
from readfirst.core.files import Files, basename, tidy
from readfirst.shell.names import expand, named

KEPT = 2000  # each change that is about to be called blind is held against all of them
_WILD = re.compile(r"[*?[{$]")


@dataclass(slots=True)
class _Entry:
    place: Place
    call_id: str
    compactions: int
    globs: list[tuple[str, str]] | None = None  # each one's plain start, and the whole of it


class Patterns:
    """Keeps only where they lie in the transcript."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._entries: deque[_Entry] = deque(maxlen=KEPT)

    def add(self, call: PastCall, place: Place, compactions: int) -> None:
        if _WILD.search(call.text("command")):
            self._entries.append(_Entry(place, call.id, compactions))

    def reaching(self, path: str) -> Iterator[Command]:
        """The latest first."""
        world = OneFile(path, "", self._files.home)
        for entry in reversed(self._entries):
            if entry.globs is None:
                entry.globs = self._globs(call_at(entry.place, entry.call_id))
            near = (glob for start, glob in entry.globs if path.startswith(start))
            if any(path in (glob, *map(tidy, expand(glob, world))) for glob in near):
                call = call_at(entry.place, entry.call_id)
                yield Command(call, call.text("command"), entry.compactions)

    def _globs(self, call: PastCall) -> list[tuple[str, str]]:
        words = call.text("command")
        paths = map(tidy, named(words, call.cwd, self._files)[0])
        starts = ((_WILD.split(path, 1)[0], path) for path in paths)
        return [(start, p) for start, p in starts if start != p or basename(p) not in words]
