"""What a session's agents have done to source files, as the backups tell it."""

from __future__ import annotations

import os
import time

from readfirst.backup import history
from readfirst.backup.records import FileChange, within
from readfirst.backup.regenerable import build_folder
from readfirst.backup.store import Store, Unavailable
from readfirst.core.text import decode_like_client
from readfirst.dropped_tests.languages import is_named_as_test, language_of, may_hold_tests
from readfirst.guard import turn
from readfirst.system.budget import SECONDS, Budget
from readfirst.system.disk import MAX_BYTES, Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from readfirst.backup.records import CallRecord, Version
    from readfirst.client.tools import Call
    from readfirst.config import Config
    from readfirst.dropped_tests.comparison import Rewrite
    from readfirst.guard.ledger import Ledger

_AT_ONCE = 200


class Work:
    """Reads the files that one session has changed, within one time budget."""

    def __init__(self, ledger: Ledger, config: Config) -> None:
        self.store = Store(str(ledger.context.get("project") or config.root))
        self.session = str(ledger.context.get("session", ""))
        self.budget = Budget()
        self._ledger, self._config = ledger, config
        self._committed: dict[str, bytes] = {}

    def is_watched(self, path: str, text: str) -> bool:
        """Whether a file's tests are the project's own."""
        from readfirst.dropped_tests.comparison import Rewrite
        from readfirst.dropped_tests.project import bears_on_tests

        return bears_on_tests(Rewrite(path, text, text), self.store.project, Disk())

    def calls(self, since: str = "") -> list[CallRecord]:
        return history.calls(self.store, since, self.session) if self.session else []

    def began_without_tests(self, path: str) -> bool:
        """Whether all the tests of a file were written in this turn."""
        start = turn.so_far(self.session).start
        for call in self.calls(start) if start else ():
            for change in call.changes:
                if change.path == path and change.named:
                    return not may_hold_tests(path, self.text(path, change.before) or "")
                if change.path == path:
                    return False
        return False

    def beside(self, path: str, call: Call) -> list[Rewrite]:
        """List what the session and this call do to other files, where tests may have gone."""
        from readfirst.backup.calls import running
        from readfirst.core.events import Wrote
        from readfirst.dropped_tests.comparison import Rewrite

        changes = [change for each in self.calls() for change in each.changes]
        for each in reversed(running(self.store).values()):  # earlier calls of the same message
            changes += [FileChange(p, each.before.files.get(p), None) for p in each.before.named]
        if not self._config.backups:
            changes += [FileChange(other, None, None) for other in self._ledger.paths()]
        rewrites = self.until_now(changes)
        events = call.effects.events if call.effects else []
        typed = [event for event in events if isinstance(event, Wrote)]
        rewrites += [Rewrite(event.path, "", event.text) for event in typed]
        return [each for each in rewrites if each.path != path]

    def until_now(self, changes: list[FileChange]) -> list[Rewrite]:
        """Compare each file from before its first change with what it holds now."""
        firsts = {change.path: change for change in reversed(changes)}
        return [rewrite for _, rewrite in self.rewrites(list(firsts.values()), until_now=True)]

    def rewrites(
        self, changes: list[FileChange], until_now: bool = False
    ) -> Iterator[tuple[FileChange, Rewrite]]:
        """Read the changes that bear on tests.

        New files go first, so that a move is not taken for a removal when time runs out.
        """
        sources = [change for change in changes if language_of(change.path)]
        sources.sort(key=lambda each: (bool(each.before), not is_named_as_test(each.path)))
        for number, change in enumerate(sources):
            if self.budget.spent:
                return
            if number % _AT_ONCE == 0:
                self._fetch_committed(sources[number : number + _AT_ONCE])
            path, old = change.path, self.text(change.path, change.before)
            new = Disk().read(path) or "" if until_now else self.text(path, change.after)
            if old is None or new is None or self._is_built(change):
                continue
            has_tests = may_hold_tests(path, old) or may_hold_tests(path, new)
            if has_tests and self.is_watched(path, old or new):
                from readfirst.dropped_tests.comparison import Rewrite

                yield change, Rewrite(path, old, new)

    def text(self, path: str, version: Version | None) -> str | None:
        """Get a version's text, which is empty for a missing file. None if it was not kept."""
        if version is None or not version.is_file:
            return ""
        try:
            data = self._committed.get(version.digest) or history.content(self.store, path, version)
        except Unavailable:
            return None
        return decode_like_client(data) if len(data) <= MAX_BYTES else None

    def _fetch_committed(self, changes: list[FileChange]) -> None:
        """Ask git for many versions at once, as a formatter may have changed every file."""
        versions = [v for each in changes for v in (each.before, each.after) if v and v.repo]
        self._committed = {}
        for repo in {version.repo for version in versions}:
            from readfirst.backup import git

            digests = [version.digest for version in versions if version.repo == repo]
            self._committed |= git.blobs(repo, digests, time.monotonic() + SECONDS)

    def _is_built(self, change: FileChange) -> bool:
        """Whether it lies in a folder such as build/, with no sign of being a source there."""
        is_tracked = any(version and version.repo for version in (change.before, change.after))
        is_typed = change.named and change.after
        return not (is_tracked or is_typed) and bool(build_folder(change.path, self.store.project))


def own_changes(calls: list[CallRecord], notes: turn.Turn) -> list[FileChange]:
    """List the changes that git did not make. Those that follow on each other are joined."""
    runs: list[FileChange] = []
    latest: dict[str, FileChange] = {}
    for call in calls:
        by_git = call.id in notes.syncing or (call.head_moved and call.id not in notes.committing)
        checkouts = _removed_checkouts(call)
        for change in call.changes:
            if (by_git and not change.named) or within(change.path, checkouts):
                continue
            run = latest.get(change.path)
            if run and _digest(run.after) == _digest(change.before):
                run.after = change.after
            else:
                latest[change.path] = run = FileChange(**vars(change))
                runs.append(run)
    return runs


def _removed_checkouts(call: CallRecord) -> set[str]:
    """The worktrees and clones that a call removed. Their tests were copies."""
    removed = (change.path for change in call.changes if not change.after)
    parts = (f"{path}{os.sep}".partition(f"{os.sep}.git{os.sep}") for path in removed)
    return {folder for folder, found, _ in parts if found and not os.path.exists(folder)}


def _digest(version: Version | None) -> str | None:
    return version.digest if version else None
