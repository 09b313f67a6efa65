"""Taking changes out of one file, as `git revert` does. Nothing is written here."""

import os
import stat
import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from readfirst.history.contents import Contents, on_disk
from readfirst.history.writing import is_behind_link
from readfirst.quick.history.records import LISTED, FileChange, Version
from readfirst.quick.history.repository import blob_ids
from readfirst.quick.history.store import Unavailable, digest_of
from readfirst.quick.system import git


class Conflict(Exception):
    """The old version is there, but cannot be put back safely. The message completes "it ..."."""


@dataclass(frozen=True)
class File:
    """A version with its bytes."""

    version: Version
    data: bytes
    is_merged: bool = False

    @classmethod
    def at(cls, path: str) -> Self | None:
        """Read what lies at a path now."""
        if is_behind_link(path):
            return None
        if not (version := Version.at(path)):
            if os.path.lexists(path):
                raise Unavailable("is now a special file")
            return None
        data = b"" if version.is_folder else on_disk(path, version)
        version.digest = LISTED if version.is_folder else digest_of(data)
        return cls(version, data)

    def has(self, version: Version | None) -> bool:
        """Whether it has a version's bytes."""
        if version is None or stat.S_IFMT(version.mode) != stat.S_IFMT(self.version.mode):
            return False
        if version.is_folder:
            return True
        if version.repo:
            return version.digest in blob_ids(self.data, version)
        if version.digest:
            return version.digest == digest_of(self.data)
        return version.stamp == self.version.stamp

    def is_as_left_by(self, change: FileChange) -> bool:
        """Whether it holds nothing but what the change put there."""
        if change.unsure:
            return change.before is not None and (not self.data or self.has(change.base))
        return self.has(change.after)


def reverse(file: File | None, change: FileChange, contents: Contents, force: bool) -> File | None:
    """Take one change out of a file. Raises `Conflict` or `Unavailable`."""
    before, after = change.before, change.after
    if before is None:
        return None
    if before.is_folder and not before.digest and before.size:
        raise Unavailable("was too crowded to keep")
    old = File(before, contents.exact(change.path, before))
    if file is None and (after is None or change.unsure or before.is_folder):
        return old
    if file and file.has(before) and not file.has(after):
        return _with_mode(file, file, change)
    if file and file.is_as_left_by(change):
        return _with_mode(old, file, change)
    if force:
        return old
    if file is None:
        raise Conflict("has been removed since")
    if change.unsure:
        raise Conflict("holds work that may be yours")
    if after is None or not all(each.is_file for each in (before, after, file.version)):
        raise Conflict("has been replaced since")
    if not contents.has(after):
        raise Conflict("has changed since, and there is nothing to merge it by")
    left = contents.exact(change.path, after)
    try:
        data = _merge(file.data, left, old.data)
    except Conflict:
        if _without_blank_lines(file.data) != _without_blank_lines(left):
            raise
        data = old.data  # a formatter has only closed up the gap
    merged = File(Version(file.version.mode, len(data), digest=digest_of(data)), data, True)
    return _with_mode(merged, file, change)


def has_conflict(changes: list[FileChange], contents: Contents) -> bool:
    """Whether some changes, given in order, cannot be merged out of the files as they are now."""
    by_path: dict[str, list[FileChange]] = defaultdict(list)
    for change in changes:
        by_path[change.path].insert(0, change)
    for path, own in by_path.items():
        now, left = Version.at(path), own[0].after
        if not (now and left) or now.stamp == left.stamp:
            continue
        try:
            file = File.at(path)
            for change in own:
                file = reverse(file, change, contents, force=False)
        except Conflict:
            return True
        except (Unavailable, OSError):  # the undo will say so
            continue
    return False


def _with_mode(content: File, present: File, change: FileChange) -> File:
    """Give some content the file's present mode, less what the change did to that."""
    before, after, mode = change.before, change.after, present.version.mode
    assert before
    if stat.S_IFMT(mode) != stat.S_IFMT(before.mode):
        return content
    if after and after.mode == mode and not before.repo:
        mode = before.mode
    elif after and (before.mode ^ after.mode) & (before.mode ^ mode) & stat.S_IXUSR:
        mode = mode & ~0o111 | before.mode & 0o111  # all that git knows of a mode
    old = content.version
    return replace(
        content, version=Version(mode, len(content.data), digest=old.digest, repo=old.repo)
    )


def _without_blank_lines(data: bytes) -> list[bytes]:
    return [line for line in data.split(b"\n") if line.strip()]


def _merge(ours: bytes, base: bytes, theirs: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        for name, data in {"ours": ours, "base": base, "theirs": theirs}.items():
            Path(folder, name).write_bytes(data)
        try:
            return git.run(folder, "merge-file", "-p", "ours", "base", "theirs")
        except git.GitError:
            raise Conflict("has changed since in the same place") from None
