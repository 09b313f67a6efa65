"""Keeps the list of what a command destroys, under the names that the files have before it runs."""

import os
from functools import lru_cache

from readfirst.quick.core.files import inside, parent
from readfirst.shell.effects import Doomed


class DoomList:
    def __init__(self) -> None:
        self.by_path: dict[str, Doomed] = {}
        self._moved_from: dict[str, str] = {}

    def overwrite(self, path: str) -> None:
        """Note that a file is written in place."""
        self._add(path, removed=False)

    def unlink(self, path: str) -> None:
        """Note that a file is removed or renamed over."""
        self._add(path, removed=True)

    def remove_folder(self, folder: str) -> None:
        """Note that a folder goes, and with it what the command has moved into it."""
        for path in self._moved_from:
            if inside(path, folder):
                self.unlink(path)
        self.unlink(folder)

    def move(self, path: str, target: str) -> None:
        self._add(path, removed=True, moved_to=target)
        self._moved_from[target] = self._name_before(path)

    def _add(self, path: str, removed: bool, moved_to: str | None = None) -> None:
        for name in dict.fromkeys((path, self._name_before(path))):
            earlier = self.by_path.get(name)
            if earlier and not earlier.moved_to:  # it is harmed, wherever it goes from here
                self.by_path[name] = Doomed(name, removed and earlier.removed)
            elif os.path.lexists(name):
                self.by_path[name] = Doomed(name, removed, moved_to)

    def _name_before(self, path: str) -> str:
        """The name that a path had before the command moved it, or a folder above it."""
        for name in (path, *lineage(parent(path))) if self._moved_from else ():
            if name in self._moved_from:
                return self._moved_from[name] + path[len(name) :]
        return path


@lru_cache(maxsize=1000)
def lineage(folder: str) -> tuple[str, ...]:
    """List a folder and those above it. A glob's many matches share the answer."""
    above = parent(folder)
    return (folder,) if above == folder else (folder, *lineage(above))
