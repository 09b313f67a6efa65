"""The guard after calls have run: record what the agent wrote, and what the model received."""

from __future__ import annotations

from readfirst.client import interpret, tools
from readfirst.core.events import Edited
from readfirst.core.text import split_lines
from readfirst.core.timeline import Timeline
from readfirst.system import state
from readfirst.system.budget import Budget
from readfirst.system.disk import Disk
from readfirst.system.shims import complain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.client.tools import Call
    from readfirst.core.events import Shown
    from readfirst.guard.ledger import Ledger

SHOWING = (tools.READ, tools.SEARCH, tools.SHELL)


def after_change(call: Call, ledger: Ledger) -> None:
    """Record a file tool's change. It counts at once, even for the same message's next call."""
    events = interpret.written(call, Disk())
    Timeline(ledger).add(events)
    for event in events:
        if isinstance(event, Edited) and event.whole:
            _note_own_change(event, ledger)
    _save(ledger)


def _note_own_change(event: Edited, ledger: Ledger) -> None:
    """Keep what an Edit made of a file, so that the agent can restore its backup."""
    seen = ledger[event.path]
    if text := tools.text_of(event.path, Disk()):
        seen.own_changes.add((seen.version(split_lines(event.before)), seen.version(text.lines)))


def after_message(calls: list[Call], ledger: Ledger) -> list[str]:
    """Record a message's views, which count from here on. Return the files that commands wrote."""
    disk, budget = Disk(), Budget()
    commands = {call.id: call for call in calls if call.kind == tools.SHELL}
    notes = state.take(ledger.log("running")) if commands else []
    notes = [note for note in notes if str(note.get("call")) in commands]
    _restore_folders(calls, {note["call"]: str(note.get("cwd")) for note in notes})
    recorded = []
    for number, call in enumerate(calls):
        if number and budget.spent:  # a catch-up records the rest
            break
        if call.kind in SHOWING:
            last_word = all(later.kind in (tools.READ, tools.SEARCH) for later in calls[number:])
            _record_views(call, ledger, disk, last_word)
            if call.kind != tools.READ:  # only the transcript tells of a redirected Read
                recorded.append(call.id)
    written = []
    if any(note.get("watch") or note.get("new") for note in notes):
        from readfirst.guard.own_files import credit_finished

        written = credit_finished(notes, commands, ledger)
    _save(ledger)
    writing = {note["call"] for note in notes if "watch" in note}
    for call_id in filter(None, recorded):
        note = {"call": call_id, "context": ledger.context.get("id"), "writes": call_id in writing}
        ledger.note("commands", note)
    return written


def _save(ledger: Ledger) -> None:
    ledger.save()
    if ledger.fault:
        complain(f"cannot keep its ledger: {ledger.fault}")


def _restore_folders(calls: list[Call], starts: dict[str, str]) -> None:
    """Give each call the folder that it began in. The payload has the one that the last left."""
    folder = None
    for call in reversed(calls):
        folder = call.cwd = starts.get(call.id) or folder or call.cwd


def _record_views(call: Call, ledger: Ledger, disk: Disk, last_word: bool) -> None:
    """`last_word` says that no later call of the message can have changed the file."""
    views = interpret.shown(call, disk)
    if call.kind == tools.READ:
        _record_read(call, views[0] if views else None, ledger, last_word)
        return
    _deliver(views, ledger)
    for view in views:
        if text := tools.text_of(view.path, disk):
            ledger[view.path].compare(text.lines)


def _record_read(call: Call, view: Shown | None, ledger: Ledger, last_word: bool) -> None:
    from readfirst.client.reads import requested

    disk = Disk()
    path = call.path(disk)
    text = tools.text_of(path, disk)
    if view:
        view.lines = text.with_real_bytes(view.lines) if text else view.lines
        _deliver([view], ledger)
    if text is None:
        return
    seen, shown = ledger[path], view.lines if view else []
    if shown == text.lines:
        seen.set_full(shown)
        return
    seen.compare(text.lines)
    if last_word:
        missing = set(requested(call, view, text)).difference(shown)
        seen.withheld |= seen.marks(missing) - seen.current


def _deliver(views: list[Shown], ledger: Ledger) -> None:
    timeline = Timeline(ledger)
    timeline.add(views)
    timeline.deliver()
