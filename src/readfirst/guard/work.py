"""What a session has done to the project's other source files, as the history tells it."""

from functools import cached_property
from itertools import islice

from readfirst.dropped_tests.comparison import Rewrite
from readfirst.dropped_tests.languages import language_of, may_hold_tests
from readfirst.dropped_tests.project import ChangedFile, own_rewrites
from readfirst.history import log
from readfirst.history.contents import Contents, text_on_disk
from readfirst.history.dropped_tests import removed_code
from readfirst.quick.client.tools import Call
from readfirst.quick.context import Context
from readfirst.quick.core.events import Wrote
from readfirst.quick.guard.ledger import Ledger
from readfirst.quick.history import running
from readfirst.quick.history.recorder import Recorder
from readfirst.quick.history.records import CALL, TYPED, CallRecord, Version

_RECENT_CALLS = 1000


class Work:
    def __init__(self, context: Context, ledger: Ledger) -> None:
        self._context, self._ledger = context, ledger
        self._recorder = Recorder(context)
        self._contents = Contents(self._recorder.store)

    def began_without_tests(self, path: str) -> bool:
        """Whether the agents typed all the tests of a file in this turn."""
        for _, change in log.steps(self._turn):
            if change.path == path:
                old = self._contents.text(change.before) or ""
                return change.author == TYPED and not may_hold_tests(path, old)
        return False

    def removed_code(self) -> set[str]:
        """Name the functions and classes that this turn has removed so far."""
        return removed_code(self._turn, self._contents)

    def beside(self, path: str, call: Call) -> list[Rewrite]:
        """List what the session and this call do to other files, where tests may have gone."""
        firsts: dict[str, Version | None] = {}
        for _, change in log.steps(self._calls):
            firsts.setdefault(change.path, change.before)
            self._contents.expect([change])
        store, session = self._recorder.store, self._context.payload.session
        for each in running.look(
            store, running.of_session(session)
        ):  # earlier calls of this message
            for other in each.before.named:
                firsts.setdefault(other, each.before.files.get(other))
        if not self._context.config.backups:
            firsts = dict.fromkeys(self._ledger.paths())
        changed = [
            ChangedFile(other, self._contents.text(before), text_on_disk(other))
            for other, before in firsts.items()
            if language_of(other) and not self._context.deadline.passed
        ]
        events = call.effects.events if call.effects else []
        changed += [ChangedFile(e.path, "", e.text) for e in events if isinstance(e, Wrote)]
        others = [each for each in changed if each.path != path]
        return own_rewrites(others, store.project, self._context.disk)

    @cached_property
    def _turn(self) -> list[CallRecord]:
        turn = self._recorder.turn()
        return [call for call in self._calls if call.turn == turn]

    @cached_property
    def _calls(self) -> list[CallRecord]:
        session = self._context.payload.session
        found = islice(log.calls(self._recorder.store, log.quoted(session)), _RECENT_CALLS)
        return log.in_order(call for call in found if call.session == session and call.kind == CALL)
