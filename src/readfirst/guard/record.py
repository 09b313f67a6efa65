"""The fast path after a tool has run: record what the agent wrote, and what the model received."""

from __future__ import annotations

from readfirst.client import reads, tools
from readfirst.core.seen import learn
from readfirst.guard import feed
from readfirst.system import state
from readfirst.system.disk import Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.client.tools import Call
    from readfirst.core.events import Shown
    from readfirst.guard.ledger import Ledger

_CHANGES_NOTHING = ("Read", "Grep", "Glob")


def after_tool(call: Call, ledger: Ledger) -> None:
    """The agent's own change counts at once, even for the next call of the same message."""
    from readfirst.client.writes import written

    path = call.path(Disk())
    learn(written(call, path), ledger)
    ledger.note_written(path)


def after_message(calls: list[Call], ledger: Ledger) -> None:
    """Views count from here on: the model has now received them."""
    disk = Disk()
    commands = {call.id for call in calls if call.tool == "Bash"}
    running = state.take(ledger.log("running")) if commands else []
    started = [note for note in running if note.get("call") in commands]
    starts = {note.get("call"): note.get("cwd") for note in started}
    cwd, undisturbed = None, True
    for call in reversed(calls):
        # The payload has the folder that the last command ended in, not where each call began.
        cwd = call.cwd = starts.get(call.id) or cwd or call.cwd
        views = feed.shown(call, disk)
        for view in views:
            learn(view, ledger)
        if call.tool == "Read":
            _after_read(call, views[0] if views else None, ledger, disk, undisturbed)
        else:
            for view in views:
                if text := tools.text_of(view.path, disk):
                    ledger[view.path].compare(text.lines)
        undisturbed &= call.tool in _CHANGES_NOTHING
    if any(note.get("watch") for note in started):
        from readfirst.guard.running import settle

        settle(started, ledger)


def _after_read(
    call: Call, view: Shown | None, ledger: Ledger, disk: Disk, undisturbed: bool
) -> None:
    """`undisturbed` says that no later call of the message can have changed the file."""
    if not (text := tools.text_of(path := call.path(disk), disk)):
        return
    seen, shown = ledger[path], view.lines if view else []
    if shown == text.lines:
        seen.was_full |= any(shown)
        return
    seen.compare(text.lines)
    if undisturbed:
        missing = set(reads.requested(call, view, text)).difference(shown)
        seen.withheld |= seen.marks(missing) - seen.current
