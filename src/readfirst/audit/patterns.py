"""An agent's commands that may reach a file without spelling its name: by a glob or a variable."""

import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache

from readfirst.audit.history import Place, call_at
from readfirst.audit.recent import Command
from readfirst.audit.recorded import OneFile
from readfirst.client.transcript import PastCall
from readfirst.core.files import basename, normalize_path
from readfirst.shell.names import expand, named
from readfirst.shell.prefilter import without_middle

# Each change that is about to be called blind is held against all of them.
GLOBS, USES = 2000, 200
_WILD = re.compile(r"[*?[{$]")
_HEREDOC = re.compile(r"""(?<!<)<<-? ?["']?(\w+)["']?(.*)\n(?s:.*?)(?:^\s*\1$|\Z)""", re.MULTILINE)
_ALL_WILD = re.compile(r"\.?(?:[*?]|\[[^]]*]|\{[^},]*})+")
_PRINTS_ALL = re.compile(r"\b(?:cat|nl|head|tail|grep|sed|in)\s(?:[^|;&\n]*\s)?(?:\./)?[*{$]")


class Patterns:
    """Keeps only where they lie in the transcript."""

    def __init__(self, home: str) -> None:
        self._home = home
        # By each glob's plain start and the whole of it, the latest last.
        self._uses: dict[tuple[str, str], deque[tuple[Place, str, int]]] = {}

    def add(self, call: PastCall, place: Place, compactions: int) -> None:
        if not _WILD.search(words := call.text("command")):
            return
        for glob in _globs(without_middle(words), call.cwd, self._home):
            self._uses[glob] = uses = self._uses.pop(glob, None) or deque(maxlen=USES)
            uses.append((place, call.id, compactions))
            if len(self._uses) > GLOBS:
                del self._uses[next(iter(self._uses))]

    def reaching(self, path: str) -> Iterator[Command]:
        world = OneFile(path, "", self._home)
        for (start, glob), uses in reversed(self._uses.items()):
            if path.startswith(start) and path in (glob, *map(normalize_path, expand(glob, world))):
                for place, call_id, compactions in reversed(uses):
                    call = call_at(place, call_id)
                    yield Command(call, call.text("command"), compactions)


@lru_cache(maxsize=256)
def _globs(words: str, cwd: str, home: str) -> list[tuple[str, str]]:
    """A script's `2 * 3` or `{print}` would match every file, so it needs a program that prints."""
    words = _HEREDOC.sub(r"\2", words)
    paths, folders = named(words, cwd, OneFile("", "", home))
    found = []
    for path in map(normalize_path, paths):
        start = _WILD.split(path, 1)[0]
        bare = start.rstrip("./\\") in folders and _ALL_WILD.fullmatch(basename(path))
        if (start != path or basename(path) not in words) and (
            not bare or _PRINTS_ALL.search(words)
        ):
            found.append((start, path))
    return found
