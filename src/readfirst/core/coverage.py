"""Which parts of a file have been seen, in line numbers for people to read."""

from collections import Counter
from itertools import groupby

from readfirst.quick.core.seen import Seen
from readfirst.quick.core.text import Text

Range = tuple[int, int]  # a first and a last line number


def seen_ranges(text: Text, seen: Seen) -> list[Range]:
    """List the seen stretches of a file.

    To the rule, a blank line or a lone bracket is seen wherever it stands. Here it counts only
    where a view showed it, or between lines that were shown.
    """
    lines = text.lines
    unseen = set(seen.unseen_rows(lines))
    if not unseen:
        return [(1, len(lines))]
    copies = Counter(lines)
    viewed = {
        row for first, last in seen.views.spans for row in range(first - 1, min(last, len(lines)))
    }
    ranges = []
    for is_unseen, rows in groupby(range(len(lines)), unseen.__contains__):
        if is_unseen:
            continue
        sure = [row for row in rows if row in viewed or (lines[row] and copies[lines[row]] == 1)]
        if any(lines[row] for row in sure):
            ranges.append((sure[0] + 1, sure[-1] + 1))
    return ranges


def count_lines(ranges: list[Range]) -> int:
    return sum(last - first + 1 for first, last in ranges)
