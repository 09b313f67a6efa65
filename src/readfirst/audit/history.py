"""One agent's `Seen` for each file, worked out only when a change needs it.

Most reads never lead to a change, and their text would not fit in memory. So the history keeps
where each step lies in the transcript, and reads it again on demand.
"""

from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from typing import Any, BinaryIO

from readfirst.audit.extents import Extents
from readfirst.client import jsonl, tools, transcript, writes
from readfirst.client.attachments import Attached
from readfirst.client.transcript import PastCall
from readfirst.core.changes import Change
from readfirst.core.events import Edited, Event, Made, Shown, Wrote
from readfirst.core.files import Files
from readfirst.core.seen import Seen, learn
from readfirst.core.text import split_lines
from readfirst.guard import feed

_KEPT_FILES = 32  # whose `Seen` stays in memory
_KEPT_BYTES = 40 * 1024 * 1024  # more stay, up to this, once an agent comes back to dropped ones
_PER_FILE, _PER_LINE = 2000, 150  # the bytes that a `Seen` takes beside its text
_RETRACED = 200  # of a file's latest steps


# A transcript, the offsets of the records that make up one step, and the folder it was taken in.
Place = tuple[BinaryIO, tuple[int, ...], str]


def steps_at(place: Place) -> list[Any]:
    """The steps of the last record."""
    file, offsets, cwd = place
    conversation, steps = transcript.Conversation(), []
    for offset in offsets:
        if not (record := next(jsonl.read(file, offset), (0, None))[1]):
            raise EOFError("the transcript has changed")
        conversation.cwd = cwd
        steps = conversation.steps(record, offset)
    return steps


def call_at(place: Place, call_id: str) -> PastCall:
    calls: dict[str, PastCall] = {step.id: step for step in steps_at(place)}
    return calls[call_id]


class History:
    def __init__(self, files: Files) -> None:
        self.compactions = 0
        self.whole: dict[str, int] = {}  # files seen whole, and after how many compactions
        self.extents = Extents()
        self._files = files
        self._steps: dict[str, list[tuple[Place | Event, int]]] = defaultdict(list)
        self._kept: OrderedDict[str, tuple[Seen, int]] = OrderedDict()
        self._retraced: dict[str, int] = {}
        self._sizes: dict[str, int] = {}  # 0 for a file that was dropped
        self._unmeasured: dict[str, None] = {}  # in order, so that every run drops the same
        self._size = self._room = 0

    def add(self, path: str, step: Place | Event, whole: bool = False) -> None:
        self._steps[path].append((step, self.compactions))
        if whole:
            self.whole[path] = self.compactions

    def wrote(self, path: str, step: Place | Event, whole: bool = False) -> None:
        self.add(path, step, whole)
        self.extents.change(path, whole)

    def sees_whole(self, path: str) -> bool:
        return self.whole.get(path) == self.compactions

    def last_offset(self, path: str) -> int:
        """Where the transcript last told of the file."""
        steps = reversed(self._steps.get(path, ()))
        return next((step[1][0] for step, _ in steps if isinstance(step, tuple)), 0)

    def retrace(self, path: str) -> list[tuple[Edited, bool]]:
        """Its latest Edits not yet given out, and whether a compaction has come since each."""
        steps, done = self._steps.get(path, []), self._retraced.get(path, 0)
        self._retraced[path] = len(steps) + 1  # with the change that is being judged
        return [
            (event, compactions < self.compactions)
            for step, compactions in steps[done:][-_RETRACED:]
            for event in (self._events_at(step) if isinstance(step, tuple) else ())
            if isinstance(event, Edited)
        ]

    def copy(self, source: str, path: str, whole: bool) -> None:
        """The source is worked out now, as another file may soon take its place."""
        if whole:
            self.extents.forget(path)
        if source not in self._steps:
            return
        seen = self[source]
        self._steps[path].append((Shown(path, list(seen.ever - seen.current)), -1))
        self.wrote(path, Shown(path, list(seen.current), whole=whole and seen.was_full))
        if whole and seen.made:
            self.add(path, Made(path))
        if whole and source in self.whole:
            self.whole[path] = self.whole[source]
        self.trim()

    def compact(self) -> None:
        self.compactions += 1
        self.extents.compact()
        for seen, _ in self._kept.values():
            seen.compact()

    def paths(self) -> list[str]:
        return list(self._steps)

    def so_far(self, path: str) -> Seen | None:
        """What has been worked out already. For an Edit, later steps can only add to it."""
        return self._kept[path][0] if path in self._kept else None

    def trim(self, keep: bool = True) -> None:
        files = _KEPT_FILES if keep else 0
        if len(self._kept) <= files:
            return
        while self._unmeasured:
            self._measure(self._unmeasured.popitem()[0])
        room = min(self._room, _KEPT_BYTES) if keep else 0
        while len(self._kept) > files and self._size > room:
            path = self._kept.popitem(last=False)[0]
            self._size -= self._sizes[path]
            self._sizes[path] = 0
            self._retraced.pop(path, None)

    def _measure(self, path: str) -> None:
        lines, before = self._kept[path][0].ever, self._sizes.get(path)
        size = self._sizes[path] = _PER_FILE + _PER_LINE * len(lines) + sum(map(len, lines))
        self._size += size - (before or 0)
        if before == 0:
            self._room = max(self._room, 2 * self._size)

    def __getitem__(self, path: str) -> Seen:
        seen, done = self._kept.pop(path) if path in self._kept else (Seen(), 0)
        steps = self._steps.get(path, [])
        self._kept[path] = seen, len(steps)  # first, as `learn` comes back here
        self._unmeasured[path] = None
        seen.was_full |= path in self.whole
        for step, compactions in steps[done:]:
            for event in self._events_at(step) if isinstance(step, tuple) else [step]:
                if event.path == path:
                    learn(event, self, compacted=compactions < self.compactions)
        return seen

    def _events_at(self, place: Place) -> Iterator[Event]:
        files = self._files
        for step in steps_at(place):
            if isinstance(step, Attached):
                step.view.path = tools.resolve(step.view.path, step.cwd, files)
                yield step.view
            elif isinstance(step, PastCall) and step.tool == "Bash":
                effects = feed.effects(step, files)
                yield from (e for e in (effects.events if effects else ()) if isinstance(e, Wrote))
            elif isinstance(step, PastCall):
                if step.tool in tools.WRITERS:
                    change = writes.change(step, path := step.path(files))
                    guess = change and not step.result and edited_lines(change, self[path])
                    yield writes.written(step, path, before=guess or None)
                yield from feed.shown_on_record(step, files)


def edited_lines(change: Change, seen: Seen) -> str:
    """Its old strings, each grown to a whole line where a seen line has it as a part."""
    return "".join(
        (piece if seen.saw(piece) else min((s for s in seen.ever if piece in s), default=piece))
        + "\n"
        for edit in change.edits
        for piece in split_lines(edit.old)
    )
