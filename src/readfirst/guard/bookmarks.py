"""How far an agent's transcript has been read, and whether the user has rewound it since."""

import os
import time
from contextlib import suppress

from readfirst.client import jsonl
from readfirst.client.branches import branches
from readfirst.quick.client.tools import is_inline_command
from readfirst.quick.guard.ledger import Ledger
from readfirst.quick.system.deadline import Deadline
from readfirst.quick.system.disk import Disk
from readfirst.quick.system.state import Record

MAX_WAIT = 0.6  # seconds. The client flushes its transcript about every 0.1 s.


class Bookmarks:
    """The places in a transcript that a ledger keeps, as of the call with `call_id`."""

    def __init__(self, ledger: Ledger, transcript: str, disk: Disk, call_id: str) -> None:
        self._ledger = ledger
        self._transcript = transcript
        self._disk = disk
        self._call_id = call_id

    def follow_rewinds(self, turn: str) -> None:
        """Retire all views if the user has rewound. A catch-up then brings back the rest."""
        if self._ledger.is_subagent or not self._is_readable():
            return
        start = self._stored_offset("branch")
        self._wait_for(start, turn)
        found = branches(self._transcript, start)
        parts = [[part.start, part.stop] for part in found.abandoned]
        if any(stop > start for _, stop in parts) and parts != self._ledger.context.get("rewound"):
            self._ledger.rewind(parts)
        self._store_offset("branch", found.last_prompt)

    @property
    def _size(self) -> int:
        return self._disk.size(self._transcript)

    def _is_readable(self) -> bool:
        return os.path.isfile(self._transcript) and os.access(self._transcript, os.R_OK)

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
