"""Whether a mention names something that has gone.

Notes often give only the end of a path, such as `parser.ts`. That counts only if nothing in the
project still ends so, be it ignored or not.
"""

import os
import posixpath
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from readfirst.memory.paths.commits import Removal
from readfirst.memory.paths.mentions import Mention, looks_like_path
from readfirst.quick.history.folders import ALWAYS_OUTPUT
from readfirst.quick.system import git

_FEW_NAMES = 100


class Matcher:
    def __init__(self, project: Path, removals: list[Removal]) -> None:
        """`project` is a real path, and the newest removal comes first."""
        self._project = project.as_posix()
        self._files: dict[str, list[Removal]] = defaultdict(list)  # By their last name.
        self._under: dict[str, list[Removal]] = defaultdict(list)  # By each folder above them.
        self._folders: dict[str, list[str]] = defaultdict(list)  # The emptied ones, likewise.
        for removal in removals:
            self._files[_last_name(removal.path)].append(removal)
            for folder in self._folders_above(removal.path):
                if folder not in self._under and not _is_there(folder):
                    self._folders[_last_name(folder)].append(folder)
                self._under[folder].append(removal)

    def may_be_in(self, text: str) -> bool:
        """Whether a text is worth searching for mentions. A call seldom removes what it names."""
        names = [*self._files, *self._folders]
        if len(names) > _FEW_NAMES:
            return True
        text = _composed(unquote(text))
        return any(name in text for name in names)

    def removal(self, mention: Mention) -> Removal | None:
        """Return the latest removal of the file or folder that a mention names, if it is gone."""
        name = _last_name(mention.path.rstrip("/"))
        if name not in self._files and name not in self._folders:
            return None
        places, ending = self._places(mention), _ending(mention.path)

        def is_named(path: str) -> bool:
            path = _composed(path)
            in_project = path.startswith(_composed(self._project) + "/")
            return path in places or bool(ending and in_project and path.endswith(ending))

        found = []
        if not mention.path.endswith("/"):
            found += [removal for removal in self._files[name] if is_named(removal.path)]
        if "/" in mention.path:  # A plain word such as `legacy` is seldom meant as a folder.
            found += [self._emptied(folder) for folder in self._folders[name] if is_named(folder)]
        whole = next((removal for removal in found if _composed(removal.path) in places), None)
        if not found or any(map(_is_there, places)):
            return None
        # With a folder in it, a whole path means that one file, whatever else ends the same.
        if whole and "/" in mention.path.rstrip("/"):
            return None if _is_there(whole.path) else whole
        if any(_is_there(removal.path) for removal in found):
            return None
        if self._present is None:
            return whole
        namesakes = set(filter(is_named, self._present.get(name, ())))
        # A bare name that was a whole path is wrong once its file has moved.
        if whole and whole.moved_to:
            namesakes.discard(whole.moved_to)
        if any(map(_is_there, namesakes)):
            return None
        return whole or found[0]

    def _places(self, mention: Mention) -> set[str]:
        """List the whole paths that a mention may stand for."""
        if not os.path.isabs(mention.path) and not mention.path.startswith("/"):
            folder = Path(os.path.realpath(mention.file.path.parent)).as_posix()
            places = [f"{self._project}/{mention.path}", f"{folder}/{mention.path}"]
        elif posixpath.splitext(mention.path)[1]:  # `/docs/a.md`, but not the route `/docs`.
            places = [mention.path, self._project + mention.path]
        else:
            places = [mention.path]
        return {_composed(posixpath.normpath(place)) for place in places}

    def _emptied(self, folder: str) -> Removal:
        """Tell of a folder as of its last file. It has moved if most files moved alike."""
        latest = self._under[folder][0]
        together = [each for each in self._under[folder] if each.commit == latest.commit]
        new_folders: dict[str, int] = defaultdict(int)
        for removal in together:
            inner = removal.path.removeprefix(folder)
            if removal.moved_to and removal.moved_to.endswith(inner):
                new_folders[removal.moved_to.removesuffix(inner)] += 1
        most = (new for new, files in new_folders.items() if 2 * files > len(together))
        return Removal(folder, next(most, None), latest.commit)

    @cached_property
    def _present(self) -> dict[str, set[str]] | None:
        """The project's files and folders by their last name, or None without git."""
        command = ("ls-files", "--others", "--exclude-standard", "-z")
        try:
            listing = git.run(self._project, *command, "--cached")
            listing += git.run(self._project, *command, "--ignored", "--directory")
        except git.GitError:
            return None
        present: dict[str, set[str]] = defaultdict(set)
        for name in os.fsdecode(listing).split("\0")[:-1]:
            path = f"{self._project}/{name.rstrip('/')}"
            while path != self._project and path not in present[_last_name(path)]:
                present[_last_name(path)].add(path)
                path = path.rpartition("/")[0]
        return present

    def _folders_above(self, path: str) -> list[str]:
        folders = []
        while (path := path.rpartition("/")[0]).startswith(self._project + "/"):
            folders.append(path)
        return folders


def _ending(path: str) -> str | None:
    """Return what a longer path must end with, if the mention may be only the end of one."""
    if path.startswith(("/", "../")) or not looks_like_path(path):
        return None
    return "/" + posixpath.normpath(path)


def _is_there(path: str) -> bool:
    """Whether a path is a file, or a folder with more in it than the caches that a move leaves."""
    if not os.path.isdir(path):
        return os.path.lexists(path)
    for _, folders, names in os.walk(path):
        if names:
            return True
        folders[:] = [folder for folder in folders if folder not in ALWAYS_OUTPUT]
    return False


def _last_name(path: str) -> str:
    return _composed(path.rpartition("/")[2])


def _composed(text: str) -> str:
    """Spell Korean and accented names one way. macOS stores them decomposed."""
    return unicodedata.normalize("NFC", text)
