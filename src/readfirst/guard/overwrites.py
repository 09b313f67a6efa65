"""Passing the overwrite of a fully seen file without the checks, which are slow to load."""

from readfirst.dropped_tests.languages import may_hold_tests
from readfirst.guard.bookmarks import Bookmarks
from readfirst.quick.client.tools import Call
from readfirst.quick.context import Context
from readfirst.quick.core.changes import Change
from readfirst.quick.core.text import Text
from readfirst.quick.guard.ledger import Ledger


def is_harmless(context: Context, call: Call, change: Change, text: Text, ledger: Ledger) -> bool:
    """Whether it can drop no test, and no rewind has taken a view of the file away."""
    if may_hold_tests(change.path, text.raw) or may_hold_tests(change.path, change.typed_text):
        return False
    payload = context.payload
    Bookmarks(ledger, payload.transcript, context.disk, call.id).follow_rewinds(payload.turn)
    return not ledger[change.path].unseen_rows(text.lines)
