"""Taking a snapshot: list what git could not give back, and keep it, smallest first."""

from __future__ import annotations

import os
import time
from _heapq import heappop, heappush

from readfirst.quick.history import folders, repository
from readfirst.quick.history.records import LISTED, Version, covering
from readfirst.quick.history.snapshot import Snapshot
from readfirst.quick.history.store import is_too_wide
from readfirst.quick.system import faults, git, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from readfirst.quick.history.keeper import Keeper
    from readfirst.quick.history.snapshot import Repository
    from readfirst.quick.system.deadline import Deadline

MAX_FILE_BYTES = 50 << 20
MAX_PROJECT_BYTES = 256 << 20
MAX_ENTRIES = 10_000  # past these, the most crowded folders are watched as a whole


def clock_tick(moment: int) -> int:
    """Tell by how many nanoseconds a file's time may lag. Some file systems count in seconds."""
    return 20_000_000 if moment % 1_000_000_000 else 2_000_000_000


class Sweep:
    """Add roots and paths, then `finish`. What `previous` knew of an unchanged file is reused."""

    def __init__(
        self, keeper: Keeper, deadline: Deadline, call_id: str, previous: Snapshot | None
    ) -> None:
        self.keeper = keeper
        self.deadline = deadline
        self.snapshot = Snapshot(time.time_ns(), keeper.store.position(), call_id)
        self._previous = previous or Snapshot(0, "", "")
        self.snapshot.last_run = self._previous.last_run
        self._entries_left = MAX_ENTRIES
        self._waiting: list[tuple[int, str]] = []  # a heap of folders, by their number of entries
        self._entries: dict[str, list[str]] = {}  # of those that have been read
        self._state_folder = state.state_folder()

    def add_root(self, root: str) -> None:
        """Sweep a repository, or a folder that git knows nothing of."""
        snapshot = self.snapshot
        if root in snapshot.roots or root in snapshot.unlisted or not os.path.isdir(root):
            return
        if is_too_wide(root) or not self.keeper.is_on(root):
            snapshot.unlisted.add(root)
            return
        snapshot.roots.add(root)
        if not os.path.exists(os.path.join(root, ".git")):
            self._wait(root)
            return
        try:
            previous = self._previous.repos.get(root)
            self._add_repository(root, repository.read(root, previous, self.deadline.left / 2))
        except git.GitTimeout as error:
            faults.log(error)
            snapshot.unlisted.add(root)
            self.look_again([path for path in self._previous.files if covering(path, {root})])
        except git.GitError:  # it is bare or broken, or there is no git
            self._wait(root)

    def add_named(self, path: str) -> None:
        """Add a file or a folder that the call names, wherever it lies."""
        if self.keeper.is_on(os.path.dirname(path)) and not is_too_wide(path):
            self.snapshot.named.add(path)
            self._add(path)

    def look_again(self, paths: Collection[str]) -> None:
        """Add single paths that an earlier snapshot had, so that the two can be compared."""
        self.walk()
        for path in paths:
            self._add_alone(path)

    def walk(self) -> None:
        """Enter the folders that wait, the emptiest first, and watch those that do not fit."""
        while self._waiting:
            count, folder = heappop(self._waiting)
            if count > self._entries_left or self.deadline.passed:
                self.snapshot.unlisted.add(folder)
                self._add_alone(folder)
                self._entries.pop(folder, None)
                continue
            self._entries_left -= count
            if folder in self.snapshot.files:
                self.snapshot.files[folder].digest = LISTED
            for path in self._entries.pop(folder, None) or _list(folder):
                self._add(path)

    def finish(self, required: Collection[str] = ()) -> Snapshot:
        """Keep the files that fit the project's share, and `required` ones of any size."""
        self.walk()
        for repo in self.snapshot.repos.values():
            self.snapshot.ignored.update(self.snapshot.files.keys() & repo.ignored)
        share = min(MAX_PROJECT_BYTES, self.keeper.room // 3)
        files = [
            (p, version) for p, version in self.snapshot.files.items() if not version.is_folder
        ]
        for path, version in sorted(files, key=lambda file: file[1].size):
            self._reuse(path, version)
            fits = version.size <= min(MAX_FILE_BYTES, share) and not self.deadline.passed
            if not version.digest and (fits or path in required):
                self.keeper.keep(path, version)
            if version.digest:
                share -= version.size
        return self.snapshot

    def _reuse(self, path: str, version: Version) -> None:
        """Spare reading a file that has not changed."""
        old = self._previous.files.get(path)
        if not old or not old.digest or (old.stamp, old.ctime) != (version.stamp, version.ctime):
            return
        if self._is_settled(old.ctime) and self.keeper.store.renew(old.digest, old.size):
            version.digest = old.digest

    def _is_settled(self, moment: int) -> bool:
        """Whether a change after the previous snapshot would have had a later time than this."""
        return moment + clock_tick(moment) < self._previous.taken

    def _add_repository(self, root: str, repo: Repository) -> None:
        self.snapshot.repos[root] = repo
        # Under a pattern such as `dist/*`, git lists the entries and not the folder.
        samples = {path.rpartition(os.sep)[0]: path for path in repo.ignored}
        samples |= {path: path for path in repo.ignored}
        samples = {
            f: path for f, path in samples.items() if f != root and folders.has_build_name(f)
        }
        self._judge_build_folders(root, samples)
        for path in (*repo.committed, *repo.hidden):
            self._add(path)
        by_folder: dict[str, list[str]] = {}
        untracked = set(repo.untracked)  # the walk finds what is ignored inside these
        ignored = [path for path in repo.ignored if not covering(path, untracked)]
        for path in (*repo.untracked, *ignored):
            by_folder.setdefault(path.rpartition(os.sep)[0], []).append(path)
        for folder, paths in by_folder.items():
            # A folder that ignores its own content, as .venv and .jj do, is listed entry by entry.
            if folder != root and self.stays_out(folder):
                self.snapshot.unlisted.add(folder)
            else:
                self._entries[folder] = paths
                heappush(self._waiting, (len(paths), folder))

    def _judge_build_folders(self, root: str, samples: dict[str, str]) -> None:
        """Tell which folders are output, each by the pattern that ignores it or an entry of it."""
        known, verdicts = self._previous.is_output, self.snapshot.is_output
        verdicts.update({folder: known[folder] for folder in samples if folder in known})
        if new := {path: folder for folder, path in samples.items() if folder not in known}:
            for path, pattern in repository.ignoring_patterns(root, list(new), 2).items():
                folder = new[path]
                verdicts[folder] = folders.is_ignored_by_name(folder, pattern) and os.path.isdir(
                    folder
                )

    def stays_out(self, folder: str) -> bool:
        """Whether a folder is output, a repository's own or readfirst's own."""
        if folder == self._state_folder or self.snapshot.is_output.get(folder):
            return True
        return folders.is_output(folder) or folders.is_repository_folder(folder)

    def _add(self, path: str) -> None:
        if path in self.snapshot.files or not (version := Version.at(path)):
            return
        if version.is_folder:
            self._add_folder(path, version)
            return
        self.snapshot.files[path] = version
        target = "" if version.is_file else os.path.realpath(path)
        if target and os.path.isfile(target) and not covering(target, self.snapshot.roots):
            self._add(target)

    def _add_alone(self, path: str) -> None:
        if path not in self.snapshot.files and (version := Version.at(path)):
            self.snapshot.files[path] = version
            if version.is_folder:
                version.size = self._count(path, version)

    def _add_folder(self, path: str, version: Version) -> None:
        if self.stays_out(path):
            self.snapshot.unlisted.add(path)
            return
        self.snapshot.files[path] = version
        if os.path.exists(os.path.join(path, ".git")):
            version.size, version.digest = 0, LISTED
            self.add_root(path)
        else:
            version.size = self._count(path, version)
            heappush(self._waiting, (version.size, path))

    def _wait(self, root: str) -> None:
        self._entries[root] = _list(root)
        heappush(self._waiting, (len(self._entries[root]), root))

    def _count(self, folder: str, version: Version) -> int:
        """Count a folder's entries. A crowded one is not read again while it is unchanged."""
        old = self._previous.files.get(folder)
        is_same = old and (old.mtime, old.inode) == (version.mtime, version.inode)
        if old and is_same and not old.digest and self._is_settled(old.mtime):
            return old.size
        entries = _list(folder)
        if len(entries) <= self._entries_left:
            self._entries[folder] = entries
        return len(entries)


def _list(folder: str) -> list[str]:
    try:
        return [f"{folder}{os.sep}{name}" for name in os.listdir(folder)]
    except OSError:
        return []
