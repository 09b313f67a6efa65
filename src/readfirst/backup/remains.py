"""Where the content that a call took out of a file may still be: in git, or in another file."""

from __future__ import annotations

import os
import time
from functools import cache, cached_property

from readfirst.backup import git, history, texts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.backup.records import CallRecord, FileChange, Snapshot, Version
    from readfirst.backup.session_work import SessionWork
    from readfirst.backup.store import Store

_FILES_SEARCHED = 30
_FEW_LINES = 5  # fewer can be in another file by chance
_TOLERANCE = 1 / 5  # of text that is moved, this much may be reworded on the way
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


class Remains:
    """What exists after one call. Once the deadline has passed, only exact copies are found."""

    def __init__(
        self,
        store: Store,
        call: CallRecord,
        before: Snapshot,
        after: Snapshot,
        work: SessionWork,
        deadline: float,
    ) -> None:
        self._store = store
        self._before = before
        self._deadline = deadline
        self._own = {change.path: change.after for change in call.changes if change.after}
        self._written = work.written()
        present = [each for each in (*after.files.values(), *self._written.values()) if each]
        self._digests = {version.digest for version in present}
        # A move keeps size and time, which is all that is known of a file that was not kept.
        self._not_kept = {(each.size, each.mtime) for each in self._own.values() if not each.digest}
        self._recent_objects = cache(self._list_recent_objects)
        self.is_tracked = cache(self._is_tracked)

    def hold(self, change: FileChange, reverted: bool) -> bool:
        """Whether the old version's content still exists."""
        assert change.before is not None
        if self._has_copy(change.path, change.before):
            return True
        if time.monotonic() > self._deadline:
            return False
        old = history.stored_bytes(self._store, change.before)
        roots = {git.find_root(change.path), git.find_root(self._store.project)}
        ids = git.blob_ids(old)
        if any(not ids.isdisjoint(self._recent_objects(root)) for root in roots if root):
            return True
        if len(old) > texts.SAMPLE or b"\0" in old:
            return False
        lines = texts.lines(old) - self.committed_lines(change.path)
        if not lines:  # the uncommitted work was to remove lines, or to move them
            return self._before.merging or not reverted
        lines -= self._recent_lines(change.path)
        return not lines or self._are_in_files(lines, change.path, reverted)

    def committed_lines(self, path: str) -> set[bytes]:
        """The file's lines in the commit from before the call."""
        if (root := git.find_root(path)) is None:
            return set()
        name = f"{self._before.heads.get(root) or 'HEAD'}:{git.name_of(path, root)}"
        return texts.lines(self._ask(root, "cat-file", "blob", name))

    def _has_copy(self, path: str, old: Version) -> bool:
        if old.digest in self._digests or (old.size, old.mtime) in self._not_kept:
            return True
        stem, suffix = os.path.splitext(path)
        names = [stem] if suffix in _COMPRESSED else [path + each for each in _COMPRESSED]
        return any(name in self._own and self._own[name].size for name in names)

    def _are_in_files(self, lines: set[bytes], path: str, reverted: bool) -> bool:
        """Whether the lines stayed in the file, or were moved to one that the session wrote."""
        places = [
            text
            for other, text in self._texts.items()
            if other != path
            and (len(lines) >= _FEW_LINES or other in self._own or text.startswith(b"diff "))
        ]
        if not reverted:
            places.append(history.stored_bytes(self._store, self._own.get(path)))
        return texts.share_missing(lines, places) < _TOLERANCE

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        small = [item for item in self._written.items() if item[1].size < texts.SAMPLE // 4]
        latest = small[-_FILES_SEARCHED:]
        return {path: history.stored_bytes(self._store, version) for path, version in latest}

    def _recent_lines(self, path: str) -> set[bytes]:
        """The lines of the file's recent versions in git, of which a merge is a mix."""
        if (root := git.find_root(path)) is None:
            return set()
        name = git.name_of(path, root)
        ids = [blob for blob, each in self._recent_objects(root).items() if each == name]
        return texts.lines(self._ask(root, "show", *ids)) if ids else set()

    def _list_recent_objects(self, root: str) -> dict[str, str]:
        try:
            return git.recent_objects(root, list(self._before.heads.values()), self._deadline)
        except git.Failed:
            return {}

    def _is_tracked(self, folder: str) -> bool:
        root = git.find_root(folder)
        return bool(root and self._ask(root, "ls-tree", "HEAD", "--", folder))

    def _ask(self, root: str, *arguments: str) -> bytes:
        try:
            return git.run(root, arguments, self._deadline)
        except git.Failed:
            return b""
