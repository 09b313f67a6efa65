"""The guard after a message's calls have run: record what the model received, and credit them."""

from __future__ import annotations

from readfirst.quick.client import interpret, tools
from readfirst.quick.core.learning import learn
from readfirst.quick.system import state
from readfirst.quick.system.shims import complain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.client.tools import Call
    from readfirst.quick.context import Context
    from readfirst.quick.core.events import Shown
    from readfirst.quick.core.files import Files
    from readfirst.quick.guard.ledger import Ledger

_SHOWING = (tools.READ, tools.SEARCH, tools.SHELL)
_CHANGING = (tools.SHELL, *tools.FILE_CHANGES)


def after_message(context: Context, calls: list[Call], ledger: Ledger) -> list[str]:
    """Record a message's views, which count from here on. Return the files that its calls wrote."""
    changing = {call.id: call for call in calls if call.kind in _CHANGING}
    notes = state.take(ledger.log("running")) if changing else []
    notes = [note for note in notes if str(note.get("call")) in changing]
    _restore_folders(calls, {note["call"]: str(note["cwd"]) for note in notes if "cwd" in note})
    recorded = _record_all_views(context, calls, ledger)
    written = []
    for note in notes:
        if note.get("watch") or note.get("new"):
            from readfirst.quick.guard.running import credit_finished

            written += credit_finished(note, changing[note["call"]], context.disk, ledger)
    ledger.save()
    if ledger.fault:
        complain(f"cannot keep its ledger: {ledger.fault}")
    writing = {note["call"] for note in notes if "watch" in note}
    for call_id in filter(None, recorded):
        note = {"call": call_id, "context": ledger.context.get("id"), "writes": call_id in writing}
        ledger.note("commands", note)
    return written


def _record_all_views(context: Context, calls: list[Call], ledger: Ledger) -> list[str]:
    """Return the ids of the calls that a catch-up can leave alone."""
    recorded = []
    for number, call in enumerate(calls):
        if number and context.deadline.passed:  # a catch-up records the rest
            break
        if call.kind in _SHOWING:
            last_word = all(later.kind in (tools.READ, tools.SEARCH) for later in calls[number:])
            _record_views(call, ledger, context.disk, last_word)
            if call.kind != tools.READ:  # only the transcript tells of a redirected Read
                recorded.append(call.id)
    return recorded


def _restore_folders(calls: list[Call], starts: dict[str, str]) -> None:
    """Give each call the folder that it began in. The payload has the one that the last left."""
    folder = None
    for call in reversed(calls):
        folder = call.cwd = starts.get(call.id) or folder or call.cwd


def _record_views(call: Call, ledger: Ledger, disk: Files, last_word: bool) -> None:
    """`last_word` says that no later call of the message can have changed the file."""
    views = interpret.shown(call, disk)
    if call.kind == tools.READ:
        _record_read(call, views[0] if views else None, ledger, disk, last_word)
        return
    for view in views:
        learn(view, ledger)
        if text := tools.text_of(view.path, disk):
            ledger[view.path].compare(text.lines)


def _record_read(
    call: Call, view: Shown | None, ledger: Ledger, disk: Files, last_word: bool
) -> None:
    from readfirst.quick.client.reads import requested

    path = call.path(disk)
    text = tools.text_of(path, disk)
    if view:
        view.lines = text.with_real_bytes(view.lines) if text else view.lines
        learn(view, ledger)
    if text is None:
        return
    seen, shown = ledger[path], view.lines if view else []
    if shown == text.lines:
        seen.set_full(shown)
        return
    seen.compare(text.lines)
    if last_word:
        missing = set(requested(call, view, text)).difference(shown)
        seen.withheld |= seen.marks(missing) - seen.views.lines
