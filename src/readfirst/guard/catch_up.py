"""Brings the ledger up to date with the transcript, before a denial or an overwrite.

The transcript has the views that fire no hook, everything from before the ledger began, and the
only sign of a rewind.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from readfirst.client import jsonl
from readfirst.client.attachments import Attached
from readfirst.client.branches import branches
from readfirst.client.conversation import MALFORMED, PastCall, Step
from readfirst.client.transcript import Entry, Transcript
from readfirst.core.timeline import Timeline
from readfirst.quick.client import interpret
from readfirst.quick.client.tools import is_inline_command
from readfirst.quick.core.events import Compacted, Delivered, Event, Quoted
from readfirst.quick.core.files import FOLDER, UNKNOWN
from readfirst.quick.guard.ledger import Ledger
from readfirst.quick.system import faults
from readfirst.quick.system.deadline import Deadline
from readfirst.quick.system.disk import Disk
from readfirst.quick.system.state import Record

MAX_WAIT = 0.6  # seconds. The client flushes its transcript about every 0.1 s.
# Bytes from the transcript's end. Both hold several times what a model's context does.
_VIEWS_REACH, _QUOTES_REACH = 64 * 1024 * 1024, 16 * 1024 * 1024


class _PastDisk(Disk):
    """Today's disk says little about which files existed when a command ran."""

    def kind(self, path: str) -> str:
        return FOLDER if super().kind(path) == FOLDER else UNKNOWN


class CatchUp:
    """One agent's ledger and transcript. What came in the message of `call_id` does not count."""

    def __init__(
        self, ledger: Ledger, transcript: str, disk: Disk, deadline: Deadline, call_id: str = ""
    ) -> None:
        self._ledger = ledger
        self._transcript = transcript
        self._disk = disk
        self._deadline = deadline
        self._call_id = call_id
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

    def follow_rewinds(self, turn: str) -> None:
        """Retire all views if the user has rewound. A run then brings back those that remain."""
        if self._ledger.is_subagent or not self._is_readable():
            return
        start = self._stored_offset("branch")
        self._wait_for(start, turn)
        found = branches(self._transcript, start)
        parts = [[part.start, part.stop] for part in found.abandoned]
        if any(stop > start for _, stop in parts) and parts != self._ledger.context.get("rewound"):
            self._ledger.rewind(parts)
        self._store_offset("branch", found.last_prompt)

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

    @property
    def _size(self) -> int:
        return self._disk.size(self._transcript)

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

    def _is_readable(self) -> bool:
        return os.path.isfile(self._transcript) and os.access(self._transcript, os.R_OK)

    def _forgotten(self, start: int) -> list[range]:
        """List the stretches of offsets that have left the model's context."""
        context = self._ledger.context
        parts = [range(*part) for part in context.get("rewound", ())]
        # The hook notes a compaction too, in case the transcript lags.
        found = (Transcript(self._transcript).last_compaction(start), context.get("offset"))
        if compaction := max(filter(None, found), default=None):
            parts.append(range(-sys.maxsize, compaction))  # a fork's inherited steps lie below 0
        return parts

    def _stored_offset(self, log: str) -> int:
        """Get how far the transcript has been read for one purpose, if that still holds."""
        note = next(iter(self._ledger.notes(log)), {})
        offset = note.get("offset")
        if not self._still_holds(note) or note.get("transcript") != self._transcript:
            return 0
        return offset if isinstance(offset, int) and 0 <= offset <= self._size else 0

    def _store_offset(self, log: str, offset: int) -> None:
        if not self._ledger.fault:
            context = self._ledger.context.get("id")
            note = {"transcript": self._transcript, "offset": offset, "context": context}
            self._ledger.note(log, note, restart=True)

    def _still_holds(self, note: Record) -> bool:
        """Whether what was learned by a note's time need not be learned again.

        A compaction retires views for good. A rewind, or a lost context, takes along some that
        still count.
        """
        context = self._ledger.context
        if "offset" in context and "rewound" not in context:
            return True
        return bool(note.get("context", context.get("id")) == context.get("id"))

    def _wait_for(self, start: int, turn: str = "") -> bool:
        """Wait for the lagging transcript to have the call, or else the prompt of a `turn`."""
        if not (self._transcript and self._call_id) or is_inline_command(self._call_id):
            return False
        needles = [f'"{name}"'.encode(errors="replace") for name in (turn, self._call_id) if name]
        patience = Deadline(MAX_WAIT)
        while not patience.passed:
            if size := self._size:
                start = max(start, size - jsonl.MAX_LINE)
                with suppress(OSError), open(self._transcript, "rb") as file:
                    if any(any(jsonl.find(file, needle, start)) for needle in needles):
                        return True
                start = max(start, size - max(map(len, needles)))
            time.sleep(0.005)
        return False
