"""Brings the ledger up to date with the transcript.

The transcript has the views that fire no hook, and everything from before the ledger began.
Learning a view twice changes nothing. A command that the hooks saw is another matter: they could
tell whether it really ran, and what had been seen of a file when it was copied.
"""

import os
import time
from contextlib import suppress
from functools import cached_property

from readfirst.client import jsonl, reads, tools, transcript, writes
from readfirst.client.attachments import Attached
from readfirst.client.transcript import Fork, PastCall, Reply
from readfirst.core.coverage import Chunks
from readfirst.core.events import Copied, Edited, Event, Shown, Wrote
from readfirst.core.files import FOLDER, UNKNOWN
from readfirst.core.seen import copies, learn
from readfirst.guard import feed
from readfirst.guard.ledger import Ledger
from readfirst.system.disk import Disk

MAX_WAIT = 0.6  # seconds. The client flushes its transcript about every 0.1 s.
_SLICE = 8 * 1024 * 1024  # bytes between saves, which bounds memory and keeps progress


class _Past(Disk):
    """Today's disk says little about which files existed when a command ran."""

    def kind(self, path: str) -> str:
        return FOLDER if super().kind(path) == FOLDER else UNKNOWN


def catch_up(ledger: Ledger, path: str, is_subagent: bool, call_id: str = "") -> bool:
    """Whether there is a transcript. Views from the message of `call_id` do not count yet."""
    start = _resume_point(ledger, path)
    arrived = bool(path and call_id) and _wait_for(call_id, path, start)
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        # The hook that saw the compaction noted how long the transcript was then.
        noted = ledger.context.get("offset", 0)
        compaction = max(transcript.last_compaction(file, start), noted)
        replay = _Replay(ledger)
        saved = cursor = start
        for offset, step in transcript.steps(file, start, sidechains=is_subagent):
            if isinstance(step, Fork) and os.path.isfile(parent := transcript.parent_of(path)):
                _inherit(ledger, parent, step.last_uuid, compacted=compaction > 0)
            replay.take(step, compacted=offset < compaction)
            if isinstance(step, Reply):
                cursor = offset
                if cursor - saved > _SLICE:
                    _save(ledger, path, saved := cursor)
        if not arrived:  # so the call belongs to a later message than any on record
            replay.receive()
    if start == 0:
        ledger.mend()
    _save(ledger, path, cursor)
    return True


class _Replay:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.disk, self.chunks = Disk(), Chunks()
        self.on_the_way: list[tuple[Shown, bool]] = []
        self.attached: dict[str, list[tuple[Shown, bool]]] = {}

    @cached_property
    def hooked(self) -> set[str]:
        notes = [] if self.ledger.damaged else self.ledger.notes("commands")
        return {str(note.get("call")) for note in notes}

    def take(self, step: object, compacted: bool) -> None:
        with suppress(*transcript.MALFORMED):
            if isinstance(step, Reply):
                self.receive()
            elif isinstance(step, Attached):
                step.view.path = tools.resolve(step.view.path, step.cwd, self.disk)
                self.on_the_way.append((step.view, compacted))
                self.attached.setdefault(step.view.path, []).append((step.view, compacted))
            elif isinstance(step, PastCall):
                for event in self._written(step) if step.ran else ():
                    learn(event, self.ledger, compacted)
                views = feed.shown_on_record(step, self.disk)
                if views and step.tool == "Read":
                    self._add_chunk(step, views[0])
                self.on_the_way += [(view, compacted) for view in views]

    def receive(self) -> None:
        for view, compacted in self.on_the_way:
            learn(view, self.ledger, compacted)
        self.on_the_way = []

    def _add_chunk(self, call: PastCall, view: Shown) -> None:
        """Where the hooks saw the chunks, they compared the text itself, which is surer."""
        unhooked = view.path in self.chunks.ranges or not self.ledger[view.path].ever
        if unhooked and (extent := reads.extent(call)):
            view.whole = self.chunks.complete(view.path, *extent)

    def _follow(self, copy: Copied) -> None:
        """The hooks took every view along but those that only the transcript has."""
        for source, path in copies(copy, self.attached.keys):
            for view, compacted in self.attached.get(source, []).copy():
                moved = Shown(path, view.lines, whole=view.whole and copy.whole)
                learn(moved, self.ledger, compacted)
                self.attached.setdefault(path, []).append((moved, compacted))

    def _written(self, call: PastCall) -> list[Event]:
        if call.tool == "Bash":
            done = feed.effects(call, _Past())
            if not done or call.id not in self.hooked:
                return feed.typed_or_made(done, call.failed) if done else []
            for copy in done.events:
                if isinstance(copy, Copied):
                    self._follow(copy)
            return [each.unconfirmed() for each in done.events if isinstance(each, Wrote)]
        if call.tool not in tools.WRITERS:
            return []
        event = writes.written(call, path := call.path(self.disk))
        if not isinstance(event, Edited):
            return [event]
        # The ledger holds later views too, so it cannot tell whether the file was full then.
        event.whole = False
        if not call.result and (text := self.disk.read(path)):
            # A subagent's transcript has no old text. Undoing the edits gives its lines back.
            for edit in reversed(event.edits):
                text = text.replace(edit.new, edit.old) if edit.new else text
            return [event, writes.written(call, path, before=text)]
        return [event]


def _inherit(ledger: Ledger, parent: str, last_uuid: str, compacted: bool) -> None:
    replay = _Replay(ledger)
    with open(parent, "rb") as file:
        compaction = transcript.last_compaction(file, 0, until=last_uuid)
        for offset, step in transcript.steps(file, 0, until=last_uuid):
            replay.take(step, compacted or offset < compaction)
    replay.receive()


def _resume_point(ledger: Ledger, path: str) -> int:
    """The start of the last message that was read, unless the ledger has lost something since."""
    cursor = next(iter(ledger.notes("cursor")), {})
    same_views = cursor.get("context") == ledger.context.get("id") or "offset" in ledger.context
    lost = ledger.damaged or not os.path.isdir(os.path.join(ledger.folder, "files"))
    if lost or not same_views or cursor.get("transcript") != path:
        return 0
    offset = cursor.get("offset")
    return offset if isinstance(offset, int) and 0 <= offset <= _size(path) else 0


def _save(ledger: Ledger, path: str, offset: int) -> None:
    ledger.save()
    if not ledger.fault:
        cursor = {"transcript": path, "offset": offset, "context": ledger.context.get("id")}
        ledger.note("cursor", cursor, restart=True)


def _wait_for(call_id: str, path: str, start: int) -> bool:
    """The transcript lags. Once it has the call itself, it has everything before it."""
    deadline = time.monotonic() + MAX_WAIT
    needle = f'"{call_id}"'.encode(errors="replace")
    while True:
        if size := _size(path):
            with suppress(OSError), open(path, "rb") as file:
                if any(jsonl.find(file, needle, max(start, size - jsonl.MAX_LINE))):
                    return True
            start = max(start, size - len(needle))
        if time.monotonic() > deadline:
            return False
        time.sleep(0.005)


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0
