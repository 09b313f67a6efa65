"""Whether what was lost has been back since. If so, the loss is closed, whatever came later."""

import os
import time
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache

from readfirst.core.secrets import usually_holds_secrets
from readfirst.history import lines
from readfirst.history.contents import Contents, text_on_disk
from readfirst.history.log import LostFile
from readfirst.history.undone import lost_lines, takes_back
from readfirst.quick.history.records import BETWEEN, CALL, CallRecord, FileChange, Version
from readfirst.quick.history.repository import split
from readfirst.quick.system import git

_SECOND = 10**9
_DAY = 24 * 60 * 60 * _SECOND
_WINDOWS = (_DAY, 7 * _DAY)  # git is asked once for each, and once for all time
_COMMITS = 500
_VERSIONS = 50  # of one file, the first after its loss


@dataclass(frozen=True)
class Sighting:
    """A version that a file had at some time."""

    time: int
    version: Version


class Comebacks:
    """Follows files through the log and git's commits, reading only as far back as it is asked."""

    def __init__(self, calls: Iterator[CallRecord], contents: Contents) -> None:
        self._calls, self._contents = calls, contents
        self._read_until = time.time_ns()
        self._logged: dict[str, list[Sighting]] = defaultdict(list)  # the latest first
        self._root = cache(git.find_root)
        self._committed = cache(_committed)
        self._lines = lru_cache(2 * _VERSIONS)(self._read_lines)

    def came_back(self, losses: list[tuple[LostFile, int]]) -> list[LostFile]:
        """Pick the files that have had all their lost text again, each since a given time."""
        sighted = [
            (lost, self._sightings(lost, since))
            for lost, since in losses
            if lost.change.before and not (lost.change.before.is_folder or lost.commits)
        ]
        self._contents.expect(
            FileChange(lost.change.path, each.version, None)
            for lost, own in sighted
            for each in own
        )
        return [lost for lost, own in sighted if self._has_had(lost, own)]

    def _has_had(self, lost: LostFile, sightings: list[Sighting]) -> bool:
        change = lost.change
        if not (sightings or os.path.lexists(change.path)):
            return False
        wanted = lost_lines(change, self._contents, lost.rows)
        if not wanted:
            versions = (self._contents.data(each.version) for each in sightings)
            return any(data and takes_back(data, change, self._contents, []) for data in versions)
        for version in (each.version for each in sightings):
            if wanted <= self._lines(version.digest, version.size, version.repo):
                return True
        return self._is_back_reworked(change, wanted)

    def _is_back_reworked(self, change: FileChange, wanted: Counter[str]) -> bool:
        """Whether today's file has some of the lines, and the rest in other words.

        A person may restore a file and edit it before any call or commit sees it.
        """
        now = text_on_disk(change.path)
        missing = set(wanted - lines.keys(now))
        if len(missing) == len(wanted) or usually_holds_secrets(change.path):
            return False
        hunks = lines.text_hunks(self._contents.text(change.before) or "", now)
        return missing == lines.reworked(hunks, missing)

    def _read_lines(self, digest: str, size: int, repo: str) -> Counter[str]:
        return lines.keys(self._contents.text(Version(0, size, digest=digest, repo=repo)) or "")

    def _sightings(self, lost: LostFile, since: int) -> list[Sighting]:
        """List in order the first versions that a file had after a time."""
        path, before = lost.change.path, lost.change.before
        assert before
        self._read_log(since)
        logged = self._logged.get(path, [])
        end = bisect_left(logged, -since, key=lambda each: -each.time)
        found = logged[max(end - _VERSIONS, 0) : end][::-1]
        # Keeping a file by a hard link renews its time, though it is the one that then went.
        found = [each for each in found if not before.inode or each.version.stamp != before.stamp]
        root = self._root(os.path.dirname(path))
        if root and not (lost.tests or lost.unseen):  # commits had those all along
            window = next((each for each in _WINDOWS if time.time_ns() - since < each), 0)
            found += self._committed(root, window).get(path, [])
        return sorted((each for each in found if each.time > since), key=lambda x: x.time)[
            :_VERSIONS
        ]

    def _read_log(self, since: int) -> None:
        while self._read_until > since and (call := next(self._calls, None)):
            self._read_until = call.ended or call.started
            for change in call.changes if call.kind in (CALL, BETWEEN) else ():
                self._note(change.path, change.after, call.ended)
                self._note(change.path, change.before, call.started)

    def _note(self, path: str, version: Version | None, seen: int) -> None:
        """Note a version by its own time. One from git has none, so `seen` stands in."""
        if version and version.digest and not version.is_folder:
            sighting = Sighting(version.ctime or version.mtime or seen, version)
            insort(self._logged[path], sighting, key=lambda each: -each.time)


def _committed(root: str, window: int) -> dict[str, list[Sighting]]:
    """List the versions that the latest commits of all refs gave each file."""
    found = defaultdict(list)
    scope = [f"--since={window // _SECOND}.seconds"] if window else []
    form = ("--raw", "-z", "--no-abbrev", "--no-renames", "--diff-merges=first-parent")
    with suppress(git.GitError):
        output = git.run(root, "log", "--all", f"-{_COMMITS}", *scope, *form, "--format=%ct", "--")
        entries, moment = iter(filter(None, split(output))), 0
        for entry in entries:
            if entry.isdigit():
                moment = (int(entry) + 1) * _SECOND  # git keeps only whole seconds
                continue
            _, mode, _, blob, status = entry.split()
            path = os.path.join(root, next(entries))
            if status != "D":
                version = Version(int(mode, 8), digest=blob, repo=root)
                found[path].append(Sighting(moment, version))
    return found
