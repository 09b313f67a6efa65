"""Which parts of a file have been seen, in line numbers for people to read."""

from collections import Counter
from itertools import groupby

from readfirst.core.seen import Seen
from readfirst.core.text import Text


def seen_ranges(text: Text, seen: Seen) -> list[tuple[int, int]]:
    """First and last line numbers.

    The rule compares by content, so to it a blank or repeated line is seen wherever it stands.
    Here such a line counts only where a view showed it, or between lines that were shown.
    """
    lines = text.lines
    known = list(map(seen.sees, lines))
    if all(known):
        return [(1, len(lines))]
    copies = Counter(lines)
    viewed = {row for first, last in seen.spans for row in range(first - 1, min(last, len(lines)))}
    ranges = []
    for is_known, group in groupby(range(len(lines)), known.__getitem__):
        rows = list(group) if is_known else []
        sure = [row for row in rows if row in viewed or (lines[row] and copies[lines[row]] == 1)]
        if any(lines[row] for row in sure):
            ranges.append((sure[0] + 1, sure[-1] + 1))
    return ranges


class Chunks:
    """Adds up Reads by their line numbers, for a file whose text is no longer there to compare."""

    def __init__(self) -> None:
        self.length: dict[str, int] = {}
        self.ranges: dict[str, list[tuple[int, int]]] = {}

    def complete(self, path: str, first: int, last: int, total: int | None) -> bool:
        """Whether this one leaves no gap."""
        if total is not None:
            self.length[path] = total
        if first == 1 and last == total:
            self.ranges.pop(path, None)
            return True
        chunks = sorted([*self.ranges.pop(path, ()), (first, last)])
        merged = chunks[:1]
        for start, end in chunks[1:]:
            if start <= merged[-1][1] + 1:
                start, end = merged[-1][0], max(end, merged.pop()[1])
            merged.append((start, end))
        if merged[0][0] == 1 and merged[0][1] >= self.length.get(path, float("inf")):
            return True
        self.ranges[path] = merged
        return False


def size(ranges: list[tuple[int, int]]) -> int:
    return sum(last - first + 1 for first, last in ranges)
