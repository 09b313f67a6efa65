"""Telling when an agent only throws away what it made itself."""

from __future__ import annotations

from readfirst.backup import history

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.backup.records import CallRecord, FileChange, Snapshot, Version
    from readfirst.backup.store import Store


class _Work:
    """An unbroken run of changes that a session made to one file."""

    def __init__(self, first: Version | None) -> None:
        self.first = first  # None if the session created the file
        self.last = first
        self.typed = False  # a call named the file, so it is more than a program's output


class Scratch:
    """What the session, with its subagents, did to files before one call."""

    def __init__(self, store: Store, call: CallRecord, before: Snapshot) -> None:
        self._store = store
        self._call = call
        self._before = before
        calls = history.calls(store, session=call.session) if call.session else []
        self._earlier = [each for each in calls if each.started < call.started]
        self._removes_clean_files = any(
            each.before and each.before.repo and not each.after for each in call.changes
        )
        self._work: dict[str, _Work] = {}
        self._moved: set[str] = set()  # content that was not the session's own, and left its place
        for earlier in self._earlier:
            self._replay(earlier)

    def explains(self, change: FileChange) -> bool:
        """Whether the change only discards a scratch file, an output or an experiment."""
        if change.path not in self._work:
            return change.named and self._written_by_a_command(change.before)
        work = self._own_work(change)
        if work is None:
            return False
        if work.first or self._before.committed.get(change.path):
            # Git discards all of a file's changes at once, which is how hours of work get lost.
            return not self._call.runs_git and history.same(self._store, work.first, change.after)
        if change.named:
            return change.path in self._before.named or not self._removes_clean_files
        return not (work.typed or self._call.runs_git)

    def _replay(self, call: CallRecord) -> None:
        for change in call.changes:
            work = self._own_work(change) or _Work(change.before)
            if change.before and work.first and not change.after:
                self._moved.add(change.before.digest)
            if change.lost and not (change.named or call.runs_git):
                work = _Work(None)  # from now on it is the output of the program that replaced it
            work.last = change.after
            work.typed |= change.named
            self._work[change.path] = work

    def _own_work(self, change: FileChange) -> _Work | None:
        """The session's work on the file, if nobody else has had a hand in what it holds."""
        work = self._work.get(change.path)
        if work is None or not history.same(self._store, work.last, change.before):
            return None
        was_moved_here = change.before is not None and change.before.digest in self._moved
        return None if was_moved_here else work

    def _written_by_a_command(self, version: Version | None) -> bool:
        """For a file that no sweep lists, as in an ignored folder, only its time can tell."""
        written = version.ctime if version else 0
        return any(call.started <= written <= call.ended for call in self._earlier)
