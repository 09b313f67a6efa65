"""Brings the ledger up to date with the transcript, before a denial or an overwrite.

The transcript has the views that fire no hook, everything from before the ledger began, and the
only sign of a rewind.
"""

import os
import sys
from collections.abc import Iterator
from functools import cached_property

from readfirst.client.attachments import Attached
from readfirst.client.conversation import MALFORMED, PastCall, Step
from readfirst.client.transcript import Entry, Transcript
from readfirst.core.timeline import Timeline
from readfirst.guard.bookmarks import Bookmarks
from readfirst.quick.client import interpret
from readfirst.quick.core.events import Compacted, Delivered, Event, Quoted
from readfirst.quick.core.files import FOLDER, UNKNOWN
from readfirst.quick.guard.ledger import Ledger
from readfirst.quick.system import faults
from readfirst.quick.system.deadline import Deadline
from readfirst.quick.system.disk import Disk
from readfirst.quick.system.state import Record

# Bytes from the transcript's end. Both hold several times what a model's context does.
_VIEWS_REACH, _QUOTES_REACH = 64 * 1024 * 1024, 16 * 1024 * 1024


class _PastDisk(Disk):
    """Today's disk says little about which files existed when a command ran."""

    def kind(self, path: str) -> str:
        return FOLDER if super().kind(path) == FOLDER else UNKNOWN


class CatchUp(Bookmarks):
    """One agent's ledger and transcript. What came in the message of `call_id` does not count."""

    def __init__(
        self, ledger: Ledger, transcript: str, disk: Disk, deadline: Deadline, call_id: str = ""
    ) -> None:
        super().__init__(ledger, transcript, disk, call_id)
        self._deadline = deadline
        self._has_call = False
        self._has_run = False

    def cover(self, path: str) -> None:
        """Make sure that the ledger has all that the transcript has on a file."""
        if not self._has_run or path in self._ledger.damaged:
            self.run()

    def run(self) -> None:
        """Learn the steps since the last catch-up. If the deadline comes, the next goes on."""
        ledger = self._ledger
        lost = ledger.damaged or not os.path.isdir(os.path.join(ledger.folder, "files"))
        cursor = 0 if lost else self._stored_offset("cursor")
        start = max(cursor, self._size - _VIEWS_REACH)
        self._has_call = self._has_call or self._wait_for(start)
        self._has_run = True
        if not self._is_readable():
            return
        notes = [] if lost else ledger.notes("commands")
        hooked = {str(note.get("call")): note for note in notes if self._still_holds(note)}
        forgotten = self._forgotten(start)
        timeline, cursor = Timeline(ledger), start
        for offset, _, step in self._entries(start):
            timeline.forgotten = any(offset in part for part in forgotten)
            try:
                timeline.add(self._events(step, hooked))
            except MALFORMED as error:
                faults.log(error)
            if isinstance(step, Delivered):
                cursor = max(offset, 0)
        self._finish(timeline)
        ledger.mark_repaired()
        ledger.save()
        self._store_offset("cursor", cursor)

    @cached_property
    def quotes(self) -> list[Quoted]:
        """The recent texts in the conversation that may quote any file."""
        timeline = Timeline(self._ledger)
        start = max(self._size - _QUOTES_REACH, 0)
        for _, _, step in self._entries(start) if self._is_readable() else ():
            if isinstance(step, PastCall):
                try:
                    timeline.add([interpret.quoted(step)])
                except MALFORMED as error:
                    faults.log(error)
            elif isinstance(step, (Quoted, Delivered)):
                timeline.add([step])
        self._finish(timeline)
        return timeline.quotes

    def _events(self, step: Step, hooked: dict[str, Record]) -> list[Event]:
        """Interpret a step, leaving alone what the hooks knew better when they saw the call."""
        if isinstance(step, (Delivered, Compacted)):
            return [step]
        if isinstance(step, Attached):
            return [step.resolved(self._disk)]
        if not isinstance(step, PastCall) or hooked.get(step.id, {}).get("writes") is False:
            return []
        effects = interpret.effects(step, _PastDisk()) if step.ran else None
        if step.id in hooked:
            # Views that only the transcript has must still follow a copy.
            return [event.unconfirmed() for event in effects.events] if effects else []
        written = interpret.written(step, self._disk, effects) if step.ran else []
        return [*written, *interpret.shown(step, self._disk, past=True)]

    def _entries(self, start: int) -> Iterator[Entry]:
        for entry in Transcript(self._transcript).entries(start):
            if self._deadline.passed:
                return
            if self._ledger.is_subagent or not entry.conversation.agent:
                yield entry

    def _finish(self, timeline: Timeline) -> None:
        if not self._has_call:  # so it belongs to a later message than any on record
            timeline.deliver()

    def _forgotten(self, start: int) -> list[range]:
        """List the stretches of offsets that have left the model's context."""
        context = self._ledger.context
        parts = [range(*part) for part in context.get("rewound", ())]
        # The hook notes a compaction too, in case the transcript lags.
        found = (Transcript(self._transcript).last_compaction(start), context.get("offset"))
        if compaction := max(filter(None, found), default=None):
            parts.append(range(-sys.maxsize, compaction))  # a fork's inherited steps lie below 0
        return parts
