"""Which of a call's changes are losses.

A loss is content that git does not hold, which was removed, put back to its committed state or
cut by more than half, and is now nowhere else. The cheap questions come first.
"""

from __future__ import annotations

import time

from readfirst.backup import history, regenerable, texts
from readfirst.backup.records import within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.backup.records import CallRecord, FileChange, Snapshot, Version
    from readfirst.backup.remains import Remains
    from readfirst.backup.session_work import SessionWork
    from readfirst.backup.store import Store

_MANY_LINES = 10  # a cut of fewer is an ordinary edit, unless it is most of the file


class Losses:
    """Judges one call's changes."""

    def __init__(
        self, store: Store, call: CallRecord, before: Snapshot, after: Snapshot, deadline: float
    ) -> None:
        self._store = store
        self._call = call
        self._before = before
        self._after = after
        self._deadline = deadline

    def find(self) -> list[FileChange]:
        suspects = [change for change in self._call.changes if self._is_suspect(change)]
        if not suspects:
            return []
        from readfirst.backup.remains import Remains
        from readfirst.backup.session_work import SessionWork

        work = SessionWork(self._store, self._call, self._before)
        remains = Remains(self._store, self._call, self._before, self._after, work, self._deadline)
        return [change for change in suspects if self._is_loss(change, work, remains)]

    def _is_suspect(self, change: FileChange) -> bool:
        """Whether a change needs a closer look. An ordinary edit does not."""
        old, new = change.before, change.after
        if not (old and old.is_file and old.is_stored and old.size):
            return False
        if not change.named and regenerable.is_by_product(change.path, self._store.project):
            return False
        if new and old.digest == new.digest:
            return False
        return self._is_destroyed(change) or self._is_replaced(change) or self._shrinks(change)

    def _is_loss(self, change: FileChange, work: SessionWork, remains: Remains) -> bool:
        if work.is_disposable(change):
            return False
        if not work.moved_here(change) and self._is_output(change, remains):
            return False
        if not (self._is_destroyed(change) or self._cuts_uncommitted_work(change, work, remains)):
            return False
        return not remains.hold(change, self._is_reverted(change))

    def _is_destroyed(self, change: FileChange) -> bool:
        """Whether the file as a whole was removed, reverted or gutted."""
        old, new = change.before, change.after
        if not (old and new and new.is_file) or self._is_reverted(change):
            return True
        if not new.is_stored or time.monotonic() > self._deadline:
            return bool(new.stamp) and 2 * new.size < old.size
        return texts.is_gutted(self._bytes(old), self._bytes(new))

    def _is_reverted(self, change: FileChange) -> bool:
        """Whether a modified file is now as it was committed or staged."""
        versions = self._before.committed.get(change.path), self._before.staged.get(change.path)
        return any(each and history.same(self._store, change.after, each) for each in versions)

    def _is_replaced(self, change: FileChange) -> bool:
        """Whether another file, or another commit's version, may have taken the file's place."""
        by_git = self._call.through_git and change.path in self._before.committed
        return by_git or change.path in self._before.copied_over

    def _shrinks(self, change: FileChange) -> bool:
        old, new = self._bytes(change.before), self._bytes(change.after)
        return old.count(b"\n") - new.count(b"\n") >= _MANY_LINES

    def _cuts_uncommitted_work(
        self, change: FileChange, work: SessionWork, remains: Remains
    ) -> bool:
        """Whether most of the lines that were not committed went, though the file is still there.

        The session may rework its own lines, as long as it does not have git discard them.
        """
        lines = texts.lines(self._bytes(change.before))
        if not self._call.through_git:
            lines &= texts.lines(self._bytes(work.inherited(change)))
        lines -= remains.committed_lines(change.path)
        source = self._before.copied_over.get(change.path)
        is_replaced = not work.made(source) if source else self._is_replaced(change)
        if len(lines) < (1 if is_replaced else _MANY_LINES):
            return False
        return texts.share_missing(lines, [self._bytes(change.after)]) > 1 / 2

    def _is_output(self, change: FileChange, remains: Remains) -> bool:
        path, project = change.path, self._store.project
        if regenerable.is_by_product(path, project):
            return True
        if within(path, set(filter(regenerable.is_ignored_output, self._before.ignored))):
            return True
        if folder := regenerable.build_folder(path, project):
            is_rebuilt = not (change.named or self._call.through_git)
            if is_rebuilt or not remains.is_tracked(folder):
                return True
        return regenerable.is_generated(self._bytes(change.before))

    def _bytes(self, version: Version | None) -> bytes:
        late = time.monotonic() > self._deadline
        return b"" if late else history.stored_bytes(self._store, version)
