"""Brings the ledger up to date with the transcript, before a denial.

The transcript has the views that fire no hook, and everything from before the ledger began.
"""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from readfirst.client import interpret, jsonl
from readfirst.client.attachments import Attached
from readfirst.client.conversation import MALFORMED, PastCall, Step
from readfirst.client.tools import is_inline_command
from readfirst.client.transcript import Entry, Transcript
from readfirst.core.changes import CELL, EDIT, IN_PLACE
from readfirst.core.events import Compacted, Delivered, Event, Quoted
from readfirst.core.files import FOLDER, UNKNOWN
from readfirst.core.timeline import Timeline
from readfirst.guard.checks.base import Target
from readfirst.guard.ledger import Ledger
from readfirst.system.budget import Budget
from readfirst.system.disk import Disk
from readfirst.system.state import Record

MAX_WAIT = 0.6  # seconds. The client flushes its transcript about every 0.1 s.
# Bytes from the transcript's end. Both hold several times what a model's context does.
_VIEWS_REACH, _QUOTES_REACH = 64 * 1024 * 1024, 16 * 1024 * 1024


class _PastDisk(Disk):
    """Today's disk says little about which files existed when a command ran."""

    def kind(self, path: str) -> str:
        return FOLDER if super().kind(path) == FOLDER else UNKNOWN


class History:
    """One agent's transcript. What came in the message of `call_id` does not count yet."""

    def __init__(
        self, ledger: Ledger, path: str, is_subagent: bool, call_id: str, budget: Budget
    ) -> None:
        self._ledger, self._path, self._is_subagent = ledger, path, is_subagent
        self._call_id, self._budget = call_id, budget
        self._disk = Disk()
        self._has_call = False
        self._caught_up = False
        self._quotes: list[Quoted] | None = None

    def look_up(self, target: Target) -> None:
        """Add to the ledger all that the transcript has on one change's file."""
        change, text = target.change, target.text
        if not self._caught_up or change.path in self._ledger.damaged:
            self.catch_up()
        if text is None:
            return
        seen = self._ledger[change.path]
        seen.compare(text.lines)
        if change.kind in (EDIT, CELL, IN_PLACE) and not seen.was_full:
            from readfirst.core.quotes import credit_quotes

            credit_quotes(self._recent_quotes(), change, text, seen)

    def catch_up(self) -> None:
        """Learn the steps since the last catch-up. If the budget ends first, the next goes on."""
        ledger = self._ledger
        lost = ledger.damaged or not os.path.isdir(os.path.join(ledger.folder, "files"))
        start = max(0 if lost else self._cursor(), self._disk.size(self._path) - _VIEWS_REACH, 0)
        self._has_call = self._has_call or self._wait_for_call(start)
        self._caught_up = True
        if not self._is_readable():
            return
        notes = [] if lost else ledger.notes("commands")
        hooked = {str(note.get("call")): note for note in notes if self._still_holds(note)}
        compaction = self._last_compaction(start)
        timeline, cursor = Timeline(ledger), start
        for offset, _, step in self._entries(start):
            timeline.compacted = compaction is not None and offset < compaction
            with suppress(*MALFORMED):
                timeline.add(self._events(step, hooked))
            if isinstance(step, Delivered):
                cursor = max(offset, 0)
        self._finish(timeline)
        ledger.mark_repaired()
        ledger.save()
        if not ledger.fault:
            place = {
                "transcript": self._path,
                "offset": cursor,
                "context": ledger.context.get("id"),
            }
            ledger.note("cursor", place, restart=True)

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

    def _recent_quotes(self) -> list[Quoted]:
        if self._quotes is None:
            timeline = Timeline(self._ledger)
            start = max(self._disk.size(self._path) - _QUOTES_REACH, 0)
            for _, _, step in self._entries(start) if self._is_readable() else ():
                if isinstance(step, PastCall):
                    with suppress(*MALFORMED):
                        timeline.add([interpret.quoted(step)])
                elif isinstance(step, (Quoted, Delivered)):
                    timeline.add([step])
            self._finish(timeline)
            self._quotes = timeline.quotes
        return self._quotes

    def _entries(self, start: int) -> Iterator[Entry]:
        for entry in Transcript(self._path).entries(start):
            if self._budget.spent:
                return
            if self._is_subagent or not entry.conversation.agent:
                yield entry

    def _finish(self, timeline: Timeline) -> None:
        if not self._has_call:  # so it belongs to a later message than any on record
            timeline.deliver()

    def _is_readable(self) -> bool:
        return os.path.isfile(self._path) and os.access(self._path, os.R_OK)

    def _last_compaction(self, start: int) -> int | None:
        """Find it in the transcript, or where the hook noted it if the transcript lags."""
        found = (Transcript(self._path).last_compaction(start), self._ledger.context.get("offset"))
        return max(filter(None, found), default=None)

    def _cursor(self) -> int:
        """Get the start of the last message that was read, if that still holds."""
        cursor = next(iter(self._ledger.notes("cursor")), {})
        offset = cursor.get("offset")
        if not self._still_holds(cursor) or cursor.get("transcript") != self._path:
            return 0
        return offset if isinstance(offset, int) and offset <= self._disk.size(self._path) else 0

    def _still_holds(self, note: Record) -> bool:
        """Whether the views from a note's time are still there: a lost context takes them along."""
        context = self._ledger.context
        return "offset" in context or note.get("context", context.get("id")) == context.get("id")

    def _wait_for_call(self, start: int) -> bool:
        """Wait for the lagging transcript. Once it has the call, it has everything before it."""
        if not (self._path and self._call_id) or is_inline_command(self._call_id):
            return False
        deadline = time.monotonic() + MAX_WAIT
        needle = f'"{self._call_id}"'.encode(errors="replace")
        while time.monotonic() < deadline:
            if size := self._disk.size(self._path):
                with suppress(OSError), open(self._path, "rb") as file:
                    if any(jsonl.find(file, needle, max(start, size - jsonl.MAX_LINE))):
                        return True
                start = max(start, size - len(needle))
            time.sleep(0.005)
        return False
