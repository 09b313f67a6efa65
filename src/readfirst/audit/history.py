"""One agent's `Seen` for each file, worked out only when a change needs it.

Most reads never lead to a change, and their text would not fit in memory. So the history keeps
where each step lies in the transcript, and reads it again on demand.
"""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, BinaryIO

from readfirst.client import jsonl, transcript
from readfirst.core.coverage import Chunks
from readfirst.core.events import Event, Made, Shown
from readfirst.core.seen import Seen, learn

_KEPT = 32  # files whose `Seen` stays in memory


@dataclass(slots=True)
class Place:
    file: BinaryIO
    offsets: tuple[int, ...]
    cwd: str

    def steps(self) -> list[Any]:
        """The steps of the last record."""
        conversation, steps = transcript.Conversation(), []
        for offset in self.offsets:
            record = next(jsonl.read(self.file, offset))[1] or {}
            conversation.cwd = self.cwd
            steps = conversation.steps(record, offset)
        return steps


class History:
    def __init__(self, events_at: Callable[[Place], Iterable[Event]]) -> None:
        self.compactions = 0
        self.whole: dict[str, int] = {}  # files seen whole, and after how many compactions
        self.chunks = Chunks()
        self._events_at = events_at
        self._steps: dict[str, list[tuple[Place | Event, int]]] = defaultdict(list)
        self._kept: OrderedDict[str, tuple[Seen, int]] = OrderedDict()

    def add(self, path: str, step: Place | Event, whole: bool = False) -> None:
        self._steps[path].append((step, self.compactions))
        if whole:
            self.whole[path] = self.compactions

    def copy(self, source: str, path: str, whole: bool) -> None:
        """The source is worked out now, as another file may soon take its place."""
        if source not in self._steps:
            return
        seen = self[source]
        self._steps[path].append((Shown(path, list(seen.ever - seen.current)), -1))
        self.add(path, Shown(path, list(seen.current), whole=whole and seen.was_full))
        if whole and seen.made:
            self.add(path, Made(path))
        if whole and source in self.whole:
            self.whole[path] = self.whole[source]
        self.trim()

    def compact(self) -> None:
        self.compactions += 1
        self.chunks.ranges.clear()
        for seen, _ in self._kept.values():
            seen.compact()

    def paths(self) -> list[str]:
        return list(self._steps)

    def so_far(self, path: str) -> Seen | None:
        """What has been worked out already. For an Edit, later steps can only add to it."""
        return self._kept[path][0] if path in self._kept else None

    def trim(self) -> None:
        while len(self._kept) > _KEPT:
            self._kept.popitem(last=False)

    def __getitem__(self, path: str) -> Seen:
        seen, done = self._kept.pop(path) if path in self._kept else (Seen(), 0)
        steps = self._steps.get(path, [])
        self._kept[path] = seen, len(steps)  # first, as `learn` comes back here
        seen.was_full |= path in self.whole
        for step, compactions in steps[done:]:
            for event in self._events_at(step) if isinstance(step, Place) else [step]:
                if event.path == path:
                    learn(event, self, compacted=compactions < self.compactions)
        return seen
