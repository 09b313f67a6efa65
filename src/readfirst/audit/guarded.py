"""What readfirst's own hooks recorded of a session, where they ran. They had the files at hand."""

from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from readfirst.audit.report import OpenLoss
from readfirst.dropped_tests.languages import language_of
from readfirst.dropped_tests.project import ChangedFile
from readfirst.guard.checks.unseen_lines import NAME as UNSEEN_LINES
from readfirst.history import log, notices
from readfirst.history.contents import Contents
from readfirst.history.dropped_tests import changed_file, is_agents_own, removed_code
from readfirst.history.undone import undone_changes
from readfirst.history.view import View
from readfirst.quick.guard.ledger import Ledger
from readfirst.quick.history.records import CALL, CallRecord
from readfirst.quick.history.store import Store, project_of
from readfirst.quick.system.state import session_folder


class Guarded:
    """A session's ledgers and history. For one that was not guarded here, they are empty."""

    def __init__(self, session: str = "", project: str = "/") -> None:
        self._session = session
        self._store = store = Store(project_of(project))
        calls = log.calls(store, log.quoted(session)) if session else ()
        self._calls: dict[str, CallRecord] = {
            call.id: call for call in calls if call.session == session and call.kind == CALL
        }
        self._contents = Contents(store, (change for _, change in log.steps(self._calls.values())))
        # Each call and path where an undo of that change stands.
        self.undone = undone_changes(store) if self._calls else set()
        self.checked = set(self._calls)  # the ids of the calls that the guard saw
        self.unseen: set[tuple[str, str]] = set()  # a call, and a file that it had not seen
        # For each call, the files whose unseen lines it was found to have replaced, and how many.
        self.rewritten: dict[str, dict[str, int]] = {}
        for loss in log.losses(store, session) if session else ():
            for lost in loss.files:
                if lost.unseen:
                    self.rewritten.setdefault(lost.calls[-1], {})[lost.change.path] = lost.unseen
        for folder in Path(session_folder(session)).glob("*/") if session else ():
            self._add_ledger(Ledger(str(folder), read_only=True))

    def text_before(self, call_id: str, path: str) -> str | None:
        """Get what a file held before a call changed it, if the history has that."""
        changes = self._calls[call_id].changes if call_id in self._calls else []
        for change in changes:
            if change.path == path and change.before:
                return self._contents.text(change.before)
        return None

    def changed_sources(self, call_id: str) -> list[ChangedFile] | None:
        """List what stands of a call's own changes to source files. None if it is not on record."""
        call = self._calls.get(call_id)
        if call is None:
            return None
        return [
            file
            for change in call.changes
            if (call.id, change.path) not in self.undone
            if language_of(change.path) and is_agents_own(call, change)
            if (file := changed_file(change, self._contents))
        ]

    def removed_code(self) -> set[str]:
        """Name the functions and classes that any one turn removed."""
        turns = defaultdict(list)
        for call in log.in_order(self._calls.values()):
            turns[call.turn].append(call)
        return set().union(*(removed_code(calls, self._contents) for calls in turns.values()))

    def open_losses(self) -> list[OpenLoss]:
        """List what the session has lost and is still missing, as `log` and `status` do."""
        if not self._calls:
            return []
        view = View(self._store)
        own = (loss for loss in view.losses() if loss.session == self._session)
        return [
            OpenLoss(
                session=loss.session,
                time=f"{datetime.fromtimestamp(loss.time // 10**9, UTC):%Y-%m-%dT%H:%M:%SZ}",
                paths=loss.paths,
                summary=notices.summary(loss, self._store.project),
                undo=notices.way_back(loss, view.contents),
            )
            for loss in view.open_losses(own)
        ]

    def _add_ledger(self, ledger: Ledger) -> None:
        for note in ledger.notes("commands"):
            if note.get("writes"):
                self.checked.add(str(note.get("call")))
        for note in ledger.notes("denials"):
            if note.get("check", UNSEEN_LINES) == UNSEEN_LINES:
                self.unseen.add((str(note.get("call")), str(note.get("path"))))
