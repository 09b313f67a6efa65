"""What a session has itself made of files, which tells its scratch from the user's work."""

from __future__ import annotations

import os

from readfirst.backup import history, texts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.backup.records import CallRecord, FileChange, Snapshot, Version
    from readfirst.backup.store import Store

# Using a database changes its folder too, so its times say nothing of who made it.
_DATABASES = (".db", ".sqlite", ".sqlite3", ".duckdb")


class _Run:
    """An unbroken run of changes that the session made to one file."""

    def __init__(self, first: Version | None) -> None:
        self.first = first  # None if the session created the file
        self.last = first
        self.named = False  # a call named the file, so it is more than a program's output
        self.scripted = False  # git or inline code changed it, so it may be more than that


class SessionWork:
    """The session as one call finds it. A subagent has only its own earlier calls behind it."""

    def __init__(self, store: Store, call: CallRecord, before: Snapshot) -> None:
        self._store = store
        self._call = call
        self._before = before
        self._others = history.calls(store, session=call.session) if call.session else []
        self._earlier = [
            each
            for each in self._others
            if each.started < call.started and call.agent in ("", each.agent)
        ]
        self._removes_clean_files = any(
            each.before and each.before.repo and not each.after for each in call.changes
        )
        self._runs: dict[str, _Run] = {}
        self._moved: set[str] = set()  # content that was not the session's own, and left its place
        for earlier in self._earlier:
            self._replay(earlier)

    def is_disposable(self, change: FileChange) -> bool:
        """Whether the change only discards a scratch file, a program's output or an experiment."""
        if change.path not in self._runs:
            return change.named and self._appeared_during_a_call(change)
        run = self._run(change)
        if run is None:
            return False
        if run.first or self._before.committed.get(change.path):
            return self._takes_back(run, change)
        if self._singles_out(change):
            return True
        if change.named:  # with a folder, which is a scratch folder unless git has files there
            return not self._removes_clean_files
        return not (run.named or (run.scripted and self._call.through_git))

    def moved_here(self, change: FileChange) -> bool:
        """Whether the file holds the user's content, which the session took from elsewhere."""
        return change.before is not None and change.before.digest in self._moved

    def inherited(self, change: FileChange) -> Version | None:
        """The file as it was before the session's own changes."""
        run = self._run(change)
        return run.first if run else change.before

    def made(self, path: str) -> bool:
        return path in self._runs and self._runs[path].first is None

    def written(self) -> dict[str, Version]:
        """The files that the session has written, this call included, with the latest last."""
        latest: dict[str, Version] = {}
        for call in sorted([*self._others, self._call], key=lambda each: each.started):
            for change in call.changes:
                latest.pop(change.path, None)
                if change.after and change.after.is_file:
                    latest[change.path] = change.after
        return {path: version for path, version in latest.items() if os.path.lexists(path)}

    def _takes_back(self, run: _Run, change: FileChange) -> bool:
        """Whether a file is again as the session found it, and no work went with that."""
        if not history.same(self._store, run.first, change.after):
            return False
        if not self._call.through_git:
            return self._singles_out(change) or not run.named
        # Git discards all of a file's changes at once, which is how hours of work get lost.
        if run.named or run.scripted:
            return False
        old, new = (history.stored_bytes(self._store, v) for v in (change.before, change.after))
        return self._singles_out(change) or texts.words(old) == texts.words(new)

    def _singles_out(self, change: FileChange) -> bool:
        return change.path in self._before.named or change.path in self._before.mentioned

    def _replay(self, call: CallRecord) -> None:
        for change in call.changes:
            run = self._run(change) or _Run(change.before)
            if change.before and run.first and not change.after:
                self._moved.add(change.before.digest)
            if change.lost and not (change.named or call.through_git):
                run = _Run(None)  # from now on it is the output of the program that replaced it
            run.last = change.after
            run.named |= change.named
            run.scripted |= call.inline_code or call.through_git
            self._runs[change.path] = run

    def _run(self, change: FileChange) -> _Run | None:
        """The session's changes to the file, if nobody else has had a hand in what it holds."""
        run = self._runs.get(change.path)
        if run is None or not history.same(self._store, run.last, change.before):
            return None
        return None if self.moved_here(change) else run

    def _appeared_during_a_call(self, change: FileChange) -> bool:
        """For a file that no sweep lists, as in an ignored folder, only its time can tell."""
        if change.before is None or change.path.endswith(_DATABASES) or self.moved_here(change):
            return False
        return any(call.started <= change.before.born <= call.ended for call in self._earlier)
