"""Listing the files that a command could destroy and git could not give back."""

from __future__ import annotations

import os
import time

from readfirst.backup import git, notices, regenerable
from readfirst.backup.records import Snapshot, within
from readfirst.backup.store import location
from readfirst.client.tools import WORKTREES
from readfirst.core.files import inside
from readfirst.system.disk import Disk, home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from readfirst.backup.notices import NotKept
    from readfirst.client.tools import Call

MAX_FILES = 20_000
MAX_IGNORED_BYTES = 1 << 20


def plan(call: Call, named: list[str], project: str) -> Snapshot:
    """The places to sweep before a command: the project, the agent's folder and what it names."""
    roots = [_repository(project) or project]
    if current := _repository(os.path.realpath(call.cwd)):
        roots.append(current)
    words = call.command.split()
    if "worktree" in words:  # it may remove one that lies anywhere
        roots += _linked_worktrees(roots[0])
    cleans = "git" in words and "clean" in words
    if cleans or "git rm" in call.command:  # these empty a repository, and leave its .git
        roots += filter(_has_git, named)
        named = [path for path in named if path not in roots]
    snapshot = Snapshot(call.id, named, dict.fromkeys(roots))
    flags = [word for word in words if word.startswith("-") and not word.startswith("--")]
    snapshot.with_ignored = cleans and "x" in "".join(flags).lower()
    return snapshot


def _is_too_wide(folder: str) -> bool:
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

    def paths(self, project: str) -> list[str]:
        """The paths to keep, with those that matter most first."""
        for root in self._snapshot.roots:
            if _is_too_wide(root):
                self._give_up(notices.TOO_WIDE, root)
            elif _has_git(root):
                self._add_repository(root)
            else:
                self._walk_project(root)
        if self._snapshot.roots and within(project, self._snapshot.ignored):
            self._walk_project(project)
        if self._snapshot.with_ignored:
            self._others += self._contents(self._snapshot.ignored)
        listed = {*self._tracked, *self._others}
        for path in sorted(self._snapshot.named):
            if _is_folder(path):
                self._add_named_folder(path)
            elif path in listed or not (os.path.lexists(path) and self._git_vouches_for(path)):
                self._named.append(path)
        if len(self._others) > MAX_FILES:
            self._others = _small_folders_first(self._others)
        paths = list(dict.fromkeys([*self._named, *self._tracked, *self._others]))
        if len(paths) > MAX_FILES:
            self._give_up(notices.TOO_MANY, os.path.dirname(paths[-1]))
        return [path for path in paths[:MAX_FILES] if not path.startswith(self._own_store)]

    def _add_repository(self, root: str) -> None:
        if root in self._repositories:
            return
        self._repositories.append(root)
        try:
            status = git.status(root, self._deadline)
        except git.TooSlow:
            self._give_up(notices.SLOW_GIT, root)
            return
        except git.Failed:
            self._walk_project(root)
            return
        self._snapshot.heads[root] = status.head
        self._snapshot.committed.update(status.committed)
        self._snapshot.staged.update(status.staged)
        self._tracked += status.committed
        nested = [*status.committed, *_submodules(root), *_client_worktrees(root)]
        for path in status.untracked:
            if not regenerable.is_cache(path[len(root) :]):
                (nested if path.endswith(os.sep) else self._others).append(path)
        for path in status.ignored:
            if not regenerable.is_cache(path[len(root) :]):
                self._add_ignored(path, nested)
        for folder in filter(_has_git, nested):
            self._add_repository(os.path.normpath(folder))

    def _add_ignored(self, path: str, nested: list[str]) -> None:
        if path.endswith(os.sep) and _has_git(path):
            nested.append(path)
        elif path.endswith(os.sep) or _size(path) > MAX_IGNORED_BYTES:
            self._snapshot.ignored.add(os.path.normpath(path))
        else:
            self._others.append(path)

    def _add_named_folder(self, folder: str) -> None:
        """Add all that it holds, but for the clean files of a repository that will outlive it."""
        if _is_too_wide(folder):
            self._give_up(notices.TOO_WIDE, folder)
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
                self._give_up(notices.NO_TIME, top)
                break
            entries = _entries(folder)
            if whole and not entries:  # git, for one, needs its empty folders
                found.append(folder)
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    if not regenerable.is_cache(entry.name):
                        found.append(entry.path)
                elif whole and ".git" in entry.path.split(os.sep):  # a branch may be named build/x
                    folders.append(entry.path)
                elif entry.name == ".git" or regenerable.is_generated_folder(entry.path):
                    self._snapshot.ignored.add(entry.path)
                elif not whole and _has_git(entry.path):
                    self._add_repository(entry.path)
                else:
                    folders.append(entry.path)
        return found

    def _give_up(self, reason: str, folder: str) -> None:
        self._snapshot.complete = False
        self._not_kept.add(reason, folder)


def _repository(folder: str) -> str | None:
    """The repository that a folder lies in, unless that is one of dotfiles around the home."""
    root = git.find_root(folder)
    return None if root is None or _is_too_wide(root) else root


def _submodules(root: str) -> list[str]:
    """A clean submodule is not in the status, and may still hold an ignored file."""
    lines = (Disk().read(os.path.join(root, ".gitmodules")) or "").split("\n")
    settings = (line.partition("=") for line in lines)
    names = [value.strip().strip('"') for key, _, value in settings if key.strip() == "path"]
    paths = [os.path.realpath(os.path.join(root, name)) for name in names]
    return [path for path in paths if inside(path, root)]


def _client_worktrees(root: str) -> list[str]:
    return [entry.path for entry in _entries(os.path.join(root, WORKTREES))]


def _linked_worktrees(root: str) -> list[str]:
    entries = _entries(os.path.join(root, ".git", "worktrees"))
    links = [(entry.path, Disk().read(os.path.join(entry.path, "gitdir"))) for entry in entries]
    git_files = [os.path.join(folder, link.strip()) for folder, link in links if link]
    return [os.path.dirname(os.path.realpath(path)) for path in git_files]


def _small_folders_first(paths: list[str]) -> list[str]:
    """Order paths so that a folder of data cannot crowd out a few notes."""
    by_folder: dict[str, list[str]] = {}
    for path in paths:
        by_folder.setdefault(path.rpartition(os.sep)[0], []).append(path)
    return [path for siblings in sorted(by_folder.values(), key=len) for path in siblings]


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _has_git(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git")) and not os.path.islink(folder)


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _size(path: str) -> int:
    try:
        return os.lstat(path).st_size
    except OSError:
        return 0
