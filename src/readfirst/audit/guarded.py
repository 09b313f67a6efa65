"""What readfirst's own hooks recorded of a session, where they ran. They had the files at hand."""

from pathlib import Path

from readfirst.dropped_tests.languages import language_of
from readfirst.dropped_tests.project import ChangedFile
from readfirst.guard.checks.unseen_lines import NAME as UNSEEN_LINES
from readfirst.history import log
from readfirst.history.contents import Contents
from readfirst.history.dropped_tests import is_agents_own
from readfirst.quick.guard.ledger import Ledger
from readfirst.quick.history.records import CALL, CallRecord
from readfirst.quick.history.store import Store, project_of
from readfirst.quick.system.state import session_folder


class Guarded:
    """A session's ledgers and history. For one that was not guarded here, they are empty."""

    def __init__(self, session: str = "", project: str = "/") -> None:
        store = Store(project_of(project))
        calls = log.calls(store, log.quoted(session)) if session else ()
        self._calls: dict[str, CallRecord] = {
            call.id: call for call in calls if call.session == session and call.kind == CALL
        }
        self._contents = Contents(store, (change for _, change in log.steps(self._calls.values())))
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
        """List what a call itself did to files that may hold tests. None if it is not on record."""
        call = self._calls.get(call_id)
        if call is None:
            return None
        changed = []
        for change in call.changes:
            if language_of(change.path) and is_agents_own(call, change):
                old, new = self._contents.text(change.before), self._contents.text(change.after)
                if old is not None and new is not None:
                    changed.append(ChangedFile(change.path, old, new))
        return changed

    def _add_ledger(self, ledger: Ledger) -> None:
        for note in ledger.notes("commands"):
            if note.get("writes"):
                self.checked.add(str(note.get("call")))
        for note in ledger.notes("denials"):
            if note.get("check", UNSEEN_LINES) == UNSEEN_LINES:
                self.unseen.add((str(note.get("call")), str(note.get("path"))))
