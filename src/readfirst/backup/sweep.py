"""Listing the files that a command could destroy and git could not give back."""

from __future__ import annotations

import os
import time

from readfirst.backup import git, records, regenerable
from readfirst.backup.records import within
from readfirst.backup.store import location
from readfirst.client.tools import WORKTREES
from readfirst.core.files import inside
from readfirst.system.disk import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from readfirst.backup.records import NotKept, Snapshot

MAX_FILES = 20_000
_FILES_IN_A_FLOOD = 2_000
_CROWDED = 100  # files of one kind in one folder
_SECONDS_TO_RETRY = 0.3
MAX_IGNORED_BYTES = 1 << 20
_KERNEL_FOLDERS = ("/dev/", "/proc/", "/sys/")


def is_too_wide(folder: str) -> bool:
    """Whether this is the home folder, one above it, or the top of a disk."""
    own = home() and os.path.realpath(home())
    return os.path.dirname(folder) == folder or within(own, [folder])


class Sweep:
    """Fills in what git says about a snapshot's places, and lists the paths to keep."""

    def __init__(self, snapshot: Snapshot, not_kept: NotKept, deadline: float) -> None:
        self._snapshot = snapshot
        self._not_kept = not_kept
        self._deadline = deadline
        self._own_store = os.path.realpath(location())
        self._repositories: list[str] = []
        self._tracked: list[str] = []
        self._others: list[str] = []
        self._named: list[str] = []
        self.bulk: set[str] = set()  # files that can wait, being one of a crowd

    def paths(self, project: str) -> list[str]:
        """The paths to keep, with those that matter most first."""
        for root in self._snapshot.roots:
            if is_too_wide(root):
                self._give_up(records.TOO_WIDE, root)
            elif git.is_root(root):
                self._add_repository(root)
            else:
                self._walk_project(root)
        if self._snapshot.roots and within(project, self._snapshot.ignored):
            self._walk_project(project)
        if self._snapshot.with_ignored:
            self._others += self._contents(self._snapshot.ignored)
        listed = {*self._tracked, *self._others}
        self._thin_out()
        self._others += filter(self._is_small_and_ignored, self._snapshot.mentioned)
        for path in sorted(self._snapshot.named):
            if self._is_regenerable(path, project):
                self._snapshot.named.remove(path)
            elif _is_folder(path):
                self._add_named_folder(path)
            elif path in listed or not (os.path.lexists(path) and self._git_vouches_for(path)):
                self._named.append(path)
        paths = list(dict.fromkeys([*self._named, *self._tracked, *self._others]))
        if len(paths) > MAX_FILES and records.TOO_MANY not in self._not_kept:
            self._give_up(records.TOO_MANY, os.path.dirname(paths[MAX_FILES]))
        return [path for path in paths[:MAX_FILES] if not path.startswith(self._own_store)]

    def _thin_out(self) -> None:
        """Keep a folder of data from crowding out a few notes, and from slowing every call."""
        groups = sorted(_grouped(self._others, _kind), key=len)
        is_flood = len(self._others) > MAX_FILES
        if is_flood:
            self._give_up(records.TOO_MANY, os.path.dirname(groups[-1][0]))
            self._named += filter(self._snapshot.names, self._others)
        self._others = []
        for paths in groups:
            if is_flood and len(self._others) + len(paths) > _FILES_IN_A_FLOOD:
                break
            self._others += [path for path in paths if not regenerable.is_cache_file(path)]
            if len(paths) > _CROWDED:
                self.bulk.update(paths)

    def _is_small_and_ignored(self, path: str) -> bool:
        """Whether a file in an ignored folder is worth a copy, in case a program overwrites it."""
        folders = [folder for folder in self._snapshot.ignored if inside(path, folder)]
        if not folders or any(map(regenerable.is_generated_folder, folders)):
            return False
        return _size(path) <= MAX_IGNORED_BYTES

    def _is_regenerable(self, path: str, project: str) -> bool:
        """Whether a path lies in a cache or an ignored build folder, or is no real file at all."""
        if path.startswith(_KERNEL_FOLDERS) and not inside(path, project):
            return True
        if inside(path, project) and regenerable.is_cache(path[len(project) :]):
            return True
        folders = (folder for folder in self._snapshot.ignored if inside(path, folder))
        return any(map(regenerable.is_generated_folder, folders))

    def _add_repository(self, root: str) -> None:
        if root in self._repositories:
            return
        self._repositories.append(root)
        try:
            status = git.status(root, self._deadline)
        except git.TooSlow:
            self._give_up(records.SLOW_GIT, root)
            self._add_tracked_changes(root)
            return
        except git.Failed:
            self._walk_project(root)
            return
        self._snapshot.heads[root] = status.head
        self._snapshot.committed.update(status.committed)
        self._snapshot.staged.update(status.staged)
        self._snapshot.merging |= status.merging
        self._tracked += status.committed
        worktrees = [entry.path for entry in _entries(os.path.join(root, WORKTREES))]
        # A clean submodule is not in the status, and may still hold an ignored file.
        nested = [*status.committed, *git.submodules(root), *worktrees]
        for paths in _grouped(status.untracked, _folder):
            folder = _folder(paths[0])
            if _lies_in_cache(folder, root):
                self._snapshot.ignored.add(folder)
            elif paths[0].endswith(os.sep):
                nested.append(folder)
            else:
                self._others += paths
        for path in status.ignored:
            if not regenerable.is_cache(path[len(root) :]):
                self._add_ignored(path, nested)
        for folder in filter(git.is_root, nested):
            self._add_repository(os.path.normpath(folder))

    def _add_tracked_changes(self, root: str) -> None:
        """Ask again without the untracked files, which are often what makes git slow."""
        try:
            status = git.status(root, self._deadline + _SECONDS_TO_RETRY, only_tracked=True)
        except git.Failed:
            return
        self._snapshot.committed.update(status.committed)
        self._tracked += status.committed

    def _add_ignored(self, path: str, nested: list[str]) -> None:
        if path.endswith(os.sep) and git.is_root(path):
            nested.append(path)
        elif path.endswith(os.sep) or _size(path) > MAX_IGNORED_BYTES:
            self._snapshot.ignored.add(os.path.normpath(path))
        else:
            self._others.append(path)

    def _add_named_folder(self, folder: str) -> None:
        """Add all that it holds, but for the clean files of a repository that will outlive it."""
        if is_too_wide(folder):
            self._give_up(records.TOO_WIDE, folder)
            return
        places = [folder]
        if self._git_vouches_for(folder):
            hidden = [*self._snapshot.ignored, *self._repositories]
            places = [place for place in hidden if inside(place, folder)]
        self._named += self._contents(places)

    def _contents(self, places: Iterable[str]) -> list[str]:
        """Everything in these files and folders that cannot be made again."""
        found = []
        for place in sorted(places):
            if not _is_folder(place):
                found.append(place)
            elif not regenerable.is_generated_folder(place):
                found += self._walk(place, whole=True)
        return found

    def _git_vouches_for(self, path: str) -> bool:
        """Whether `git status` has listed whatever at this path is neither clean nor ignored."""
        root = git.find_root(path)
        if root is None or root not in self._snapshot.heads:
            return False
        git_folder = os.path.join(root, ".git")
        unlisted = within(path, [git_folder]) or within(path, self._snapshot.ignored)
        return not unlisted and not self._snapshot.names(git_folder)

    def _walk_project(self, top: str) -> None:
        self._others.extend(self._walk(top, whole=False))

    def _walk(self, top: str, whole: bool) -> list[str]:
        """List a tree, nearest files first. Unless `whole`, a repository in it is left to git."""
        found: list[str] = []
        folders = [top]
        for folder in folders:
            if len(found) > MAX_FILES:
                break
            if time.monotonic() > self._deadline:
                self._give_up(records.NO_TIME, top)
                break
            entries = _entries(folder)
            if whole and not entries:  # git, for one, needs its empty folders
                found.append(folder)
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    if not regenerable.is_cache_file(entry.path):
                        found.append(entry.path)
                elif whole and ".git" in entry.path.split(os.sep):  # a branch may be named build/x
                    folders.append(entry.path)
                elif entry.name == ".git" or regenerable.is_generated_folder(entry.path):
                    self._snapshot.ignored.add(entry.path)
                elif not whole and git.is_root(entry.path):
                    self._add_repository(entry.path)
                else:
                    folders.append(entry.path)
        return found

    def _give_up(self, reason: str, folder: str) -> None:
        self._snapshot.complete = False
        self._not_kept.setdefault(reason, []).append(folder)


def _lies_in_cache(folder: str, root: str) -> bool:
    while inside(folder, root):
        if regenerable.is_cache_folder(folder):
            return True
        folder = os.path.dirname(folder)
    return False


def _grouped(paths: list[str], key: Callable[[str], str]) -> list[list[str]]:
    found: dict[str, list[str]] = {}
    for path in paths:
        found.setdefault(key(path), []).append(path)
    return list(found.values())


def _folder(path: str) -> str:
    return path.rpartition(os.sep)[0]


def _kind(path: str) -> str:
    """A file's folder and suffix, which the files of a data set share."""
    folder, _, name = path.rpartition(os.sep)
    return f"{folder}{os.sep}{name.rpartition('.')[2]}" if "." in name else folder


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _size(path: str) -> int:
    try:
        return os.lstat(path).st_size
    except OSError:
        return 0
