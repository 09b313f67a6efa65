"""What line numbers tell of an overwritten file whose old text is not on record."""

from readfirst.client import reads
from readfirst.core.coverage import Chunks, size

_BLANK_RUN = 2  # so many lines in a row may well be blank


class Extents:
    def __init__(self) -> None:
        self._chunks = Chunks()
        self._changed: set[str] = set()  # by the agent, since a Read last gave their length
        # Those whose Reads numbered different versions, with the length of the shortest, or 0.
        self._moved: dict[str, int] = {}

    def length(self, path: str) -> int | None:
        """The client counts a final newline as a line."""
        return self._chunks.length.get(path)

    def read(self, path: str, extent: tuple[int, int, int | None], was_whole: bool) -> bool:
        """Whether this Read leaves no gap. `was_whole` says that earlier views left none."""
        first, last, total = extent
        known, changed = self.length(path), path in self._changed
        if reads.is_whole(extent):
            self._moved.pop(path, None)
        elif was_whole:
            if known and total and total > known and not changed:
                self._moved[path] = 0
        elif path in self._chunks.ranges and (known != total if known and total else changed):
            self._moved[path] = min(known or 0, total or 0, self._moved.get(path, known or 0))
        if total:
            self._changed.discard(path)
        return self._chunks.complete(path, first, last, total)

    def change(self, path: str, whole: bool = False) -> None:
        self._changed.add(path)
        if whole:
            self._moved.pop(path, None)

    def forget(self, path: str) -> None:
        """Another file has taken its place."""
        self._chunks.ranges.pop(path, None)

    def compact(self) -> None:
        self._chunks.ranges.clear()
        self._moved.clear()

    def moved(self, path: str) -> bool:
        """If so, its Reads cannot be added up, to a gap or to none."""
        return path in self._moved

    def far_from_all(self, path: str) -> bool:
        """Whether the Reads of a file that moved are too few, whichever version they were of."""
        return 0 < 2 * size(self._chunks.ranges.get(path, [])) < self._moved[path]

    def may_be_all(self, path: str) -> bool:
        """Whether the lines that no Read showed may be blank, or not exist."""
        if (length := self.length(path)) is None:
            return True
        ranges = self._chunks.ranges.get(path, [])
        ends = [0, *(last for _, last in ranges)]
        starts = [*(first for first, _ in ranges), length + 1]
        gaps = (start - end - 1 for end, start in zip(ends, starts, strict=True))
        return bool(ranges) and max(gaps) <= _BLANK_RUN
