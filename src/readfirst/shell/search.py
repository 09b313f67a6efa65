"""A search of a folder by name, as `find` and `Get-ChildItem -Recurse` make it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from readfirst.core.files import FOLDER, Files, inside, join, short_name


@dataclass
class Search:
    root: str
    patterns: list[str]  # a name must match one of them. With none, everything is found.
    only_folders: bool = False
    ignore_case: bool = False
    shallow: bool = False  # it does not look into subfolders

    def covers(self, path: str) -> bool:
        """Whether the search finds this file, or a folder that holds it."""
        if path != self.root and not inside(path, self.root):
            return False
        names = re.split(r"[/\\]", short_name(path, self.root))
        if self.only_folders:
            names.pop()
        if self.shallow:
            del names[1:]
        return not self.patterns or any(map(self._matches, names))

    def results(self, files: Files, check_time: Callable[[], None]) -> list[str]:
        """What it finds, shallow entries first."""
        if not self.patterns:
            return [self.root]
        found = []
        folders = [self.root]
        for folder in folders:
            check_time()
            for name in files.names(folder):
                path = join(folder, name)
                is_folder = files.kind(path) == FOLDER
                if self._matches(name) and (is_folder or not self.only_folders):
                    found.append(path)
                elif is_folder and name != ".git" and files.real(path) == path:
                    folders.append(path)
            if self.shallow:
                break
        return found

    def _matches(self, name: str) -> bool:
        if self.ignore_case:
            return any(fnmatchcase(name.lower(), each.lower()) for each in self.patterns)
        return any(fnmatchcase(name, each) for each in self.patterns)
