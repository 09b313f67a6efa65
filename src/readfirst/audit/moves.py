"""Where an agent's commands copied files from, and what they may have taken away."""

import re
from collections import defaultdict
from collections.abc import Iterator

from readfirst.client.transcript import PastCall
from readfirst.core.events import Copied
from readfirst.core.files import Files, normalize_path, parent
from readfirst.shell.names import named
from readfirst.shell.prefilter import without_middle

_HINT = re.compile(r"rm |mv |git |-delete")
_REMOVALS = re.compile(r"\b(?:cd|rm|mv) [^|;&\n()]*|\bfind [^|;&\n]*-delete")
_SWEEPS = re.compile(r"git (?:clean|stash|reset --hard|(?:checkout|switch) (?!-[bBcC] ))")
_FOLLOWED = 8  # earlier names of one file


class Moves:
    """Times are offsets in the transcript."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._sources: dict[str, dict[str, int]] = defaultdict(dict)
        self._removed: dict[str, int] = {}
        self._swept = -1

    def copied(self, event: Copied, call: PastCall) -> None:
        self._sources[event.path][event.source] = call.offsets[0]

    def ran(self, call: PastCall) -> None:
        if not _HINT.search(words := call.text("command")):
            return
        if _SWEEPS.search(words):
            self._swept = call.offsets[0]
        if removals := _REMOVALS.findall(without_middle(words)):
            for path in named(";".join(removals), call.cwd, self._files)[0]:
                self._removed[normalize_path(path.rstrip("*"))] = call.offsets[0]

    def may_be_gone(self, path: str, since: int) -> bool:
        return max(self._swept, *(self._removed.get(p, -1) for p in _upwards(path))) > since

    def names(self, path: str) -> list[tuple[str, float]]:
        """Its own path and those that it came from, each with the time until which that counts."""
        found = [(path, float("inf"))]
        for name, until in found:
            for place in _upwards(name) if self._sources else ():
                for source, time in self._sources.get(place, {}).items():
                    earlier = source + name[len(place) :]
                    if time < until and len(found) <= _FOLLOWED and earlier not in dict(found):
                        found.append((earlier, time))
        return found


def _upwards(path: str) -> Iterator[str]:
    yield path
    while path != (path := parent(path)):
        yield path
