"""Which of a call's changes are losses.

A loss is content that git does not hold, which was removed, put back to its committed state or
cut by more than half, and is now nowhere else.
"""

from __future__ import annotations

import os
import time

from readfirst.backup import regenerable
from readfirst.backup.history import same
from readfirst.backup.store import Unavailable
from readfirst.core.files import inside, short_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.backup.records import CallRecord, FileChange, Snapshot, Version
    from readfirst.backup.store import Store

_SAMPLE = 1 << 20  # texts are compared by their first megabyte
_FEW_WORDS = 30  # a file with fewer, such as a version number, has little to lose by a rewrite
_NEW_FILES_SEARCHED = 50
_TEMP_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/var/folders")
_PLANS = os.path.join(os.sep, ".claude", "plans", "")  # the client has the agent redraft these
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


class Losses:
    """Judges one call's changes. The cheap questions come first, and git is asked last."""

    def __init__(
        self, store: Store, call: CallRecord, before: Snapshot, after: Snapshot, deadline: float
    ) -> None:
        self._store = store
        self._call = call
        self._before = before
        self._after = after
        self._deadline = deadline
        self._reachable: dict[str, set[str]] = {}

    def find(self) -> list[FileChange]:
        suspects = [change for change in self._call.changes if self._is_destroyed(change)]
        if not suspects:
            return []
        from readfirst.backup.scratch import Scratch

        scratch = Scratch(self._store, self._call, self._before)
        suspects = [change for change in suspects if not scratch.explains(change)]
        return [change for change in self._unmoved(suspects) if not self._git_holds(change)]

    def _is_destroyed(self, change: FileChange) -> bool:
        old, new = change.before, change.after
        if not (old and old.is_file and old.is_stored and old.size) or self._is_output(change.path):
            return False
        if new is None or not new.is_file:
            return True
        if not new.is_stored or self._is_late():
            return 2 * new.size < old.size
        if old.digest == new.digest:
            return False
        if change.path in self._before.committed and self._is_reverted(change):
            return True
        return _is_gutted(self._bytes(old), self._bytes(new), program=bool(old.mode & 0o100))

    def _is_output(self, path: str) -> bool:
        """Whether a tool can make the file again, or it lies in a temp folder."""
        if self._before.committed.get(path):
            return False
        if _PLANS in path:
            return True
        project = self._store.project
        if inside(path, project):
            return regenerable.is_output(short_name(path, project))
        named = [os.environ.get(name, "") for name in ("TMPDIR", "TEMP")]
        temps = [os.path.realpath(folder) for folder in (*_TEMP_FOLDERS, *named) if folder]
        if any(inside(path, temp) and not inside(project, temp) for temp in temps):
            return True
        return regenerable.is_output(os.path.join(*path.split(os.sep)[-2:]))

    def _is_reverted(self, change: FileChange) -> bool:
        """Whether a modified file is now as committed, and without its modifications."""
        if same(self._store, change.after, self._before.committed[change.path]):
            return b"\n<<<<<<< " not in b"\n" + self._bytes(change.before)  # an aborted merge
        if change.path in self._after.committed:
            return False
        # It is clean in another commit, which may as well be a commit of this work.
        added = _words(self._bytes(change.before)) - _words(self._committed(change.path))
        return 2 * len(added & _words(self._bytes(change.after))) < len(added)

    def _unmoved(self, suspects: list[FileChange]) -> list[FileChange]:
        """Drop the changes whose content is now in another file."""
        digests = {version.digest for version in self._after.files.values() if version}
        created = [each.after for each in self._call.changes if each.after and not each.before]
        # A move keeps size and time, which is all that is known of a file that was not kept.
        not_kept = {(version.size, version.mtime) for version in created if not version.digest}
        new_lines: set[bytes] = set()
        for version in created[:_NEW_FILES_SEARCHED]:
            new_lines |= _lines(self._bytes(version))

        def is_elsewhere(old: Version) -> bool:
            if old.digest in digests or (old.size, old.mtime) in not_kept:
                return True
            if not new_lines or self._is_late():
                return False
            lines = _lines(self._bytes(old))  # it may have been moved and then edited, or split
            return 5 * len(lines - new_lines) < len(lines)

        return [change for change in suspects if change.before and not is_elsewhere(change.before)]

    def _git_holds(self, change: FileChange) -> bool:
        """Whether git has the old version, or at least every line that went."""
        from readfirst.backup import git

        if self._is_late():
            return False
        old = self._bytes(change.before)
        roots = {git.find_root(change.path), git.find_root(self._store.project)}
        ids = git.blob_ids(old)
        if any(ids & self._reachable_objects(root) for root in roots if root):
            return True
        if change.after is None or not (committed := self._committed(change.path)):
            return False
        new = self._bytes(change.after)
        is_reverted = _lines(new) == _lines(committed)
        comparable = len(old) <= _SAMPLE and not is_reverted
        return comparable and _lines(old) <= _lines(new) | _lines(committed)

    def _reachable_objects(self, root: str) -> set[str]:
        from readfirst.backup import git

        if root not in self._reachable:
            try:
                self._reachable[root] = git.reachable_objects(root, self._deadline)
            except git.Failed:
                self._reachable[root] = set()
        return self._reachable[root]

    def _committed(self, path: str) -> bytes:
        """The file in the commit from before the call. Empty if it has none."""
        from readfirst.backup import git

        if (root := git.find_root(path)) is None:
            return b""
        commit = self._before.heads.get(root) or "HEAD"
        try:
            return git.committed_bytes(root, commit, path, self._deadline)
        except git.Failed:
            return b""

    def _bytes(self, version: Version | None) -> bytes:
        try:
            return self._store.blob(version.digest) if version and version.is_stored else b""
        except Unavailable:
            return b""

    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline


def _is_gutted(old: bytes, new: bytes, program: bool) -> bool:
    """Whether more than half of a file went, or nearly all of it was replaced.

    White space and punctuation do not count, so a formatter changes nothing here.
    """
    if program and b"\0" in old[:8192]:  # it was compiled again
        return False
    quarter = len(old) // 4
    keeps_an_end = new.startswith(old[:quarter]) or new.endswith(old[len(old) - quarter :])
    if keeps_an_end and 2 * len(new) >= len(old):
        return False
    if 2 * len(new.translate(None, _PUNCTUATION)) < len(old.translate(None, _PUNCTUATION)):
        return True
    words = _words(old)
    return len(words) >= _FEW_WORDS and 4 * len(words & _words(new)) < len(words)


def _words(data: bytes) -> set[bytes]:
    return set(data[:_SAMPLE].lower().translate(_TO_SPACES).split())


def _lines(data: bytes) -> set[bytes]:
    return {line.strip() for line in data[:_SAMPLE].split(b"\n")} - {b""}
