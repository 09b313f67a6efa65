"""What the store knows about files and calls, and how that is written as JSON.

These are plain classes because importing `dataclasses` would cost more than a whole hook call.
"""

from __future__ import annotations

import os
import stat

from readfirst.core.files import inside, short_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable
    from typing import Any

    from readfirst.system.state import Record

# Why something was not kept. Each completes "readfirst has no backup of X: ...".
TOO_LARGE = "the limit is 50 MB a file"
TOO_MANY = "the limit is 20,000 files that git does not hold, so add the bulk to .gitignore"
TOO_WIDE = "a home or root folder is never swept, so only what a call names in it is kept"
NO_TIME = "time ran out, and the next call goes on"
SLOW_GIT = "`git status` is too slow there, so only named files and known changes are kept"
OVER_CAP = "there is no room within `backup_max_mb`"
DISK_FULL = "the disk has less than 1 GB free"
UNREADABLE = "reading failed"
CHANGING = "a program was writing there during the copy"

NotKept = dict[str, list[str]]  # paths, by reason


class Version:
    """A file, a symlink or an empty folder at one moment. None stands for a missing one."""

    def __init__(
        self,
        mode: int,
        digest: str = "",
        size: int = 0,
        mtime: int = 0,
        born: int = 0,
        stamp: str = "",
        recent: bool = False,
        repo: str = "",
    ) -> None:
        self.mode = mode  # type and permissions, as in `st_mode`
        self.digest = digest  # names its bytes in the store, or in `repo`; empty if not kept
        self.size = size  # unknown, and so 0, for a version in `repo`
        self.mtime = mtime
        self.born = born  # the latest time at which it can have appeared at its path
        self.stamp = stamp  # changes whenever the file does
        self.recent = recent  # read so soon after a change that another could keep the stamp
        self.repo = repo  # the git repository that holds it, if it was clean there

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)

    @property
    def is_stored(self) -> bool:
        return bool(self.digest) and not self.repo


class FileChange:
    """What one call did to one path."""

    def __init__(
        self,
        path: str,
        before: Version | None,
        after: Version | None,
        named: bool = False,
        lost: bool = False,
    ) -> None:
        self.path = path
        self.before = before  # None if the call created it
        self.after = after  # None if the call removed it
        self.named = named  # the call named this path, or a folder above it
        self.lost = lost  # the change is a loss


class CallRecord:
    """A call that may have changed files. Times are nanoseconds since the epoch."""

    def __init__(
        self, call_id: str, label: str, started: int, session: str = "", agent: str = ""
    ) -> None:
        self.id = call_id
        self.label = label  # the tool's name, or the start of the command
        self.session = session  # empty for an undo, and for what changed between calls
        self.agent = agent
        self.started = started
        self.ended = 0  # 0 if no call is known to have made these changes
        self.through_git = False  # the command may have git replace or remove files
        self.inline_code = False  # it holds a script that the agent typed
        self.head_moved = False  # some repository has another commit checked out
        self.changes: list[FileChange] = []

    @property
    def losses(self) -> list[FileChange]:
        return [change for change in self.changes if change.lost]

    def encode(self) -> Record:
        changes = [
            [each.path, _encode(each.before), _encode(each.after), each.named, each.lost]
            for each in self.changes
        ]
        return {**vars(self), "changes": changes}

    @classmethod
    def decode(cls, fields: Record) -> CallRecord:
        call = cls("", "", 0)
        vars(call).update(fields)
        call.changes = [
            FileChange(path, _decode(before), _decode(after), named, lost)
            for path, before, after, named, lost in fields["changes"]
        ]
        return call


class Snapshot:
    """The files at one moment, as far as git could not give them back."""

    def __init__(self, call_id: str, named: Iterable[str] = (), roots: Iterable[str] = ()) -> None:
        self.call_id = call_id
        self.named = set(named)  # files and folders that the call names
        self.mentioned: set[str] = set()  # files that are among its words, for whatever reason
        self.copied_over: dict[str, str] = {}  # each file that it copies over, with the source
        self.roots = list(roots)  # folders that are swept as a whole
        self.with_ignored = False  # the sweep takes in ignored folders, as for `git clean -x`
        self.files: dict[str, Version | None] = {}
        self.heads: dict[str, str] = {}  # each repository's commit, empty before its first
        self.committed: dict[str, Version | None] = {}  # HEAD's version of what is not clean
        self.staged: dict[str, Version | None] = {}  # versions that only the index has
        self.ignored: set[str] = set()  # folders and large files that the sweep passed over
        self.stashes: dict[str, list[str]] = {}  # each repository's, if the call may drop some
        self.merging = False  # some file has a conflict
        self.complete = True  # no limit cut the list of files short

    def names(self, path: str) -> bool:
        return within(path, self.named)

    def covers(self, path: str) -> bool:
        """Whether the path's state is known: as in `files`, or else clean or missing."""
        if path in self.files:
            return True
        if not self.complete:
            return False
        if self.names(path):
            return True
        from readfirst.backup.regenerable import is_cache

        names = [short_name(path, root) for root in self.roots if inside(path, root)]
        swept = any(not is_cache(name) and ".git" not in name.split(os.sep) for name in names)
        return swept and not within(path, self.ignored)

    def encode(self) -> Record:
        fields = {**vars(self), **{name: list(vars(self)[name]) for name in _PATH_SETS}}
        for name in _VERSION_TABLES:
            fields[name] = {path: _encode(version) for path, version in fields[name].items()}
        return fields

    @classmethod
    def decode(cls, fields: Record) -> Snapshot:
        snapshot = cls("")
        vars(snapshot).update(fields, **{name: set(fields[name]) for name in _PATH_SETS})
        for name in _VERSION_TABLES:
            setattr(snapshot, name, {path: _decode(each) for path, each in fields[name].items()})
        return snapshot


_PATH_SETS = ("named", "mentioned", "ignored")
_VERSION_TABLES = ("files", "committed", "staged")


class RunningCall:
    """A call that has been let through, with the files as they were before it."""

    def __init__(self, call: CallRecord, before: Snapshot, position: str) -> None:
        self.call = call
        self.before = before
        self.position = position  # where the log ended when it started

    def encode(self) -> Record:
        return {"call": self.call.encode(), "before": self.before.encode(), "at": self.position}

    @classmethod
    def decode(cls, fields: Record) -> RunningCall:
        call = CallRecord.decode(fields["call"])
        return cls(call, Snapshot.decode(fields["before"]), fields["at"])


def within(path: str, places: Collection[str]) -> bool:
    """Whether the path is one of the places, or lies in one."""
    while places and path not in places:
        path, separator, _ = path.rpartition(os.sep)
        if not separator:
            return False
    return bool(places)


def _encode(version: Version | None) -> list[Any] | None:
    return list(vars(version).values()) if version else None


def _decode(values: list[Any] | None) -> Version | None:
    return Version(*values) if values else None
